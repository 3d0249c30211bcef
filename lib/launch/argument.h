/* What an argument says of its elements, beyond its tag and type. */
#pragma once

#include <clwrap/argument.h>

/* The reserved words of a ClwrapArg that have a meaning. */
enum
{
  CLWRAP_WORD_TYPE,        /* from clwrap_arg_with_type(), for host memory and values */
  CLWRAP_WORD_DESCRIPTION, /* from clwrap_arg_with_description() */
  CLWRAP_WORD_FOOTPRINT,   /* from clwrap_arg_with_part() or clwrap_arg_with_halo() */
};

/* How an argument follows the range. */
typedef struct
{
  gsize before, after;
  gboolean is_cyclic;
} ClwrapHalo;

/* The view that clwrap_arg_with_part() gave it, or NULL. */
ClwrapArray *clwrap_arg_get_part (const ClwrapArg *arg);

gboolean clwrap_arg_follows (const ClwrapArg *arg);

/* All zeros if it does not follow the range. */
ClwrapHalo clwrap_arg_get_halo (const ClwrapArg *arg);

/* Memory of the caller's cl_context, of which the library knows nothing. */
static inline gboolean
clwrap_arg_is_foreign (const ClwrapArg *arg)
{
  return arg->tag == CLWRAP_ARG_RAW || arg->tag == CLWRAP_ARG_SVM;
}

static inline gboolean
clwrap_arg_is_number (const ClwrapArg *arg)
{
  return arg->tag >= CLWRAP_ARG_SIGNED && arg->tag <= CLWRAP_ARG_CHAR;
}

/* The most exact type that is known of its elements, or of a number in C; or 0. */
ClwrapType clwrap_arg_get_element_type (const ClwrapArg *arg);

/* Its own description, or its array's; or NULL. */
const ClwrapDescription *clwrap_arg_get_description (const ClwrapArg *arg);

/* Returns what is wrong with the struct itself, as in "was given ...", or NULL. */
const char *clwrap_arg_find_malformation (const ClwrapArg *arg);
