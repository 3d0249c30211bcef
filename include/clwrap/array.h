/** @file
 * Arrays, views and mappings. */
#pragma once

#include <clwrap/context.h>
#include <clwrap/description.h>

G_BEGIN_DECLS

/** @defgroup array Arrays
 * @ingroup memory
 * Offsets and lengths count elements, row by row and plane by plane, and may be zero.  See @ref
 * memory-model.
 * @{ */

/** One logical value, with copies on the host and on any number of devices; or a view of part of
 * one.  Its type and shape never change. */
typedef struct _ClwrapArray ClwrapArray;

/** The host's access to an array's elements, from clwrap_array_map() to its last reference. */
typedef struct _ClwrapMapping ClwrapMapping;

/** What will be done with some elements. */
typedef enum
{
  CLWRAP_READ = 1,       /**< They are only read. */
  CLWRAP_OVERWRITE = 2,  /**< Every one is written, so the old values are not fetched. */
  CLWRAP_READ_WRITE = 3, /**< They are read, and any may be written. */
} ClwrapAccess;

/** Makes an array that reads as zeros.  It takes memory only where it is used.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a bad type; #CLWRAP_ERROR_NO_MEMORY if it could fit nowhere. */
CLWRAP_API ClwrapArray *clwrap_array_new (ClwrapContext *context, ClwrapType type, gsize length,
                                          GError **error);

/** Makes a row-major matrix that reads as zeros.
 * @owned @threadsafe
 * @errors As clwrap_array_new(). */
CLWRAP_API ClwrapArray *clwrap_array_new_2d (ClwrapContext *context, ClwrapType type, gsize rows,
                                             gsize cols, GError **error);

/** Makes a grid of @p planes matrices that reads as zeros.  To the calls for matrices it is one
 * matrix of @p planes times @p rows rows.  See @ref grids.
 * @owned @threadsafe
 * @errors As clwrap_array_new().
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_new_3d (ClwrapContext *context, ClwrapType type, gsize planes,
                                             gsize rows, gsize cols, GError **error);

/** Makes an array from a copy of @p data, which is the caller's again on return.
 * @owned @threadsafe
 * @errors As clwrap_array_new(). */
CLWRAP_API ClwrapArray *clwrap_array_new_copy (ClwrapContext *context, ClwrapType type,
                                               gsize length, gconstpointer data, GError **error);

/** Makes an array whose host copy is the caller's memory.  Until the array and its views are
 * released, reach that memory through a mapping, or between clwrap_array_fetch() and
 * clwrap_array_mark_changed().  The release makes it current, then calls @p destroy, if given, with
 * @p user_data.  A release cannot report a failure; to see one, fetch to the host first.
 * @owned On failure @p destroy is not called.
 * @threadsafe
 * @errors As clwrap_array_new(). */
CLWRAP_API ClwrapArray *clwrap_array_wrap (ClwrapContext *context, ClwrapType type, gsize length,
                                           gpointer data, GDestroyNotify destroy,
                                           gpointer user_data, GError **error);

/** As clwrap_array_wrap(), for a matrix whose rows start @p pitch elements apart.  What lies
 * between the rows is never touched.  A @p pitch of 0 means @p cols.
 * @owned @threadsafe
 * @errors As clwrap_array_new(); #CLWRAP_ERROR_INVALID if @p pitch is less than @p cols. */
CLWRAP_API ClwrapArray *clwrap_array_wrap_2d (ClwrapContext *context, ClwrapType type, gsize rows,
                                              gsize cols, gsize pitch, gpointer data,
                                              GDestroyNotify destroy, gpointer user_data,
                                              GError **error);

/** As clwrap_array_wrap_2d(), for a grid whose planes start @p plane_pitch elements apart, and
 * whose rows start @p row_pitch apart.  A pitch of 0 means that there is no gap.
 * @owned @threadsafe
 * @errors As clwrap_array_new(); #CLWRAP_ERROR_INVALID if @p row_pitch is less than @p cols, or
 * @p plane_pitch is less than @p rows times that.
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_wrap_3d (ClwrapContext *context, ClwrapType type, gsize planes,
                                              gsize rows, gsize cols, gsize plane_pitch,
                                              gsize row_pitch, gpointer data,
                                              GDestroyNotify destroy, gpointer user_data,
                                              GError **error);

/** Makes a view of a range.  A view shares its parent's elements, and keeps them alive.  If the
 * parent's rows lie apart, the range must be within one row, or be whole rows, which keep their
 * shape and pitch.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_RANGE. */
CLWRAP_API ClwrapArray *clwrap_array_view (ClwrapArray *array, gsize offset, gsize length,
                                           GError **error);

/** Makes a view of a rectangle.  A one-dimensional array counts as one row.  If the parent is a
 * grid whose planes lie apart, the rows must be within one plane, or be whole planes, which stay
 * planes.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_RANGE. */
CLWRAP_API ClwrapArray *clwrap_array_view_2d (ClwrapArray *array, gsize row, gsize col, gsize rows,
                                              gsize cols, GError **error);

/** Makes a view of a box.  An array of fewer dimensions counts as one plane.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_RANGE.
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_view_3d (ClwrapArray *array, gsize plane, gsize row, gsize col,
                                              gsize planes, gsize rows, gsize cols, GError **error);

/** Makes a view of one field of every element: a matrix of one column.  The field is of @p type and
 * starts @p offset bytes into the element, as `offsetof` gives it.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a bad type, or one that does not match the described fields
 * there; #CLWRAP_ERROR_RANGE if the field is not within the element, or the array has several
 * columns and its rows lie apart.
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_view_field (ClwrapArray *array, gsize offset, ClwrapType type,
                                                 GError **error);

/** Makes a view through which nothing can be written.  Every kernel takes it as input, with or
 * without `const`, and views of it are read-only too.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapArray *clwrap_array_view_read_only (ClwrapArray *array);

/** Makes a view of all the elements as a matrix of another shape.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_RANGE if the number of elements differs or the rows lie apart. */
CLWRAP_API ClwrapArray *clwrap_array_reshape (ClwrapArray *array, gsize rows, gsize cols,
                                              GError **error);

/** Makes a view of all the elements as a grid.
 * @owned @threadsafe
 * @errors As clwrap_array_reshape().
 * @since 1.1 */
CLWRAP_API ClwrapArray *clwrap_array_reshape_3d (ClwrapArray *array, gsize planes, gsize rows,
                                                 gsize cols, GError **error);

/** Makes a view of the same bytes as another type.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a bad type; #CLWRAP_ERROR_RANGE unless each row, and the pitch,
 * holds a whole number of the new elements. */
CLWRAP_API ClwrapArray *clwrap_array_reinterpret (ClwrapArray *array, ClwrapType type,
                                                  GError **error);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapArray *clwrap_array_ref (ClwrapArray *array);

/** Gives up a reference.  Launches that still use the array are not disturbed.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_array_unref (ClwrapArray *array);

/** Returns the context that the array was made with.  Kernels of any context can use the array.
 * @lent @threadsafe @nofail */
CLWRAP_API ClwrapContext *clwrap_array_get_context (ClwrapArray *array);

/** Returns the type of the elements.
 * @threadsafe @nofail */
CLWRAP_API ClwrapType clwrap_array_get_element_type (ClwrapArray *array);

/** Says which struct the elements are.  Views that are made afterwards have the description too,
 * and a view of a field has that field's.  It replaces one that agrees with it, such as a loaded
 * file's.  See @ref structs.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID if the elements are not structs of that size, or already have
 * a description that places or types a field otherwise.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_array_set_description (ClwrapArray *array,
                                                  const ClwrapDescription *description,
                                                  GError **error);

/** Returns the description of the elements, or NULL.
 * @lent @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API const ClwrapDescription *clwrap_array_get_description (ClwrapArray *array);

/** Returns the number of elements.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_array_get_length (ClwrapArray *array);

/** Returns the number of rows: 1 for a one-dimensional array, and those of all planes for a grid.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_array_get_rows (ClwrapArray *array);

/** Returns the number of elements in a row.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_array_get_cols (ClwrapArray *array);

/** Returns the number of dimensions: 1, 2 or 3.  Each pointer that is not NULL gets a size, which
 * is 1 for a dimension that the array lacks.  Here @p rows are those of one plane.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API guint clwrap_array_get_shape (ClwrapArray *array, gsize *planes, gsize *rows,
                                         gsize *cols);

/** Copies elements out, packed row by row.  Waits for the launch that wrote them.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE; #CLWRAP_ERROR_DATA_LOST; #CLWRAP_ERROR_BUSY during a loan. */
CLWRAP_API gboolean clwrap_array_read (ClwrapArray *array, gsize offset, gsize length, gpointer out,
                                       GError **error);

/** Copies elements in, packed row by row.  @p in is the caller's again on return.  Launches that
 * are queued keep the old values; a write of up to 64 KiB does not wait for them.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE; #CLWRAP_ERROR_INVALID for a read-only view; #CLWRAP_ERROR_BUSY
 * during a loan. */
CLWRAP_API gboolean clwrap_array_write (ClwrapArray *array, gsize offset, gsize length,
                                        gconstpointer in, GError **error);

/** Gives the host the elements in place.  While the mapping lives, a launch that would write them,
 * or read what the mapping may write, is refused.
 * @owned The mapping keeps the array alive.
 * @threadsafe
 * @errors #CLWRAP_ERROR_DATA_LOST; #CLWRAP_ERROR_INVALID for writing to a read-only view;
 * #CLWRAP_ERROR_BUSY during a loan. */
CLWRAP_API ClwrapMapping *clwrap_array_map (ClwrapArray *array, ClwrapAccess access,
                                            GError **error);

/** Returns the first element, or NULL for an empty array.
 * @lent Valid until the mapping ends.
 * @threadsafe @nofail */
CLWRAP_API gpointer clwrap_mapping_get_data (ClwrapMapping *mapping);

/** Returns the number of elements from the start of one row to the start of the next in its plane.
 * @threadsafe @nofail */
CLWRAP_API gsize clwrap_mapping_get_pitch (ClwrapMapping *mapping);

/** Returns the number of elements from the start of one plane to the start of the next.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API gsize clwrap_mapping_get_plane_pitch (ClwrapMapping *mapping);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapMapping *clwrap_mapping_ref (ClwrapMapping *mapping);

/** Gives up a reference.  The last one ends the mapping; nothing is uploaded until it is needed.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_mapping_unref (ClwrapMapping *mapping);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapArray, clwrap_array_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapMapping, clwrap_mapping_unref)

G_END_DECLS
