/* Making and releasing arrays, and their getters.  array-views.c makes views. */
#include "memory-object/array.h"

#include "base/description.h"
#include "base/process.h"
#include "base/type.h"
#include "memory-object/release.h"

/* The caller's own memory may be a mapped file, which can have any size. */
static gboolean
check_size (ClwrapContext *context, ClwrapType type, ClwrapExtents shape, gboolean is_callers,
            gsize *bytes, GError **error)
{
  guint64 room =
      MAX (clwrap_host_memory_size (), context->device->number[CLWRAP_DEVICE_GLOBAL_MEMORY]);
  gsize rows;

  if (!clwrap_process_check (error) || !clwrap_type_check (type, error))
    return FALSE;
  if (!g_size_checked_mul (&rows, shape.planes, shape.rows)
      || !g_size_checked_mul (bytes, shape.cols, CLWRAP_TYPE_SIZE (type))
      || !g_size_checked_mul (bytes, *bytes, rows) || *bytes > G_MAXSSIZE)
    {
      g_autofree char *text = clwrap_extents_format (shape);

      return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY, "the size of %s elements of %s overflows",
                          text, clwrap_type_get_name (type));
    }
  return is_callers || *bytes <= room
         || clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                         "an array of %zu bytes fits neither the host nor the device; the larger "
                         "has %" G_GUINT64_FORMAT,
                         *bytes, room);
}

static ClwrapArray *
new_blank (ClwrapContext *context, ClwrapType type, ClwrapExtents shape, gboolean is_callers,
           GError **error)
{
  ClwrapArray *array;
  gsize bytes;

  g_return_val_if_fail (context != NULL, NULL);

  if (!check_size (context, type, shape, is_callers, &bytes, error))
    return NULL;
  array = g_new (ClwrapArray, 1);
  *array = clwrap_array_of_storage (clwrap_storage_new (context, bytes));
  g_atomic_ref_count_init (&array->refs);
  array->type = type;
  clwrap_array_set_dense_shape (array, shape);
  return array;
}

ClwrapArray *
clwrap_array_new_blank (ClwrapContext *context, ClwrapType type, gsize length, GError **error)
{
  return new_blank (context, type, (ClwrapExtents){ 1, 1, 1, length }, FALSE, error);
}

static ClwrapArray *
new_zeros (ClwrapContext *context, ClwrapType type, ClwrapExtents shape, GError **error)
{
  ClwrapArray *array = new_blank (context, type, shape, FALSE, error);

  if (array != NULL)
    array->storage->coherence.zeros = clwrap_set_copy (&array->bytes);
  return array;
}

ClwrapArray *
clwrap_array_new (ClwrapContext *context, ClwrapType type, gsize length, GError **error)
{
  return new_zeros (context, type, (ClwrapExtents){ 1, 1, 1, length }, error);
}

ClwrapArray *
clwrap_array_new_2d (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols,
                     GError **error)
{
  return new_zeros (context, type, (ClwrapExtents){ 2, 1, rows, cols }, error);
}

ClwrapArray *
clwrap_array_new_3d (ClwrapContext *context, ClwrapType type, gsize planes, gsize rows, gsize cols,
                     GError **error)
{
  return new_zeros (context, type, (ClwrapExtents){ 3, planes, rows, cols }, error);
}

static ClwrapArray *
without_markers (ClwrapArray *array)
{
  if (array != NULL)
    array->storage->marker_credit = 0;
  return array;
}

ClwrapArray *
clwrap_array_new_temporary (ClwrapContext *context, ClwrapType type, gsize length, GError **error)
{
  return without_markers (clwrap_array_new (context, type, length, error));
}

ClwrapArray *
clwrap_array_new_like (ClwrapContext *context, ClwrapArray *model, GError **error)
{
  ClwrapArray *array = new_zeros (context, model->type, model->shape, error);

  if (array != NULL)
    array->description = clwrap_array_get_description (model);
  return array;
}

ClwrapArray *
clwrap_array_new_copy (ClwrapContext *context, ClwrapType type, gsize length, gconstpointer data,
                       GError **error)
{
  g_autoptr (ClwrapArray) array = clwrap_array_new_blank (context, type, length, error);

  return array != NULL && clwrap_array_write (array, 0, length, data, error)
             ? g_steal_pointer (&array)
             : NULL;
}

/* Gives a new array the pitches of the caller's memory, which are in elements.  0 means no gap. */
static gboolean
set_pitches (ClwrapArray *array, gsize row_pitch, gsize plane_pitch, GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (array->type), reach;

  if (row_pitch != 0
      && (row_pitch < array->shape.cols || !g_size_checked_mul (&array->row_pitch, row_pitch, size)
          || !g_size_checked_mul (&array->plane_pitch, array->row_pitch, array->shape.rows)
          || !g_size_checked_mul (&reach, array->plane_pitch, array->shape.planes)))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "a pitch of %zu does not fit %zu rows of %zu elements", row_pitch,
                        clwrap_array_get_rows (array), array->shape.cols);
  if (plane_pitch != 0
      && (plane_pitch < array->plane_pitch / size
          || !g_size_checked_mul (&array->plane_pitch, plane_pitch, size)
          || !g_size_checked_mul (&reach, array->plane_pitch, array->shape.planes)))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "a plane pitch of %zu does not fit %zu planes of %zu rows that are %zu "
                        "elements apart",
                        plane_pitch, array->shape.planes, array->shape.rows,
                        array->row_pitch / size);
  return TRUE;
}

static ClwrapArray *
wrap (ClwrapContext *context, ClwrapType type, ClwrapExtents shape, gsize row_pitch,
      gsize plane_pitch, gpointer data, GDestroyNotify destroy, gpointer user_data, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapStorage *storage;

  g_return_val_if_fail (data != NULL || shape.planes == 0 || shape.rows == 0 || shape.cols == 0,
                        NULL);

  if ((array = new_blank (context, type, shape, TRUE, error)) == NULL
      || !set_pitches (array, row_pitch, plane_pitch, error))
    return NULL;
  storage = array->storage;
  storage->destroy = destroy;
  storage->user_data = user_data;
  if (storage->size == 0)
    return g_steal_pointer (&array);
  storage->write_back = TRUE;
  storage->host.block = clwrap_block_new (CLWRAP_BLOCK_WRAPPED, storage->size, data, NULL);
  storage->host.holder.current = clwrap_set_copy (&array->bytes);
  if (clwrap_array_has_gaps (array))
    {
      storage->host.layout = (ClwrapLayout){
        { 0, array->row_stride, shape.rows, shape.planes, array->row_stride, array->plane_stride },
        array->row_pitch,
        array->plane_pitch,
        FALSE,
      };
      storage->private_devices = TRUE;
    }
  return g_steal_pointer (&array);
}

ClwrapArray *
clwrap_array_wrap (ClwrapContext *context, ClwrapType type, gsize length, gpointer data,
                   GDestroyNotify destroy, gpointer user_data, GError **error)
{
  return wrap (context, type, (ClwrapExtents){ 1, 1, 1, length }, 0, 0, data, destroy, user_data,
               error);
}

ClwrapArray *
clwrap_array_wrap_2d (ClwrapContext *context, ClwrapType type, gsize rows, gsize cols, gsize pitch,
                      gpointer data, GDestroyNotify destroy, gpointer user_data, GError **error)
{
  return wrap (context, type, (ClwrapExtents){ 2, 1, rows, cols }, pitch, 0, data, destroy,
               user_data, error);
}

ClwrapArray *
clwrap_array_wrap_3d (ClwrapContext *context, ClwrapType type, gsize planes, gsize rows, gsize cols,
                      gsize plane_pitch, gsize row_pitch, gpointer data, GDestroyNotify destroy,
                      gpointer user_data, GError **error)
{
  return wrap (context, type, (ClwrapExtents){ 3, planes, rows, cols }, row_pitch, plane_pitch,
               data, destroy, user_data, error);
}

ClwrapArray *
clwrap_array_wrap_argument (ClwrapContext *context, ClwrapType type, gsize length, gpointer data,
                            ClwrapAccess access, gboolean isolated, GError **error)
{
  ClwrapArray *array =
      without_markers (clwrap_array_wrap (context, type, length, data, NULL, NULL, error));
  ClwrapStorage *storage;

  if (array == NULL)
    return NULL;
  storage = array->storage;
  storage->write_back = FALSE;
  storage->is_argument = TRUE;
  storage->private_devices = isolated;
  if (storage->host.block != NULL)
    storage->host.block->read_only = access == CLWRAP_READ;
  if (access == CLWRAP_OVERWRITE)
    clwrap_coherence_zero (&storage->coherence, &array->box, &array->bytes);
  return array;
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
  clwrap_set_clear (&array->bytes);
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

gboolean
clwrap_array_set_description (ClwrapArray *array, const ClwrapDescription *description,
                              GError **error)
{
  const ClwrapDescription *old;
  const ClwrapField *field;

  g_return_val_if_fail (array != NULL && description != NULL, FALSE);

  if (array->type != description->type)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "%s is a %s, but the array is of %s",
                        description->name, clwrap_type_get_name (description->type),
                        clwrap_type_get_name (array->type));
  do
    {
      old = clwrap_array_get_description (array);
      if ((field = clwrap_description_find_difference (description, old)) != NULL)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                            "the array is already described as %s, which does not have %s.%s as "
                            "%s at byte %zu",
                            old->name, description->name, field->name,
                            clwrap_element_get_name (field->type, field->description),
                            field->offset);
    }
  while (!g_atomic_pointer_compare_and_exchange (&array->description, old, description));
  return TRUE;
}

const ClwrapDescription *
clwrap_array_get_description (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, NULL);

  return g_atomic_pointer_get (&array->description);
}

gsize
clwrap_array_get_length (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->shape.planes * array->shape.rows * array->shape.cols;
}

gsize
clwrap_array_get_rows (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->shape.planes * array->shape.rows;
}

gsize
clwrap_array_get_cols (ClwrapArray *array)
{
  g_return_val_if_fail (array != NULL, 0);

  return array->shape.cols;
}

guint
clwrap_array_get_shape (ClwrapArray *array, gsize *planes, gsize *rows, gsize *cols)
{
  g_return_val_if_fail (array != NULL, 0);

  if (planes != NULL)
    *planes = array->shape.planes;
  if (rows != NULL)
    *rows = array->shape.rows;
  if (cols != NULL)
    *cols = array->shape.cols;
  return array->shape.dimensions;
}
