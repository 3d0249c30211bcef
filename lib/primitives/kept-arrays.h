/* Small arrays that a context keeps from one call of a primitive to the next.  A repeated call then
 * allocates and clears nothing, and its launches plan nothing. */
#pragma once

#include <clwrap/array.h>

/* An array that one call has to itself. */
typedef struct
{
  ClwrapArray *array;
  gboolean has_zeros; /* from element `used` on */
  gsize used;
  guint failures; /* clwrap_n_failures when it was made */
} ClwrapKeptArray;

/* Takes an array of this length, whose elements may be anything.  *is_new is set if no call has had
 * it before: it then reads as zeros. */
gboolean clwrap_kept_array_take (ClwrapContext *context, ClwrapType type, gsize length,
                                 ClwrapKeptArray *kept, gboolean *is_new, GError **error);

/* Takes an array that has `length` zeros from element *first on, at a multiple of 128 bytes.  One
 * clearing serves many calls, since each gets elements that none has had. */
gboolean clwrap_kept_array_take_zeros (ClwrapContext *context, ClwrapType type, gsize length,
                                       ClwrapKeptArray *kept, gsize *first, GError **error);

/* Keeps the array for a later call, or releases it.  kept->array may be NULL. */
void clwrap_kept_array_give_back (ClwrapKeptArray *kept);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapKeptArray, clwrap_kept_array_give_back)
