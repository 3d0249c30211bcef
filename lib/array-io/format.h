/* Arrays as text, with the choice that the clwrap command needs. */
#pragma once

#include <clwrap/array-io.h>

/* As clwrap_array_format(), but it elides the middle of more than `most` elements. */
char *clwrap_array_format_within (ClwrapArray *array, gsize most, GError **error);
