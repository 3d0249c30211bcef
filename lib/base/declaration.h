/* OpenCL C declarations of described structs. */
#pragma once

#include "base/description.h"

/* For a description that is being made: sets its alignment, is_packed and declaration. */
void clwrap_declaration_prepare (ClwrapDescription *description);

/* Appends the typedef of one struct.  Its name, and those of the structs inside, get the prefix.
 * With all_padding, even the padding that the compiler would add is a member. */
void clwrap_declaration_write (GString *text, const ClwrapDescription *description,
                               const char *prefix, gboolean all_padding);

/* Adds a description to an array of them, after those of the structs inside it, and each once. */
void clwrap_declaration_collect (GPtrArray *descriptions, const ClwrapDescription *description);

/* The type in which any device can declare such an element: ushort for a half, uchar for a bool,
 * float2 for a complex float. */
ClwrapType clwrap_type_as_stored (ClwrapType type);

/* The alignment of an element as it is declared.  description may be NULL. */
gsize clwrap_element_get_alignment (ClwrapType type, const ClwrapDescription *description);
