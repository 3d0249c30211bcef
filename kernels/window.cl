/* What a stencil's expression sees of its input.  The host defines one EDGE_ name, and guesses
 * REACH_ROWS and REACH_COLS from the text.  A wrong guess costs only time: an offset past the reach
 * takes the checked way. */

typedef struct
{
  global const IN *in;
  long rows, cols;
  long row, col;
  IN outside;
  bool inner; /* everything within reach is inside the matrix */
} ClwrapWindow;

#define WINDOW_PARAM , ClwrapWindow clwrap_window
#define at(right) clwrap_window_at (clwrap_window, 0, (right))
#define at2(down, right) clwrap_window_at (clwrap_window, (down), (right))

FUNCTION long
apply_edge_mode (long position, long size)
{
#ifdef EDGE_CYCLIC
  if (position < 0)
    position += size;
  else if (position >= size)
    position -= size;
  return (ulong) position < (ulong) size ? position : (position % size + size) % size;
#else
  return clamp (position, 0L, size - 1);
#endif
}

FUNCTION IN
clwrap_window_at (ClwrapWindow window, long down, long right)
{
  long row = window.row + down;
  long col = window.col + right;

  if (window.inner && down >= -REACH_ROWS && down <= REACH_ROWS && right >= -REACH_COLS
      && right <= REACH_COLS)
    return window.in[row * window.cols + col];
#ifdef EDGE_CONSTANT
  if (row < 0 || row >= window.rows || col < 0 || col >= window.cols)
    return window.outside;
#endif
  return window
      .in[apply_edge_mode (row, window.rows) * window.cols + apply_edge_mode (col, window.cols)];
}
