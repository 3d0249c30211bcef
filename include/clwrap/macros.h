/** @file
 * What every public header needs. */
#pragma once

#include <glib.h>

/** Marks a function that the library exports. */
#define CLWRAP_API __attribute__ ((visibility ("default")))

/** @cond */
/* Keeps GCC from taking a const parameter for a read of memory that may be uninitialised. */
#if G_GNUC_CHECK_VERSION(11, 0) && !defined __clang__
#define CLWRAP_UNREAD_(position) __attribute__ ((access (none, position)))
#else
#define CLWRAP_UNREAD_(position)
#endif
/** @endcond */
