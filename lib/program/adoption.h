/* A cl_program that the caller has built. */
#pragma once

#include "program/caching.h"

/* As clwrap_caching_begin(), for a build that retains handle and is never cached. */
ClwrapCaching *clwrap_adopt (ClwrapContext *context, cl_program handle, GError **error);
