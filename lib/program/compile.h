/* From a source to a built program and its signatures. */
#pragma once

#include "program/caching.h"

/* The request for a source that has a text or a module. */
ClwrapBuildRequest clwrap_compile_request (ClwrapSource *source);

/* On some drivers a program must be built without argument info, because of its kernels with no
 * parameters.  A copy in which macros give each of those a parameter can be built with it, and
 * tells the rest.  This gives the macros for signatures that were read without. */
char *clwrap_compile_get_padding (GPtrArray *plain);

/* As clwrap_signatures_read() on such a copy, but with plain's signatures for the padded kernels.
 */
GPtrArray *clwrap_compile_read_padded (cl_program padded, GPtrArray *plain, GArray *unresolved,
                                       GError **error);

/* As clwrap_signatures_read(), for a program that was built from text without argument info. */
GPtrArray *clwrap_compile_read_by_copy (ClwrapFamily *family, const char *text, const char *flags,
                                        cl_program program, GArray *unresolved, GError **error);
