/* The shape of an array, and where it lies in the host's memory. */
#include "memory-object/view.h"

char *
clwrap_extents_format (ClwrapExtents shape)
{
  return shape.dimensions == 3
             ? g_strdup_printf ("%zu x %zu x %zu", shape.planes, shape.rows, shape.cols)
             : g_strdup_printf ("%zu x %zu", shape.rows, shape.cols);
}

void
clwrap_array_set_dense_shape (ClwrapArray *array, ClwrapExtents shape)
{
  array->shape = shape;
  array->row_stride = array->row_pitch = shape.cols * CLWRAP_TYPE_SIZE (array->type);
  array->plane_stride = array->plane_pitch = shape.rows * array->row_stride;
}

/* Every step in the host's memory is at least as long as the same step in logical offsets, so an
 * array with no gaps there has none here. */
static ClwrapBox
box_in_host_memory (const ClwrapArray *array, gsize offset)
{
  return clwrap_box_simplify (
      (ClwrapBox){ offset, array->shape.cols * CLWRAP_TYPE_SIZE (array->type), array->shape.rows,
                   array->shape.planes, array->row_pitch, array->plane_pitch });
}

gboolean
clwrap_array_has_gaps (const ClwrapArray *array)
{
  return box_in_host_memory (array, 0).rows > 1;
}

ClwrapBox
clwrap_array_host_box (const ClwrapArray *array)
{
  return box_in_host_memory (
      array, clwrap_layout_locate (&array->storage->host.layout, array->box.offset));
}
