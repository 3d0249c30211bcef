/* Arithmetic on boxes. */
#include "coherence/box.h"

ClwrapBox
clwrap_box_simplify (ClwrapBox box)
{
  if (clwrap_box_size (&box) == 0)
    return clwrap_box_of_range (box.offset, 0);
  if (box.rows == 1 || box.row_stride == box.width)
    box = (ClwrapBox){ box.offset, box.width * box.rows, box.planes, 1, box.plane_stride, 0 };
  else if (box.planes == 1 || box.plane_stride == box.rows * box.row_stride)
    box = (ClwrapBox){ box.offset, box.width, box.rows * box.planes, 1, box.row_stride, 0 };
  return box.rows == 1 || box.row_stride == box.width
             ? clwrap_box_of_range (box.offset, box.width * box.rows)
             : box;
}

guint
clwrap_box_split_range (const ClwrapBox *box, gsize skip, gsize count,
                        ClwrapBox parts[CLWRAP_MAX_RANGE_BOXES])
{
  guint n_parts = 0;

  while (count > 0)
    {
      gsize x = skip % box->width, y = skip / box->width % box->rows;
      gsize z = skip / box->width / box->rows, rows = count / box->width;
      ClwrapBox part = *box;

      part.offset += z * box->plane_stride + y * box->row_stride + x;
      if (x > 0 || rows == 0)
        part = clwrap_box_of_range (part.offset, MIN (count, box->width - x));
      else if (y > 0 || rows < box->rows)
        {
          part.rows = MIN (rows, box->rows - y);
          part.planes = 1;
        }
      else
        part.planes = rows / box->rows;
      parts[n_parts++] = clwrap_box_simplify (part);
      skip += clwrap_box_size (&part);
      count -= clwrap_box_size (&part);
    }
  return n_parts;
}
