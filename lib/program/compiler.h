/* The driver's side of a program: text, a module, parts or a binary in, a binary out. */
#pragma once

#include "platform/context.h"
#include "program/spirv.h"

#define CLWRAP_ARG_INFO_FLAG "-cl-kernel-arg-info"

/* What the driver is to make a program of.  One of the first three is set. */
typedef struct
{
  const char *text;
  GBytes *module;    /* that clwrap_spirv_read() has accepted */
  GPtrArray *parts;  /* of cl_program, to be linked */
  const char *flags; /* each followed by a space */
  gboolean arg_info; /* add CLWRAP_ARG_INFO_FLAG */
  gboolean linkable; /* make a unit or a library */
} ClwrapCompilerInput;

/* Fails with CLWRAP_ERROR_BUILD and the bare log as its message, if the input is at fault.  log may
 * be NULL, and is set only on success. */
cl_program clwrap_compiler_run (ClwrapFamily *family, const ClwrapCompilerInput *input, char **log,
                                GError **error);

/* The same, for a whole program from a text. */
cl_program clwrap_compiler_build (ClwrapFamily *family, const char *text, const char *flags,
                                  char **log, GError **error);

/* These fail with CLWRAP_ERROR_UNSUPPORTED if the device does not take such a module, or has no
 * linker. */
gboolean clwrap_compiler_check_spirv (ClwrapDevice *device, const ClwrapSpirvTarget *target,
                                      GError **error);
gboolean clwrap_compiler_check_linker (ClwrapDevice *device, GError **error);

/* The program that an input gave this binary for. */
cl_program clwrap_compiler_load (ClwrapFamily *family, GBytes *binary,
                                 const ClwrapCompilerInput *input, GError **error);

GBytes *clwrap_compiler_get_binary (ClwrapFamily *family, cl_program program, GError **error);

/* A text from clGetProgramBuildInfo(), or NULL. */
char *clwrap_compiler_read_text (ClwrapFamily *family, cl_program program,
                                 cl_program_build_info what, cl_int *status);

/* The log in UTF-8, which is empty if the driver gives none. */
char *clwrap_compiler_read_log (ClwrapFamily *family, cl_program program);

/* Whether the driver says that the program has variables in global memory. */
gboolean clwrap_compiler_has_variables (ClwrapFamily *family, cl_program program);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (cl_program, clReleaseProgram, NULL)
