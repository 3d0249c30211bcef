/* What a kernel expects.  Immutable once its program is built, and the same cold and warm. */
#pragma once

#include <clwrap/type.h>

typedef enum
{
  CLWRAP_PARAM_UNKNOWN, /* the driver would not say; any argument is passed as it is */
  CLWRAP_PARAM_VALUE,
  CLWRAP_PARAM_GLOBAL,
  CLWRAP_PARAM_CONSTANT,
  CLWRAP_PARAM_LOCAL,
  CLWRAP_PARAM_IMAGE_2D,
  CLWRAP_PARAM_IMAGE_3D,
  CLWRAP_PARAM_SAMPLER,
  CLWRAP_PARAM_OTHER, /* a pipe, or a kind of image that the library does not make */
} ClwrapParamKind;

typedef struct
{
  ClwrapParamKind kind;
  /* Of the value or of what is pointed to, with typedefs seen through.  0 for void, for images and
   * samplers, and where it could not be learnt. */
  ClwrapType type;
  gboolean either_sign; /* type is a signed integer, and the unsigned one fits too, as in SPIR-V */
  gboolean reads;       /* FALSE only for a write_only image */
  gboolean writes;      /* a global pointer without const, or an image that is not read_only */
  char *name;
  char *declaration; /* as in the source: "global const float *x", "uint n" */
} ClwrapParam;

typedef struct
{
  char *name;
  char *symbol; /* what the driver calls it */
  char *file;   /* for messages: the base name of the program's file, or the name it was given */
  char *text;   /* "saxpy (float a, global const float *x, global float *y)" */
  ClwrapParam *params;
  guint n_params;
  /* FALSE only if nothing that the kernel can reach asks about the grid beyond get_global_id() and
   * get_work_dim(), so that it cannot tell one launch from two with offsets. */
  gboolean sees_grid;
  /* TRUE only if it asks for get_global_id (0) and nothing else about the grid, and has no atomics
   * or printf, so that work-items that differ only along y or z do the very same. */
  gboolean only_x;
} ClwrapSignature;
