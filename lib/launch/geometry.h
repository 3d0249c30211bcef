/* From a range to the sizes that the driver gets. */
#pragma once

#include "launch/function.h"

typedef struct
{
  guint dimensions;
  gsize items; /* in all; 0 if nothing runs */
  gsize global[3];
  gsize local[3]; /* zeros leave it to the driver */
  gsize offset[3];
  /* The last work-items along x, which a second command runs in groups of rest_local. */
  gsize rest, rest_local;
} ClwrapGeometry;

/* Fails with CLWRAP_ERROR_RANGE, and a message that does not yet name the kernel. */
gboolean clwrap_geometry_plan (ClwrapFunction *function, const ClwrapRange *range,
                               ClwrapGeometry *geometry, GError **error);

/* The largest work-group that the driver promises for the function, under the context's cap. */
gsize clwrap_geometry_group_limit (const ClwrapFunction *function);

/* "640 x 480". */
char *clwrap_geometry_format (const gsize sizes[3], guint dimensions);
