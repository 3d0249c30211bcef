/** @file
 * The library's version, at compile time and at run time. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup version Version
 * @ingroup base
 * A program built against one release runs with every later one.
 * @{ */

#define CLWRAP_VERSION_MAJOR 1 /**< The headers' major version. */
#define CLWRAP_VERSION_MINOR 0 /**< The headers' minor version. */
#define CLWRAP_VERSION_MICRO 0 /**< The headers' micro version. */

/** Packs a version into one number that compares as versions do. */
#define CLWRAP_VERSION_ENCODE(major, minor, micro) ((major) *1000000u + (minor) *1000u + (micro))

/** The headers' version, packed by #CLWRAP_VERSION_ENCODE. */
#define CLWRAP_VERSION \
  CLWRAP_VERSION_ENCODE (CLWRAP_VERSION_MAJOR, CLWRAP_VERSION_MINOR, CLWRAP_VERSION_MICRO)

/** True, also in `#if`, when the headers are at least this new. */
#define CLWRAP_CHECK_VERSION(major, minor, micro) \
  (CLWRAP_VERSION >= CLWRAP_VERSION_ENCODE (major, minor, micro))

/** Returns the running library's version, packed by #CLWRAP_VERSION_ENCODE.
 * @threadsafe @nofail */
CLWRAP_API guint clwrap_get_version (void);

/** Returns the running library's version as text, such as "1.2.3".
 * @lent @threadsafe @nofail */
CLWRAP_API const char *clwrap_get_version_string (void);

/** @} */

G_END_DECLS
