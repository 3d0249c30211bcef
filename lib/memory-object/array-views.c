/* Making views.  A view only describes elements, so nothing here locks or touches a storage. */
#include "base/description.h"
#include "base/error.h"
#include "base/type.h"
#include "memory-object/view.h"

/* The same elements.  The caller changes the shape, and then calls finish_view(). */
static ClwrapArray *
begin_view (ClwrapArray *parent)
{
  ClwrapArray *view = g_new (ClwrapArray, 1);

  *view = (ClwrapArray){ .type = parent->type,
                         .description = clwrap_array_get_description (parent),
                         .storage = clwrap_storage_ref (parent->storage),
                         .read_only = parent->read_only,
                         .box = parent->box,
                         .shape = parent->shape,
                         .row_stride = parent->row_stride,
                         .plane_stride = parent->plane_stride,
                         .row_pitch = parent->row_pitch,
                         .plane_pitch = parent->plane_pitch,
                         .is_field = parent->is_field };
  g_atomic_ref_count_init (&view->refs);
  return view;
}

static ClwrapArray *
finish_view (ClwrapArray *view, gsize skipped_bytes)
{
  view->box = clwrap_box_simplify ((ClwrapBox){
      view->box.offset + skipped_bytes, view->shape.cols * CLWRAP_TYPE_SIZE (view->type),
      view->shape.rows, view->shape.planes, view->row_stride, view->plane_stride });
  view->bytes = clwrap_set_of_box (&view->box);
  return view;
}

/* A view whose rows follow each other without a gap. */
static ClwrapArray *
new_dense_view (ClwrapArray *parent, gsize skipped_bytes, ClwrapExtents shape)
{
  ClwrapArray *view = begin_view (parent);

  clwrap_array_set_dense_shape (view, shape);
  return finish_view (view, skipped_bytes);
}

/* The logical bytes from the array's first element to this one. */
static gsize
distance_to (const ClwrapArray *array, gsize plane, gsize row, gsize col)
{
  return plane * array->plane_stride + row * array->row_stride
         + col * CLWRAP_TYPE_SIZE (array->type);
}

/* A view with its parent's strides and pitches. */
static ClwrapArray *
new_box_view (ClwrapArray *parent, gsize plane, gsize row, gsize col, ClwrapExtents shape)
{
  ClwrapArray *view = begin_view (parent);

  view->shape = shape;
  return finish_view (view, distance_to (parent, plane, row, col));
}

ClwrapArray *
clwrap_array_view_box (ClwrapArray *array, const gsize origin[CLWRAP_N_DIMENSIONS],
                       ClwrapExtents shape)
{
  shape.dimensions = array->shape.dimensions;
  if (shape.dimensions == 1)
    return new_dense_view (array, distance_to (array, 0, 0, origin[CLWRAP_ALONG_COLS]), shape);
  return new_box_view (array, origin[CLWRAP_ALONG_PLANES], origin[CLWRAP_ALONG_ROWS],
                       origin[CLWRAP_ALONG_COLS], shape);
}

ClwrapArray *
clwrap_array_view_slices (ClwrapArray *array, ClwrapDimension dimension, gsize begin, gsize end)
{
  gsize origin[CLWRAP_N_DIMENSIONS] = { 0 };
  ClwrapExtents shape = array->shape;
  gsize *count = clwrap_extents_along (&shape, dimension);

  origin[dimension] = MIN (begin, *count);
  *count = CLAMP (end, origin[dimension], *count) - origin[dimension];
  return clwrap_array_view_box (array, origin, shape);
}

static gboolean
fits (gsize start, gsize count, gsize total)
{
  return start <= total && count <= total - start;
}

/* Whether the rows of all planes are equally far apart, so that the array is a matrix with one
 * pitch. */
static gboolean
has_one_pitch (const ClwrapArray *array)
{
  return array->plane_stride == array->shape.rows * array->row_stride
         && array->plane_pitch == array->shape.rows * array->row_pitch;
}

/* `row` counts through all planes.  NULL if the rows are not one box. */
static ClwrapArray *
view_rows (ClwrapArray *array, gsize row, gsize col, gsize rows, gsize cols)
{
  gsize per_plane = MAX (array->shape.rows, 1), plane = row / per_plane;
  ClwrapExtents matrix = { 2, 1, rows, cols };
  ClwrapArray *view;

  if (row % per_plane + rows <= per_plane || cols == 0 || has_one_pitch (array))
    return new_box_view (array, plane, row % per_plane, col, matrix);
  if (row % per_plane != 0 || rows % per_plane != 0)
    return NULL;
  if (per_plane > 1)
    return new_box_view (array, plane, 0, col,
                         (ClwrapExtents){ 3, rows / per_plane, per_plane, cols });

  /* With one row in each plane, the planes are the rows of a matrix. */
  view = begin_view (array);
  view->shape = matrix;
  view->row_stride = array->plane_stride;
  view->row_pitch = array->plane_pitch;
  return finish_view (view, distance_to (array, plane, 0, col));
}

/* Whether these elements follow each other in the host's memory. */
static gboolean
is_one_range (const ClwrapArray *array, gsize offset, gsize length)
{
  gsize size = CLWRAP_TYPE_SIZE (array->type), run = clwrap_array_host_box (array).width;

  return offset * size % run + length * size <= run;
}

ClwrapArray *
clwrap_array_view (ClwrapArray *array, gsize offset, gsize length, GError **error)
{
  gsize total, cols;

  g_return_val_if_fail (array != NULL, NULL);

  total = clwrap_array_get_length (array);
  cols = array->shape.cols;
  if (!fits (offset, length, total))
    {
      clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                        "a view of %zu elements from %zu does not fit an array of %zu", length,
                        offset, total);
      return NULL;
    }
  if (length == 0)
    return new_dense_view (array, 0, (ClwrapExtents){ 1, 1, 1, 0 });
  if (is_one_range (array, offset, length))
    return new_dense_view (array,
                           distance_to (array, offset / cols / array->shape.rows,
                                        offset / cols % array->shape.rows, offset % cols),
                           (ClwrapExtents){ 1, 1, 1, length });
  if (offset % cols == 0 && length % cols == 0)
    return clwrap_array_view_2d (array, offset / cols, 0, length / cols, cols, error);
  clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                    "a view of %zu elements from %zu takes parts of several rows of %zu that lie "
                    "apart; take one row, or whole rows",
                    length, offset, cols);
  return NULL;
}

ClwrapArray *
clwrap_array_view_2d (ClwrapArray *array, gsize row, gsize col, gsize rows, gsize cols,
                      GError **error)
{
  ClwrapArray *view = NULL;

  g_return_val_if_fail (array != NULL, NULL);

  if (!fits (row, rows, clwrap_array_get_rows (array)) || !fits (col, cols, array->shape.cols))
    clwrap_set_error (
        error, CLWRAP_ERROR_RANGE,
        "a view of %zu x %zu from row %zu, column %zu does not fit an array of %zu x %zu", rows,
        cols, row, col, clwrap_array_get_rows (array), array->shape.cols);
  else if ((view = view_rows (array, row, col, rows, cols)) == NULL)
    clwrap_set_error (
        error, CLWRAP_ERROR_RANGE,
        "a view of %zu rows from row %zu takes parts of several planes of %zu rows that "
        "lie apart; take rows of one plane, or whole planes",
        rows, row, array->shape.rows);
  return view;
}

ClwrapArray *
clwrap_array_view_3d (ClwrapArray *array, gsize plane, gsize row, gsize col, gsize planes,
                      gsize rows, gsize cols, GError **error)
{
  g_return_val_if_fail (array != NULL, NULL);

  if (fits (plane, planes, array->shape.planes) && fits (row, rows, array->shape.rows)
      && fits (col, cols, array->shape.cols))
    return new_box_view (array, plane, row, col, (ClwrapExtents){ 3, planes, rows, cols });
  clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                    "a view of %zu x %zu x %zu from plane %zu, row %zu, column %zu does not fit an "
                    "array of %zu x %zu x %zu",
                    planes, rows, cols, plane, row, col, array->shape.planes, array->shape.rows,
                    array->shape.cols);
  return NULL;
}

ClwrapArray *
clwrap_array_view_read_only (ClwrapArray *array)
{
  ClwrapArray *view;

  g_return_val_if_fail (array != NULL, NULL);

  view = begin_view (array);
  view->read_only = TRUE;
  return finish_view (view, 0);
}

static ClwrapArray *
reshape (ClwrapArray *array, ClwrapExtents shape, GError **error)
{
  gsize length;

  g_return_val_if_fail (array != NULL, NULL);

  if (!g_size_checked_mul (&length, shape.planes, shape.rows)
      || !g_size_checked_mul (&length, length, shape.cols)
      || length != clwrap_array_get_length (array))
    {
      g_autofree char *text = clwrap_extents_format (shape);

      clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                        "an array of %zu elements cannot take the shape %s",
                        clwrap_array_get_length (array), text);
    }
  else if (clwrap_array_has_gaps (array))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "an array whose rows lie apart cannot be reshaped");
  else
    return new_dense_view (array, 0, shape);
  return NULL;
}

ClwrapArray *
clwrap_array_reshape (ClwrapArray *array, gsize rows, gsize cols, GError **error)
{
  return reshape (array, (ClwrapExtents){ 2, 1, rows, cols }, error);
}

ClwrapArray *
clwrap_array_reshape_3d (ClwrapArray *array, gsize planes, gsize rows, gsize cols, GError **error)
{
  return reshape (array, (ClwrapExtents){ 3, planes, rows, cols }, error);
}

/* No command moves part of a pixel. */
static gboolean
check_pixels (const ClwrapArray *array, ClwrapType type, gsize offset, GError **error)
{
  const ClwrapImageShape *image = array->storage->image;

  return image == NULL
         || (CLWRAP_TYPE_SIZE (type) % image->pixel == 0 && offset % image->pixel == 0)
         || clwrap_fail (error, CLWRAP_ERROR_RANGE, "elements of %s would split the image's pixels",
                         clwrap_type_get_name (type));
}

ClwrapArray *
clwrap_array_reinterpret (ClwrapArray *array, ClwrapType type, GError **error)
{
  gsize size = CLWRAP_TYPE_SIZE (type), width;
  ClwrapArray *view = NULL;

  g_return_val_if_fail (array != NULL, NULL);

  if (!clwrap_type_check (type, error))
    return NULL;
  width = array->shape.cols * CLWRAP_TYPE_SIZE (array->type);
  if (width % size != 0
      || (array->shape.rows > 1 && array->row_pitch % size != 0 && !array->is_field))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "rows of %zu bytes, %zu apart, do not hold whole elements of %s", width,
                      array->row_pitch, clwrap_type_get_name (type));
  else if (array->shape.planes > 1 && array->plane_pitch % size != 0)
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "planes that are %zu bytes apart do not hold whole elements of %s",
                      array->plane_pitch, clwrap_type_get_name (type));
  else if (check_pixels (array, type, 0, error))
    {
      view = begin_view (array);
      view->description = type == view->type ? view->description : NULL;
      view->type = type;
      view->shape.cols = width / size;
      finish_view (view, 0);
    }
  return view;
}

ClwrapArray *
clwrap_array_view_field (ClwrapArray *array, gsize offset, ClwrapType type, GError **error)
{
  const ClwrapField *field;
  ClwrapArray *view = NULL;

  g_return_val_if_fail (array != NULL, NULL);

  if (!clwrap_type_check (type, error))
    return NULL;
  if (!fits (offset, CLWRAP_TYPE_SIZE (type), CLWRAP_TYPE_SIZE (array->type)))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "a field of %s at byte %zu does not fit elements of %zu bytes",
                      clwrap_type_get_name (type), offset, CLWRAP_TYPE_SIZE (array->type));
  else if ((field = clwrap_description_find_conflict (clwrap_array_get_description (array), offset,
                                                      type))
           != NULL)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                      "a %s takes bytes %zu to %zu of %s, which do not match its field '%s' of %s",
                      clwrap_type_get_name (type), offset, offset + CLWRAP_TYPE_SIZE (type) - 1,
                      clwrap_array_get_description (array)->name, field->name,
                      clwrap_type_get_name (field->type));
  else if (clwrap_array_has_gaps (array) && !(array->shape.planes == 1 && array->shape.cols == 1))
    clwrap_set_error (error, CLWRAP_ERROR_RANGE,
                      "an array whose rows lie apart has no view of a field; take one row");
  else if (check_pixels (array, type, offset, error))
    {
      view = begin_view (array);
      /* A column, such as another field, already has an element in each row. */
      if (!clwrap_array_has_gaps (array))
        clwrap_array_set_dense_shape (view,
                                      (ClwrapExtents){ 2, 1, clwrap_array_get_length (array), 1 });
      view->shape.dimensions = 2;
      view->description = clwrap_description_find_part (view->description, offset, type);
      view->type = type;
      view->is_field = TRUE;
      finish_view (view, offset);
    }
  return view;
}
