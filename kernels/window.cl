/* What a stencil's expression sees of its input, which is operand 0.  The host defines one EDGE_
 * name, and guesses REACH_PLANES, REACH_ROWS and REACH_COLS from the text.  A wrong guess costs
 * only time: an offset past the reach takes the checked way. */

/* What is known of the places within reach. */
#define ALL_INSIDE 0
#define ONCE_AROUND 1 /* none is further outside than the array is long */
#define ANYWHERE 2

typedef struct
{
  global const IN *in;
  long plane_stride, row_stride; /* in elements if IN_IS_PACKED, and otherwise in bytes */
  long planes, rows, cols;
  long plane, row, col;
  IN outside;
  int known;
} ClwrapWindow;

#define WINDOW_PARAM , ClwrapWindow clwrap_window
#define WINDOW_ARG , clwrap_window
#define at(right) clwrap_window_at (clwrap_window, 0, 0, (right))
#define at2(down, right) clwrap_window_at (clwrap_window, 0, (down), (right))
#define at3(deeper, down, right) clwrap_window_at (clwrap_window, (deeper), (down), (right))

FUNCTION long
apply_edge_mode (long position, long size, int known)
{
#ifdef EDGE_CYCLIC
  position += position < 0 ? size : position >= size ? -size : 0;
  return known == ONCE_AROUND || (ulong) position < (ulong) size ? position
                                                                 : (position % size + size) % size;
#else
  return clamp (position, 0L, size - 1);
#endif
}

FUNCTION IN
read_window (ClwrapWindow window, long plane, long row, long col)
{
  long line = (GRID ? plane * window.plane_stride : 0) + row * window.row_stride;

  return IN_IS_PACKED ? window.in[line + col]
                      : ((global const IN *) ((global const char *) window.in + line))[col];
}

FUNCTION IN_VALUE
clwrap_window_at (ClwrapWindow window, long deeper, long down, long right)
{
  long plane = window.plane + deeper;
  long row = window.row + down;
  long col = window.col + right;
  bool within_reach = deeper >= -REACH_PLANES && deeper <= REACH_PLANES && down >= -REACH_ROWS
                      && down <= REACH_ROWS && right >= -REACH_COLS && right <= REACH_COLS;
  int known = within_reach ? window.known : ANYWHERE;
  IN element;

  if (known == ALL_INSIDE)
    return LOAD_IN (read_window (window, plane, row, col));
  element = read_window (window, apply_edge_mode (plane, window.planes, known),
                         apply_edge_mode (row, window.rows, known),
                         apply_edge_mode (col, window.cols, known));
#ifdef EDGE_CONSTANT
  if ((ulong) plane >= window.planes || (ulong) row >= window.rows || (ulong) col >= window.cols)
    element = window.outside;
#endif
  return LOAD_IN (element);
}
