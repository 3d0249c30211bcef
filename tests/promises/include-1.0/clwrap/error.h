/** @file
 * The error domain and its codes. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup error Errors
 * @ingroup base
 * Every failure is a `GError` in #CLWRAP_ERROR.  Besides the codes that a function lists, any
 * function that reaches the driver can give #CLWRAP_ERROR_DRIVER, #CLWRAP_ERROR_NO_MEMORY and
 * #CLWRAP_ERROR_FORKED, and any that waits can give #CLWRAP_ERROR_DATA_LOST.
 * @{ */

/** The domain of the library's errors. */
#define CLWRAP_ERROR (clwrap_error_quark ())

/** What went wrong.  Later releases may add codes. */
typedef enum
{
  CLWRAP_ERROR_INVALID = 1,     /**< A value, selector or environment variable makes no sense. */
  CLWRAP_ERROR_NO_DEVICE = 2,   /**< No device is installed, or none matches. */
  CLWRAP_ERROR_UNSUPPORTED = 3, /**< The device lacks a capability that the call needs. */
  CLWRAP_ERROR_FILE = 4,        /**< A file cannot be read or written. */
  CLWRAP_ERROR_BUILD = 5,       /**< A program does not compile; the message holds the log. */
  CLWRAP_ERROR_NOT_FOUND = 6,   /**< Nothing has this name. */
  CLWRAP_ERROR_ARGUMENT = 7,    /**< The arguments do not fit the kernel's signature. */
  CLWRAP_ERROR_RANGE = 8,      /**< A launch's sizes, or a region of an array, are out of bounds. */
  CLWRAP_ERROR_LIMIT = 9,      /**< Input is past one of the library's documented limits. */
  CLWRAP_ERROR_NO_MEMORY = 10, /**< The host or the device has no room. */
  CLWRAP_ERROR_BUSY = 11,      /**< A live mapping or loan is in the way. */
  CLWRAP_ERROR_DRIVER = 12,    /**< The driver refused a call, or a command failed on the device. */
  CLWRAP_ERROR_DATA_LOST = 13, /**< The elements were discarded, or their writer failed. */
  CLWRAP_ERROR_FORKED = 14,    /**< This is the child of a process that had used OpenCL. */
  CLWRAP_ERROR_CANCELLED = 15, /**< The caller asked to stop. */
  /** A kernel wrote where it must not, or a tuner found its results wrong. */
  CLWRAP_ERROR_CHECK = 16,
} ClwrapError;

/** Returns the quark behind #CLWRAP_ERROR.
 * @threadsafe @nofail */
CLWRAP_API GQuark clwrap_error_quark (void);

/** @} */

G_END_DECLS
