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

/* C++ makes an int of `A | B`, and does not convert that back. */
#ifdef __cplusplus
#define CLWRAP_FLAGS_(Flags)                                \
  extern "C++" constexpr Flags operator| (Flags a, Flags b) \
  {                                                         \
    return Flags (guint (a) | guint (b));                   \
  }
#else
#define CLWRAP_FLAGS_(Flags)
#endif
/** @endcond */
