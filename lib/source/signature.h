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

/* Why a kernel is taken to see the grid.  Cache entries hold these numbers. */
typedef enum
{
  CLWRAP_GRID_UNREAD = 0,  /* the library does not have all of its text */
  CLWRAP_GRID_QUERY = 1,   /* it can reach a query, a barrier or local memory */
  CLWRAP_GRID_PASTING = 2, /* it uses a macro that pastes, which could spell one */
  CLWRAP_GRID_UNCLEAR = 3, /* the program has one, in code that could belong to any function */
} ClwrapGridReason;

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
  ClwrapGridReason grid_reason;
  /* TRUE only if it asks for get_global_id (0) and nothing else about the grid, and has no atomics
   * or printf, so that work-items that differ only along y or z do the very same. */
  gboolean only_x;
  gboolean has_variables; /* its program may have variables that outlast a launch */
} ClwrapSignature;

/* What a kernel can learn of its range, as far as that matters for cutting it along one axis. */
typedef struct
{
  gboolean sees_groups; /* so all pieces must have one local size */
  char obstacle[]; /* why a piece would not see what one launch sees, as in "it asks ..."; or empty
                    */
} ClwrapRangeQuery;

/* Why the kernel's launches are never split, for CLWRAP_DEBUG. */
static inline const char *
clwrap_signature_explain_grid (const ClwrapSignature *signature)
{
  static const char *const reasons[] = {
    [CLWRAP_GRID_UNREAD] = "the library does not know all of its source",
    [CLWRAP_GRID_QUERY] = "it may ask about its range or its work-group",
    [CLWRAP_GRID_PASTING] = "it uses a macro with ##, which could spell any built-in function",
    [CLWRAP_GRID_UNCLEAR] = "macros or conditionals hide which functions it calls",
  };

  return reasons[signature->grid_reason];
}
