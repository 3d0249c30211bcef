/* The arrays that candidates write: what they held, and what they should come to hold. */
#pragma once

#include <clwrap/array.h>

#include "tuning/compare.h"

typedef struct _ClwrapOutputs ClwrapOutputs;

ClwrapOutputs *clwrap_outputs_new (ClwrapContext *context, ClwrapTolerance tolerance);
void clwrap_outputs_free (ClwrapOutputs *outputs);

/* Saves the array.  Its bytes are compared as `type`, if that is known and they divide into it. */
gboolean clwrap_outputs_add (ClwrapOutputs *outputs, ClwrapArray *array, ClwrapAccess access,
                             ClwrapType type, const char *name, GError **error);

/* Lends the arrays. */
GPtrArray *clwrap_outputs_get_arrays (ClwrapOutputs *outputs);

/* Gives the arrays, on the device, what a candidate starts from: what was saved, or where every
 * element is to be overwritten, values that no earlier run can have left. */
gboolean clwrap_outputs_reset (ClwrapOutputs *outputs, GError **error);

/* Takes what the arrays hold now to be right.  Fails if they were just as right at the start. */
gboolean clwrap_outputs_take_as_reference (ClwrapOutputs *outputs, GError **error);

/* Fails with CLWRAP_ERROR_CHECK if the arrays do not hold that. */
gboolean clwrap_outputs_verify (ClwrapOutputs *outputs, GError **error);

/* Puts back what was saved, as far as it can.  It needs nothing of the device's memory. */
gboolean clwrap_outputs_restore (ClwrapOutputs *outputs, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapOutputs, clwrap_outputs_free)
