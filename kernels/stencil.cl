/* Sets the output to the expression over a window on operand 0, which the output does not overlap.
 * OUTSIDE is the element beyond a constant edge. */

FUNCTION Place
place_of_cell (long plane, long row, long col, SHAPE_PARAMS)
{
  Place place = { (plane * rows + row) * cols + col, plane, row, col };

  return place;
}

FUNCTION STORED_0
compute_cell (Place place, int known, long planes, SOURCE_PARAMS)
{
  ClwrapWindow window = { &OPERAND_0 (place_in_sequence (0)),
                          IN_PLANE_STRIDE,
                          IN_ROW_STRIDE,
                          GRID ? planes : 1,
                          rows,
                          cols,
                          place.plane,
                          place.row,
                          place.col };

#if defined CUT_ALONG && CUT_ALONG == 0
  window.planes = cut_from.z;
  window.plane += cut_from.w;
#elif defined CUT_ALONG && CUT_ALONG == 1
  window.rows = cut_from.z;
  window.row += cut_from.w;
#elif defined CUT_ALONG
  window.cols = cut_from.z;
  window.col += cut_from.w;
#endif
#ifdef EDGE_CONSTANT
  window.outside = OUTSIDE;
#endif
  window.known = known;
  return TO_STORED_0 (evaluate (place, SOURCE_ARGS, window).value0);
}

#define HERE(plane, row, col) place_of_cell (plane, row, col, SHAPE_ARGS)
#define CELL(plane, row, col, known) \
  compute_cell (HERE (plane, row, col), known, planes, SOURCE_ARGS)
#define SET_CELL(plane, row, col, known) \
  TARGET_0 (HERE (plane, row, col)) = CELL (plane, row, col, known)
#define IS_INNER(first, last, reach, size) ((first) >= (reach) && (last) + (reach) < (long) (size))

#if CPU

/* Cells that are computed together, as vectors. */
#define BLOCK (ITEMS < 16 ? ITEMS : 16)

/* Computes the cells of one row from `first` up to `stop`.  The last block may repeat some cells.
 */
FUNCTION void
compute_run (STORED_0 *results, long plane, long row, long first, long stop, long planes,
             SOURCE_PARAMS)
{
  bool is_inner_row =
      IS_INNER (row, row, REACH_ROWS, rows) && IS_INNER (plane, plane, REACH_PLANES, planes);
  long inner_first = max (first, (long) REACH_COLS);
  long inner_stop = is_inner_row ? min (stop, (long) cols - REACH_COLS) : 0;

  for (long col = first; col < stop;)
    if (col == inner_first && inner_stop - inner_first >= BLOCK)
      {
        for (; col < inner_stop; col += BLOCK)
          {
            long start = min (col, inner_stop - BLOCK);

            for (uint k = 0; k < BLOCK; k++)
              results[start - first + k] = CELL (plane, row, start + k, ALL_INSIDE);
          }
        col = inner_stop;
      }
    else
      {
        results[col - first] =
            CELL (plane, row, col, col >= inner_first && col < inner_stop ? ALL_INSIDE : ANYWHERE);
        col++;
      }
}

/* Each work-group has a chunk of the elements, which it computes a tile at a time and row by row.
 * If `streams`, whole tiles bypass the caches. */
KERNEL
stencil (TARGET_PARAMS long planes, ulong chunk, uint streams, SOURCE_PARAMS)
{
  ulong end = min (planes * rows * cols, (get_group_id (0) + 1) * chunk);
  Place next = PLACE (get_group_id (0) * chunk);

  while (next.i < end)
    {
      STORED_0 results[ITEMS] __attribute__ ((aligned (64)));
      Place tile = next;
      ulong tile_end = min (end, tile.i + ITEMS);
      bool is_streamed = streams && tile_end - tile.i == ITEMS;

      while (next.i < tile_end)
        {
          STORED_0 *run = results + (next.i - tile.i);
          ulong length = min (tile_end - next.i, cols - next.col);

          compute_run (run, next.plane, next.row, next.col, next.col + length, planes, SOURCE_ARGS);
          for (ulong k = 0; !is_streamed && k < length; k++)
            TARGET_0 (place_to_the_right (next, k)) = run[k];
          next = next.col + length < cols ? place_to_the_right (next, length)
                 : next.row + 1 < rows    ? HERE (next.plane, next.row + 1, 0)
                                          : HERE (next.plane + 1, 0, 0);
        }
      if (is_streamed)
        stream (&TARGET_0 (tile), results, sizeof results);
    }
}

#elif GRID

/* A work-item has a block of cells in one column, DEPTH planes by HEIGHT rows, whose windows share
 * loads.  Much of a grid is near an edge, so every cell applies the edge mode, which takes no
 * branch.  The work is a number of tiles of GROUP blocks. */
#define HEIGHT (ITEMS / DEPTH)

KERNEL
stencil (TARGET_PARAMS long planes, ulong tiles, uint streams, SOURCE_PARAMS)
{
  ulong down = (rows + HEIGHT - 1) / HEIGHT;

  EACH_UNIT (unit, tiles)
    {
      ulong block = unit * GROUP + LID;
      long col = block % cols;
      long row = block / cols % down * HEIGHT;
      long plane = block / cols / down * DEPTH;

      if (plane + DEPTH <= planes && row + HEIGHT <= rows && planes >= REACH_PLANES
          && rows >= REACH_ROWS && cols >= REACH_COLS)
        {
          STORED_0 results[ITEMS];

          EACH_ITEM (k)
            results[k] = CELL (plane + k / HEIGHT, row + k % HEIGHT, col, ONCE_AROUND);
          EACH_ITEM (k)
            TARGET_0 (HERE (plane + k / HEIGHT, row + k % HEIGHT, col)) = results[k];
        }
      else
#pragma unroll 1
        for (uint k = 0; k < ITEMS; k++)
          if (plane + k / HEIGHT < planes && row + k % HEIGHT < rows)
            SET_CELL (plane + k / HEIGHT, row + k % HEIGHT, col, ANYWHERE);
    }
}

#else

/* A work-item has ITEMS cells: one below the other if TALL, where their windows share loads, and
 * otherwise GROUP apart in one row. */
#define STEP_DOWN (TALL ? 1 : 0)
#define STEP_RIGHT (TALL ? 0 : GROUP)
#define HEIGHT (TALL ? ITEMS : 1)
#define WIDTH (TALL ? GROUP : TILE)

KERNEL
stencil (TARGET_PARAMS long planes, ulong tiles, uint streams, SOURCE_PARAMS)
{
  ulong across = (cols + WIDTH - 1) / WIDTH;

  EACH_UNIT (unit, tiles)
    {
      long row = unit / across * HEIGHT;
      long col = unit % across * WIDTH + LID;

      if (REACH_PLANES == 0 && IS_INNER (row, row + (ITEMS - 1) * STEP_DOWN, REACH_ROWS, rows)
          && IS_INNER (col, col + (ITEMS - 1) * STEP_RIGHT, REACH_COLS, cols))
        {
          STORED_0 results[ITEMS];

          EACH_ITEM (k)
            results[k] = CELL (0, row + k * STEP_DOWN, col + k * STEP_RIGHT, ALL_INSIDE);
          EACH_ITEM (k)
            TARGET_0 (HERE (0, row + k * STEP_DOWN, col + k * STEP_RIGHT)) = results[k];
        }
      else
#pragma unroll 1
        for (uint k = 0; k < ITEMS && row < (long) rows && col < (long) cols; k++)
          {
            SET_CELL (0, row, col, ANYWHERE);
            row += STEP_DOWN;
            col += STEP_RIGHT;
          }
    }
}

#endif
