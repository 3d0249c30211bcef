/* Shared virtual memory, which came with OpenCL 2.0, as a kernel's argument. */
#pragma once

#include "platform/context.h"

/* Fails with CLWRAP_ERROR_UNSUPPORTED if the device or the loader has none. */
gboolean clwrap_svm_check (ClwrapContext *context, GError **error);

/* Only after that has passed. */
cl_int clwrap_svm_set_argument (cl_kernel kernel, guint index, gconstpointer pointer);
