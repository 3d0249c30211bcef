/* Makes the arguments for a view that is used in place, and finds where it lies. */
#include "launch/strided.h"

void
clwrap_strided_make_args (ClwrapArray *array, ClwrapAccess access, ClwrapArg args[2])
{
  static const cl_ulong4 nowhere;

  args[0] = clwrap_arg_pointer (NULL);
  args[1] = clwrap_arg_value (CLWRAP_VECTOR (CLWRAP_ULONG, 4), &nowhere);
  if (array == NULL || clwrap_array_is_empty (array))
    return;
  args[0] = clwrap_arg_with_access (clwrap_arg_array (array), access);
  args[0].reserved[0] = args[1].reserved[0] = CLWRAP_STRIDED_MARK;
}

cl_ulong4
clwrap_strided_locate (const ClwrapRequest *request)
{
  const ClwrapArray *array = request->array;
  gsize width = array->shape.cols * CLWRAP_TYPE_SIZE (array->type);

  /* The elements may have come to the device alone, and then they are packed. */
  if (!clwrap_box_is_contiguous (clwrap_copy_extent (request->copy)))
    return (cl_ulong4){ { 0, array->shape.rows * width, width, 0 } };
  return (cl_ulong4){ { request->offset, array->plane_stride, array->row_stride, 0 } };
}
