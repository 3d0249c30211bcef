/* The driver's side of a program: text or a binary in, a binary out. */
#pragma once

#include "platform/context.h"

/* Fails with CLWRAP_ERROR_BUILD and the bare log as its message, if the text is at fault.  log may
 * be NULL, and is set only on success. */
cl_program clwrap_driver_compile (ClwrapFamily *family, const char *text, const char *flags,
                                  char **log, GError **error);

cl_program clwrap_driver_load (ClwrapFamily *family, GBytes *binary, const char *flags,
                               GError **error);

GBytes *clwrap_driver_get_binary (ClwrapFamily *family, cl_program program, GError **error);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (cl_program, clReleaseProgram, NULL)
