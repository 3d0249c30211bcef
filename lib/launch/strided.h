/* For the library's own kernels: a view that is used where it lies, with no packed copy.
 *
 * It is two arguments in a row.  The first gives the kernel a buffer that holds the view somewhere.
 * The second is a ulong4, which the launch fills in once it has chosen that buffer: the offset of
 * the first element, and the distances to the next plane and row, all in bytes.  The buffer keeps
 * the alignment of the view's logical offsets, up to 128 bytes.
 *
 * Such views may overlap, since their kernel knows how.  Either all of a launch's views of one
 * storage are passed so, or none; and the checking mode must not be on. */
#pragma once

#include <clwrap/argument.h>

#include "memory-object/request.h"

/* In the word CLWRAP_WORD_TYPE of both arguments. */
#define CLWRAP_STRIDED_MARK (G_GUINT64_CONSTANT (1) << 32)

/* Makes the two arguments.  For a NULL array they are the null buffer and zeros. */
void clwrap_strided_make_args (ClwrapArray *array, ClwrapAccess access, ClwrapArg args[2]);

static inline gboolean
clwrap_arg_is_strided (const ClwrapArg *arg)
{
  return arg->reserved[0] == CLWRAP_STRIDED_MARK;
}

/* The value of the second argument, from the request for the first. */
cl_ulong4 clwrap_strided_locate (const ClwrapRequest *request);
