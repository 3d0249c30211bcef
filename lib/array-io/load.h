/* Loading a .npy file, with the choices that the clwrap command needs. */
#pragma once

#include <clwrap/array-io.h>

typedef enum
{
  /* Bools and complex numbers stay what they are, if a kernel takes them for the wanted type. */
  CLWRAP_LOAD_KEEPS_C_TYPES = 1 << 0,
  /* Any floating-point type may be rounded to, and not only `float` from `double`. */
  CLWRAP_LOAD_ROUNDS_ALL = 1 << 1,
} ClwrapLoadFlags;

/* As clwrap_array_load().  *has_rounded tells whether some value has changed. */
ClwrapArray *clwrap_npy_load (ClwrapContext *context, const char *path, ClwrapType type,
                              ClwrapLoadFlags flags, gboolean *has_rounded, GError **error);
