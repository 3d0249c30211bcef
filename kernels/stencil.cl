/* out = the expression over a window on operand 0, which out does not overlap. */

FUNCTION RESULT clwrap_expression (ulong i, ulong row, ulong col ELEMENT_PARAMS WINDOW_PARAM);

FUNCTION RESULT
evaluate (long row, long col, bool inner, long rows, IN outside, SOURCE_PARAMS)
{
  ClwrapWindow window = { operand0, rows, cols, row, col, outside, inner };
  ulong i = row * cols + col;

  return clwrap_expression (i, row, col ELEMENT_ARGS, window);
}

#define CELL(row, col, inner) evaluate (row, col, inner, rows, outside, SOURCE_ARGS)

#if CPU

/* Each work-group has a chunk of the elements, which it walks row by row.  If `streams`, whole
 * aligned runs bypass the caches. */
KERNEL
stencil (global RESULT *out, long rows, ulong chunk, uint streams, IN outside, SOURCE_PARAMS)
{
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (rows * cols, begin + chunk);

  for (long row = begin / cols; row * cols < end; row++)
    {
      global RESULT *line = out + row * cols;
      long col = max (begin, row * cols) - row * cols;
      long stop = min (end - row * cols, cols);
      bool inner_row = row >= REACH_ROWS && row < rows - REACH_ROWS;
      long inner_stop = inner_row ? min (stop, (long) cols - REACH_COLS) : 0;

      while (col < stop)
        if (col >= REACH_COLS && col < inner_stop)
          {
            long past = (row * cols + col) % ITEMS;
            long until = streams && past != 0 ? min (inner_stop, col + ITEMS - past) : inner_stop;

            for (; streams && past == 0 && col + ITEMS <= until; col += ITEMS)
              {
                RESULT results[ITEMS] __attribute__ ((aligned (64)));

                EACH_ITEM (k)
                  results[k] = CELL (row, col + k, true);
                stream (line + col, results, sizeof results);
              }
            for (; col < until; col++)
              line[col] = CELL (row, col, true);
          }
        else
          {
            line[col] = CELL (row, col, false);
            col++;
          }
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
stencil (global RESULT *out, long rows, ulong tiles, uint streams, IN outside, SOURCE_PARAMS)
{
  ulong across = (cols + WIDTH - 1) / WIDTH;

  EACH_UNIT (unit, tiles)
    {
      long row = unit / across * HEIGHT;
      long col = unit % across * WIDTH + LID;

      if (row >= REACH_ROWS && row + (ITEMS - 1) * STEP_DOWN + REACH_ROWS < rows
          && col >= REACH_COLS && col + (ITEMS - 1) * STEP_RIGHT + REACH_COLS < (long) cols)
        {
          RESULT results[ITEMS];

          EACH_ITEM (k)
            results[k] = CELL (row + k * STEP_DOWN, col + k * STEP_RIGHT, true);
          EACH_ITEM (k)
            out[(row + k * STEP_DOWN) * cols + col + k * STEP_RIGHT] = results[k];
        }
      else
#pragma unroll 1
        for (uint k = 0; k < ITEMS && row < rows && col < (long) cols; k++)
          {
            out[row * cols + col] = CELL (row, col, false);
            row += STEP_DOWN;
            col += STEP_RIGHT;
          }
    }
}

#endif
