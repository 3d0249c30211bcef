/* Making arrays and views. */
#include "memory-object/array.h"

#include "base/process.h"
#include "base/type.h"

static gboolean
check_size (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols, gsize *bytes,
            GError **error)
{
  guint64 room =
      MAX (clwrap_host_memory_size (), context->device->number[CLWRAP_DEVICE_GLOBAL_MEMORY]);

  if (!clwrap_process_check (error) || !clwrap_type_check (type, error))
    return FALSE;
  if (!g_size_checked_mul (bytes, cols, CLWRAP_TYPE_SIZE (type))
      || !g_size_checked_mul (bytes, *bytes, rows) || *bytes > G_MAXSSIZE)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                        "the size of %zu x %zu elements of %s overflows", rows, cols,
                        clwrap_type_get_name (type));
  return *bytes <= room
         || clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                         "an array of %zu bytes fits neither the host nor the device; the larger "
                         "has %" G_GUINT64_FORMAT,
                         *bytes, room);
}

ClwrapArray *
clwrap_array_new_blank (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols,
                        GError **error)
{
  ClwrapArray *array;
  gsize bytes;

  g_return_val_if_fail (context != NULL, NULL);

  if (!check_size (context, type, rows, cols, &bytes, error))
    return NULL;
  array = g_new0 (ClwrapArray, 1);
  g_atomic_ref_count_init (&array->refs);
  array->type = type;
  array->storage = clwrap_storage_new (context, bytes);
  array->region = array->storage->host.extent;
  array->rows = rows;
  array->cols = cols;
  array->stride = array->pitch = cols * CLWRAP_TYPE_SIZE (type);
  return array;
}

ClwrapArray *
clwrap_array_new_2d (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols,
                     GError **error)
{
  ClwrapArray *array = clwrap_array_new_blank (context, type, rows, cols, error);

  if (array == NULL)
    return NULL;
  array->is_matrix = TRUE;
  clwrap_set_add (&array->storage->coherence.zeros, (ClwrapSpan){ 0, array->storage->size });
  return array;
}

static ClwrapArray *
as_vector (ClwrapArray *array)
{
  if (array != NULL)
    array->is_matrix = FALSE;
  return array;
}

ClwrapArray *
clwrap_array_new (ClwrapContext *context, ClwrapType type, gsize length, GError **error)
{
  return as_vector (clwrap_array_new_2d (context, type, 1, length, error));
}

ClwrapArray *
clwrap_array_new_copy (ClwrapContext *context, ClwrapType type, gsize length, gconstpointer data,
                       GError **error)
{
  g_autoptr (ClwrapArray) array = clwrap_array_new_blank (context, type, 1, length, error);

  return array != NULL && clwrap_array_write (array, 0, length, data, error)
             ? g_steal_pointer (&array)
             : NULL;
}

ClwrapArray *
clwrap_array_wrap_2d (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols, gsize pitch,
                      gpointer data, GDestroyNotify destroy, gpointer user_data, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapStorage *storage;
  gsize reach;

  g_return_val_if_fail (data != NULL || rows == 0 || cols == 0, NULL);

  if ((array = clwrap_array_new_blank (context, type, rows, cols, error)) == NULL)
    return NULL;
  if (pitch != 0
      && (pitch < cols || !g_size_checked_mul (&array->pitch, pitch, CLWRAP_TYPE_SIZE (type))
          || !g_size_checked_mul (&reach, array->pitch, rows)))
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                        "a pitch of %zu does not fit %zu rows of %zu elements", pitch, rows, cols);
      return NULL;
    }
  array->is_matrix = TRUE;
  storage = array->storage;
  storage->destroy = destroy;
  storage->user_data = user_data;
  if (storage->size > 0)
    {
      storage->write_back = TRUE;
      storage->host.block = clwrap_block_new (CLWRAP_BLOCK_WRAPPED, storage->size, data, NULL);
      clwrap_set_add (&storage->host.holder.current, (ClwrapSpan){ 0, storage->size });
    }
  if (rows > 1 && array->pitch != array->stride)
    {
      storage->host.layout = (ClwrapLayout){ 0, array->stride, array->stride, array->pitch };
      storage->private_devices = TRUE;
    }
  return g_steal_pointer (&array);
}

ClwrapArray *
clwrap_array_wrap (ClwrapContext *context, ClwrapType type, gsize length, gpointer data,
                   GDestroyNotify destroy, gpointer user_data, GError **error)
{
  return as_vector (
      clwrap_array_wrap_2d (context, type, 1, length, 0, data, destroy, user_data, error));
}

ClwrapArray *
clwrap_array_wrap_argument (ClwrapContext *context, ClwrapType type, gsize length, gpointer data,
                            ClwrapAccess access, gboolean isolated, GError **error)
{
  ClwrapArray *array = clwrap_array_wrap (context, type, length, data, NULL, NULL, error);
  ClwrapStorage *storage;

  if (array == NULL)
    return NULL;
  storage = array->storage;
  storage->write_back = FALSE;
  storage->private_devices = isolated;
  if (storage->host.block != NULL)
    storage->host.block->read_only = access == CLWRAP_READ;
  if (access == CLWRAP_OVERWRITE)
    {
      clwrap_set_clear (&storage->host.holder.current);
      clwrap_set_add (&storage->coherence.zeros, (ClwrapSpan){ 0, storage->size });
    }
  return array;
}

/* The same elements, until the caller changes the shape and calls place(). */
static ClwrapArray *
new_view (ClwrapArray *parent)
{
  ClwrapArray *view = g_new (ClwrapArray, 1);

  *view = (ClwrapArray){ .type = parent->type,
                         .storage = clwrap_storage_ref (parent->storage),
                         .region = parent->region,
                         .rows = parent->rows,
                         .cols = parent->cols,
                         .stride = parent->stride,
                         .pitch = parent->pitch,
                         .is_matrix = parent->is_matrix,
                         .read_only = parent->read_only };
  g_atomic_ref_count_init (&view->refs);
  return view;
}

static ClwrapArray *
place (ClwrapArray *view, gsize skipped_bytes, gsize rows, gsize cols)
{
  view->rows = rows;
  view->cols = cols;
  view->region = clwrap_region (view->region.offset + skipped_bytes,
                                cols * CLWRAP_TYPE_SIZE (view->type), rows, view->stride);
  return view;
}

/* A view whose rows follow each other without a gap. */
static ClwrapArray *
new_dense_view (ClwrapArray *parent, gsize skipped_bytes, gsize rows, gsize cols,
                gboolean is_matrix)
{
  ClwrapArray *view = new_view (parent);

  view->stride = view->pitch = cols * CLWRAP_TYPE_SIZE (view->type);
  view->is_matrix = is_matrix;
  return place (view, skipped_bytes, rows, cols);
}

static gboolean
rows_lie_apart (const ClwrapArray *array)
{
  return array->rows > 1 && array->cols > 0
         && array->pitch != array->cols * CLWRAP_TYPE_SIZE (array->type);
}

ClwrapArray *
clwrap_array_view (ClwrapArray *array, gsize offset, gsize length, GError **error)
{
  gsize size, total;

  g_return_val_if_fail (array != NULL, NULL);

  size = CLWRAP_TYPE_SIZE (array->type);
  total = clwrap_array_get_length (array);
  if (offset > total || length > total - offset)
    {
      clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                        "a view of %zu elements from %zu does not fit an array of %zu", length,
                        offset, total);
      return NULL;
    }
  if (!rows_lie_apart (array) || length == 0)
    return new_dense_view (array, offset * size, 1, length, FALSE);
  if (offset % array->cols + length <= array->cols)
    return new_dense_view (array,
                           offset / array->cols * array->stride + offset % array->cols * size, 1,
                           length, FALSE);
  if (offset % array->cols == 0 && length % array->cols == 0)
    return clwrap_array_view_2d (array, offset / array->cols, 0, length / array->cols, array->cols,
                                 error);
  clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                    "a view of %zu elements from %zu takes parts of several rows of %zu that lie "
                    "apart; take one row, or whole rows",
                    length, offset, array->cols);
  return NULL;
}

ClwrapArray *
clwrap_array_view_2d (ClwrapArray *array, gsize row, gsize col, gsize rows, gsize cols,
                      GError **error)
{
  ClwrapArray *view;

  g_return_val_if_fail (array != NULL, NULL);

  if (row > array->rows || rows > array->rows - row || col > array->cols
      || cols > array->cols - col)
    {
      clwrap_set_error (
          error, CLWRAP_ERROR_RANGE,
          "a view of %zu x %zu from row %zu, column %zu does not fit an array of %zu x %zu", rows,
          cols, row, col, array->rows, array->cols);
      return NULL;
    }
  view = new_view (array);
  view->is_matrix = TRUE;
  return place (view, row * array->stride + col * CLWRAP_TYPE_SIZE (array->type), rows, cols);
}

ClwrapArray *
clwrap_array_view_read_only (ClwrapArray *array)
{
  ClwrapArray *view;

  g_return_val_if_fail (array != NULL, NULL);

  view = new_view (array);
  view->read_only = TRUE;
  return view;
}

ClwrapArray *
clwrap_array_reshape (ClwrapArray *array, gsize rows, gsize cols, GError **error)
{
  gsize length;

  g_return_val_if_fail (array != NULL, NULL);

  if (!g_size_checked_mul (&length, rows, cols) || length != clwrap_array_get_length (array))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "an array of %zu elements cannot take the shape %zu x %zu",
                      clwrap_array_get_length (array), rows, cols);
  else if (rows_lie_apart (array))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "an array whose rows lie apart cannot be reshaped");
  else
    return new_dense_view (array, 0, rows, cols, TRUE);
  return NULL;
}

ClwrapArray *
clwrap_array_reinterpret (ClwrapArray *array, ClwrapType type, GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (type), width;
  ClwrapArray *view;

  g_return_val_if_fail (array != NULL, NULL);

  if (!clwrap_type_check (type, error))
    return NULL;
  width = array->cols * CLWRAP_TYPE_SIZE (array->type);
  if (width % size != 0 || (array->rows > 1 && array->pitch % size != 0))
    {
      clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                        "rows of %zu bytes, %zu apart, do not hold whole elements of %s", width,
                        array->pitch, clwrap_type_get_name (type));
      return NULL;
    }
  /* No command moves part of a pixel. */
  if (array->storage->image != NULL && size % array->storage->image->pixel != 0)
    {
      clwrap_set_error (error, CLWRAP_ERROR_RANGE, "elements of %s would split the image's pixels",
                        clwrap_type_get_name (type));
      return NULL;
    }
  view = new_view (array);
  view->type = type;
  view->cols = width / size;
  return view;
}

ClwrapArray *
clwrap_array_ref (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, NULL);

  g_atomic_ref_count_inc (&array->refs);
  return array;
}

void
clwrap_array_unref (ClwrapArray *array)
{
  g_return_if_fail (array != NULL);

  if (!g_atomic_ref_count_dec (&array->refs))
    return;
  clwrap_storage_unref (array->storage);
  g_free (array);
}

gboolean
clwrap_array_check_access (ClwrapArray *array, ClwrapAccess access, GError **error)
{
  if (access < CLWRAP_READ || access > CLWRAP_READ_WRITE)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%d is not a ClwrapAccess", access);
  if (access != CLWRAP_READ && array->read_only)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the view is read-only");
  return clwrap_process_check (error);
}

guchar *
clwrap_array_host_data (const ClwrapArray *array)
{
  const ClwrapCopy *host = &array->storage->host;

  return host->block->host + clwrap_layout_locate (&host->layout, array->region.offset, NULL);
}

ClwrapContext *
clwrap_array_get_context (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, NULL);

  return array->storage->home;
}

ClwrapType
clwrap_array_get_element_type (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->type;
}

gsize
clwrap_array_get_length (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->rows * array->cols;
}

gsize
clwrap_array_get_rows (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->rows;
}

gsize
clwrap_array_get_cols (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->cols;
}
