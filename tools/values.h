/* From the VALUE of a NAME=VALUE on the command line to a kernel's argument. */
#pragma once

#include "build-settings.h"
#include "launch/number.h"
#include "source/signature.h"

/* A zeroed struct is cleared. */
typedef struct
{
  const ClwrapParam *param;
  ClwrapArg arg;      /* it has no tag until the value is made */
  ClwrapArray *array; /* for a pointer to global or constant memory */
  gpointer element;   /* for a vector or struct by value */
} Value;

/* The text's own mistakes are of the domain G_OPTION_ERROR.  seed is for random:SHAPE. */
gboolean value_make (Value *value, const BuildSettings *settings, const char *text, guint32 seed,
                     GError **error);
void value_clear (Value *value);

/* The forms of VALUE that the parameter takes, in words. */
const char *value_describe_forms (const ClwrapParam *param);

/* Parses up to three sizes with commas or an x between them.  Returns how many, or 0. */
guint parse_sizes (const char *text, gsize sizes[3]);

/* Fails with an error that is the command line's. */
gboolean fail_usage (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
