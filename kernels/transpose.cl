/* Transposes square tiles of SIDE by SIDE through local memory, so that both the reads and the
 * writes run along rows.  An element is WORDS words of the type WORD. */

#if WORDS == 1
typedef WORD Element;
#else
typedef struct
{
  WORD words[WORDS];
} Element;
#endif

#if CPU
#define EACH_CELL(y, x)           \
  for (uint y = 0; y < SIDE; y++) \
    for (uint x = 0; x < SIDE; x++)
#else
#define EACH_CELL(y, x)                                                            \
  UNROLL for (uint k = 0, y = LID / SIDE, x = LID % SIDE; k < SIDE * SIDE / GROUP; \
              k++, y = (LID + k * GROUP) / SIDE, x = (LID + k * GROUP) % SIDE)
#endif

KERNEL
transpose (global const void *source, global void *target, ulong rows, ulong cols)
{
  local Element tile[SIDE][SIDE + 1];
  ulong down = (rows + SIDE - 1) / SIDE;
  ulong across = (cols + SIDE - 1) / SIDE;

  /* Neighbouring work-groups write neighbouring tiles. */
  EACH_UNIT (unit, down * across)
    {
      ulong row = unit % down * SIDE;
      ulong col = unit / down * SIDE;
      uint height = min (rows - row, (ulong) SIDE);
      uint width = min (cols - col, (ulong) SIDE);
      global const Element *restrict in = (global const Element *) source + row * cols + col;
      global Element *restrict out = (global Element *) target + col * rows + row;
      bool whole = height == SIDE && width == SIDE;

      if (whole)
        EACH_CELL (y, x)
          tile[y][x] = in[y * cols + x];
      else
        EACH_CELL (y, x)
          if (y < height && x < width)
            tile[y][x] = in[y * cols + x];
      SYNC ();
      if (whole)
        EACH_CELL (y, x)
          out[y * rows + x] = tile[x][y];
      else
        EACH_CELL (y, x)
          if (y < width && x < height)
            out[y * rows + x] = tile[x][y];
      SYNC ();
    }
}
