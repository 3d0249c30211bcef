#pragma once

#include <clwrap/type.h>

gboolean clwrap_type_is_valid (ClwrapType type);

/* Fails with CLWRAP_ERROR_INVALID unless type is valid. */
gboolean clwrap_type_check (ClwrapType type, GError **error);

/* The type of one lane. */
static inline ClwrapType
clwrap_type_scalar (ClwrapType type)
{
  guint lanes = CLWRAP_TYPE_LANES (type);

  return lanes <= 1 ? type
                    : CLWRAP_TYPE (CLWRAP_TYPE_KIND (type), 1,
                                   CLWRAP_TYPE_SIZE (type) / (lanes + (lanes == 3)));
}
