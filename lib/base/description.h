/* The inside of a struct's description.  It never changes, so it needs no lock. */
#pragma once

#include <clwrap/description.h>

/* With those of the structs inside.  It also bounds how deep they nest. */
#define CLWRAP_MAX_FIELDS 256

struct _ClwrapDescription
{
  char *name;
  ClwrapType type;
  ClwrapField *fields; /* by offset */
  gsize n_fields;
  gsize n_all_fields; /* with those of the structs inside */

  /* Of the declaration; see base/declaration.h. */
  gsize alignment;
  gboolean is_packed;
  char *declaration;
};

/* The number of elements in a field: 1 unless it is an array. */
static inline gsize
clwrap_field_count (const ClwrapField *field)
{
  return MAX (field->lengths[0], 1) * MAX (field->lengths[1], 1);
}

/* Lends the field whose name is the first `length` bytes of name, or returns NULL. */
const ClwrapField *clwrap_description_find_field (const ClwrapDescription *description,
                                                  const char *name, gsize length);

/* The description of the struct of this type that starts `offset` bytes into an element, or NULL.
 * description may be NULL. */
const ClwrapDescription *clwrap_description_find_part (const ClwrapDescription *description,
                                                       gsize offset, ClwrapType type);

/* The description of the first struct of this type inside, at any depth, or NULL.  description may
 * be NULL. */
const ClwrapDescription *clwrap_description_find_inner (const ClwrapDescription *description,
                                                        ClwrapType type);

/* Lends a described field that a number or vector of this type, `offset` bytes into an element,
 * would misread or write over; or returns NULL.  description may be NULL. */
const ClwrapField *clwrap_description_find_conflict (const ClwrapDescription *description,
                                                     gsize offset, ClwrapType type);

/* Lends a field of `a` that `b` places or types otherwise, or whose bytes it gives to another; or
 * returns NULL.  Either may leave fields out, or be NULL.  The structs' names do not count. */
const ClwrapField *clwrap_description_find_difference (const ClwrapDescription *a,
                                                       const ClwrapDescription *b);

/* Whether test holds for the type of some field, at any depth.  description may be NULL. */
gboolean clwrap_description_has (const ClwrapDescription *description,
                                 gboolean (*test) (ClwrapType type));

/* What a message calls an element: the struct's name, or the type's.  description may be NULL. */
const char *clwrap_element_get_name (ClwrapType type, const ClwrapDescription *description);
