/* Which kernels suit a device, and how their work is cut up. */
#pragma once

#include <clwrap/context.h>

typedef enum
{
  CLWRAP_PATH_CPU,
  CLWRAP_PATH_PORTABLE,
  CLWRAP_PATH_NVIDIA,
  CLWRAP_N_PATHS
} ClwrapPath;

typedef enum
{
  CLWRAP_PRIMITIVE_MAP,
  CLWRAP_PRIMITIVE_REDUCE,
  CLWRAP_PRIMITIVE_SCAN,
  CLWRAP_PRIMITIVE_SELECT,
  CLWRAP_PRIMITIVE_HISTOGRAM,
  CLWRAP_PRIMITIVE_SORT_KEYS,
  CLWRAP_PRIMITIVE_SORT_PAIRS,
  CLWRAP_PRIMITIVE_GATHER,
  CLWRAP_PRIMITIVE_SCATTER,
  CLWRAP_PRIMITIVE_TRANSPOSE,
  CLWRAP_PRIMITIVE_STENCIL,
  CLWRAP_N_PRIMITIVES
} ClwrapPrimitive;

typedef struct
{
  gsize group; /* work-items in a work-group, a power of two */
  gsize items; /* elements of 4 bytes that a work-item takes from a tile */
  gsize waves; /* the most work-groups for each compute unit */
  gsize extra; /* one more setting, which the primitive explains */
} ClwrapShape;

extern const ClwrapShape clwrap_default_shapes[CLWRAP_N_PATHS][CLWRAP_N_PRIMITIVES]
    __attribute__ ((visibility ("hidden")));

/* The best path for a device, before any setting or cap. */
ClwrapPath clwrap_path_for (ClwrapDevice *device);
