/* Scan in one pass.  A warp holds its share of the tile in registers, as rows of 32 vectors of 4,
 * so that loads and stores are wide and nothing passes through local memory.  out may be the input.
 */

#define ROWS (ITEMS / 4)
#define T4 PASTE (T, 4)

KERNEL
scan (global void *result, global ulong *board, ulong n, uint exclusive, SOURCE_PARAMS)
{
  local T warp_totals[WARPS];
  local T carry;
  local uint ticket;
  uint tile = take_tile ((global uint *) board, &ticket);
  ulong first = (ulong) tile * TILE + WARP * 32 * ITEMS + LANE * 4;
  bool whole = (ulong) (tile + 1) * TILE <= n;
  global T *out = (global T *) result + first;
  T4 rows[ROWS];
  T run = identity ();
  T all;

  if (whole)
    EACH (r, ROWS)
      {
        PASTE (IN, 4) v = ((global const PASTE (IN, 4) *) (operand0 + first))[r * 32];

        rows[r] = (T4) ((T) (RESULT) v.x, (T) (RESULT) v.y, (T) (RESULT) v.z, (T) (RESULT) v.w);
      }
  else
    EACH (r, ROWS)
      {
#define GUARDED(j) (first + r * 128 + j < n ? (T) VALUE (first + r * 128 + j) : identity ())
        rows[r] = (T4) (GUARDED (0), GUARDED (1), GUARDED (2), GUARDED (3));
      }

  EACH (r, ROWS)
    {
      T x = rows[r].x;
      T y = combine (x, rows[r].y);
      T z = combine (y, rows[r].z);
      T w = combine (z, rows[r].w);
      T through = combine (run, warp_scan (w));
      T below = from_below (through, 1);
      T before = LANE == 0 ? run : below;

      x = combine (before, x);
      y = combine (before, y);
      z = combine (before, z);
      rows[r] = exclusive ? (T4) (before, x, y, z) : (T4) (x, y, z, through);
      run = from_lane (through, 31);
    }

  run = scan_warps (run, &all, warp_totals);
  if (WARP == 0)
    {
      T before = look_back (board, tile, all);

      if (LID == 0)
        carry = before;
    }
  SYNC ();
  run = combine (carry, run);

  EACH (r, ROWS)
    {
      T4 v = (T4) (combine (run, rows[r].x), combine (run, rows[r].y), combine (run, rows[r].z),
                   combine (run, rows[r].w));
      ulong at = first + r * 128;

      if (whole || at + 4 <= n)
        ((global T4 *) out)[r * 32] = v;
      else
        {
          if (at < n)
            out[r * 128] = v.x;
          if (at + 1 < n)
            out[r * 128 + 1] = v.y;
          if (at + 2 < n)
            out[r * 128 + 2] = v.z;
        }
    }
}
