/* The driver's side of a program: text or a binary in, a binary out. */
#pragma once

#include "program/spirv.h"
#include "platform/context.h"

/* Fails with CLWRAP_ERROR_BUILD and the bare log as its message, if the text is at fault.  log may
 * be NULL, and is set only on success. */
cl_program clwrap_compiler_build (ClwrapFamily *family, const char *text, const char *flags,
                                  char **log, GError **error);

/* The same, for a module that clwrap_spirv_read() has accepted. */
cl_program clwrap_compiler_build_spirv (ClwrapFamily *family, GBytes *module, const char *flags,
                                        char **log, GError **error);

/* Fails with CLWRAP_ERROR_UNSUPPORTED if the device does not take such a module. */
gboolean clwrap_compiler_check_spirv (ClwrapDevice *device, const ClwrapSpirvTarget *target,
                                      GError **error);

cl_program clwrap_compiler_load (ClwrapFamily *family, GBytes *binary, const char *flags,
                                 GError **error);

GBytes *clwrap_compiler_get_binary (ClwrapFamily *family, cl_program program, GError **error);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (cl_program, clReleaseProgram, NULL)
