/* Checking a call against a kernel's signature.  Nothing here reaches the driver. */
#pragma once

#include "launch/function.h"
#include "launch/number.h"
#include "memory-object/request.h"

/* An argument that fits its parameter. */
typedef struct
{
  const ClwrapArg *arg;
  gsize size; /* as clSetKernelArg() wants it; for host memory, its bytes */
  ClwrapNumber number;
  ClwrapArray *array;  /* whose elements the kernel gets; NULL if there are none */
  ClwrapAccess access; /* what it does with them */
  const ClwrapRequest *request;
  cl_sampler sampler;
} ClwrapSlot;

/* Gives each parameter its argument, or its bound one, or NULL. */
gboolean clwrap_call_assign (const ClwrapClosure *closure, const ClwrapArg *args, gsize n_args,
                             const ClwrapArg **chosen, GError **error);

/* Checks one argument.  A NULL arg is reported as missing. */
gboolean clwrap_call_fit (const ClwrapClosure *closure, guint index, const ClwrapArg *arg,
                          ClwrapSlot *slot, GError **error);

/* Checks what no argument shows alone: overlaps, and the sum of local memory. */
gboolean clwrap_call_check_together (const ClwrapClosure *closure, const ClwrapSlot *slots,
                                     GError **error);

/* Raises CLWRAP_ERROR_ARGUMENT: "saxpy (saxpy.cl): argument 2 'global float *y' ...". */
void clwrap_call_refuse (const ClwrapClosure *closure, guint index, GError **error,
                         const char *format, ...) G_GNUC_PRINTF (4, 5) __attribute__ ((cold));

/* Puts the kernel's name before an error, and the argument's unless index is G_MAXUINT. */
void clwrap_call_blame (const ClwrapClosure *closure, guint index, GError **error)
    __attribute__ ((cold));

/* How two arguments' host memory lies. */
ClwrapOverlap clwrap_call_host_overlap (const ClwrapSlot *a, const ClwrapSlot *b);
