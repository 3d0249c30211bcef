/* Element types: which are valid, and how they relate. */
#pragma once

#include <clwrap/type.h>

gboolean clwrap_type_is_valid (ClwrapType type);

/* Fails with CLWRAP_ERROR_INVALID unless type is valid. */
gboolean clwrap_type_check (ClwrapType type, GError **error);

static inline gboolean
clwrap_type_is_struct (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT;
}

/* A type of the same lanes and size. */
static inline ClwrapType
clwrap_type_with_kind (ClwrapType type, ClwrapKind kind)
{
  return CLWRAP_TYPE (kind, CLWRAP_TYPE_LANES (type), CLWRAP_TYPE_SIZE (type));
}

/* The type that stands for a bool, an enum or a complex number in OpenCL C.  Others are as given.
 */
ClwrapType clwrap_type_as_opencl (ClwrapType type);

/* The type, with plain char and enums given the sign that they have on the host. */
ClwrapType clwrap_number_type (ClwrapType type);

/* Whether a scalar of the host is this one of a kernel.  Plain char, bool and enums fit either
 * sign. */
gboolean clwrap_type_stands_for (ClwrapType host, ClwrapType device);

gboolean clwrap_type_needs_fp64 (ClwrapType type);

/* The type of one lane. */
static inline ClwrapType
clwrap_type_scalar (ClwrapType type)
{
  guint lanes = CLWRAP_TYPE_LANES (type);

  return lanes <= 1 ? type
                    : CLWRAP_TYPE (CLWRAP_TYPE_KIND (type), 1,
                                   CLWRAP_TYPE_SIZE (type) / (lanes + (lanes == 3)));
}
