/** @file
 * Arrays as files and as text. */
#pragma once

#include <clwrap/array.h>

G_BEGIN_DECLS

/** @defgroup array_io Files and text
 * @ingroup memory
 * See @ref array-files.
 * @{ */

/** Reads a NumPy `.npy` file into a new array of its shape.  With a @p type of 0 the elements have
 * the file's own type, and records become described structs.  They convert to any other type if
 * every value survives, and doubles round to `float`.  A vector takes its lanes from the last axis.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_FILE if the file cannot be read, is malformed or is cut short;
 * #CLWRAP_ERROR_UNSUPPORTED if it holds objects, text or dates; #CLWRAP_ERROR_LIMIT for more than
 * three dimensions; #CLWRAP_ERROR_INVALID if a value does not survive.
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_load (ClwrapContext *context, const char *path,
                                           ClwrapType type, GError **error);

/** Writes an array or a view as a `.npy` file.  The file is replaced whole, or not at all.
 * @threadsafe
 * @errors #CLWRAP_ERROR_FILE; as clwrap_array_read().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_array_save (ClwrapArray *array, const char *path, GError **error);

/** Returns the elements in NumPy's layout, with no line end after the last.  Of more than 1,000,
 * it shows and fetches only the first and last three along each axis.
 * @owned For `g_free()`.
 * @threadsafe
 * @errors As clwrap_array_read().
 * @since 1.1 */
CLWRAP_API char *clwrap_array_format (ClwrapArray *array, GError **error);

/** @} */

G_END_DECLS
