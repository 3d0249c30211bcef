/* Scan in one pass.  A warp takes its share of the tile as rows of 32 vectors of 4, so that loads
 * and stores are wide.  The output may be the input, and both are
 * packed scalars.
 *
 * The speed depends on how much data a compute unit holds while its tiles wait for their carries.
 * So the first LOCAL_ROWS rows wait in local memory, and the others in registers. */

#define ROWS (ITEMS / 4)
#define PRIVATE_ROWS (ROWS - LOCAL_ROWS)
#define T4 PASTE (T, 4)
#define IN4 PASTE (IN, 4)

FUNCTION T4
load_whole (ulong at, SOURCE_PARAMS)
{
  IN4 v = *(global const IN4 *) (operand0 + at);

  return (T4) ((T) (RESULT_0) v.x, (T) (RESULT_0) v.y, (T) (RESULT_0) v.z, (T) (RESULT_0) v.w);
}

FUNCTION T4
load_part (ulong at, ulong n, SOURCE_PARAMS)
{
#define GUARDED(j) (at + j < n ? (T) VALUE (at + j) : identity ())
  return (T4) (GUARDED (0), GUARDED (1), GUARDED (2), GUARDED (3));
}

/* Loads `count` rows, from row `from` on. */
#define LOAD(rows, from, count)                                     \
  if (whole)                                                        \
    EACH (r, count)                                                 \
      rows[r] = load_whole (first + (from + r) * 128, SOURCE_ARGS); \
  else                                                              \
    EACH (r, count)                                                 \
    rows[r] = load_part (first + (from + r) * 128, n, SOURCE_ARGS)

/* Scans a row onto *run, and moves that past it. */
FUNCTION T4
scan_row (T4 row, T *run, uint exclusive)
{
  T y = combine (row.x, row.y);
  T z = combine (y, row.z);
  T through = combine (*run, warp_scan (combine (z, row.w)));
  T below = from_below (through, 1);
  T before = LANE == 0 ? *run : below;
  T x = combine (before, row.x);

  y = combine (before, y);
  z = combine (before, z);
  *run = from_lane (through, 31);
  return exclusive ? (T4) (before, x, y, z) : (T4) (x, y, z, through);
}

/* Stores those of the four that lie below capacity. */
FUNCTION void
store_row (global T *out, long capacity, T carry, T4 row)
{
  T4 v = (T4) (combine (carry, row.x), combine (carry, row.y), combine (carry, row.z),
               combine (carry, row.w));

  if (capacity >= 4)
    *(global T4 *) out = v;
  else
    {
      if (capacity > 0)
        out[0] = v.x;
      if (capacity > 1)
        out[1] = v.y;
      if (capacity > 2)
        out[2] = v.z;
    }
}

KERNEL
scan (TARGET_PARAMS global ulong *zeros, uint first_zero, ulong n, uint exclusive, SOURCE_PARAMS)
{
  global ulong *tile_states = zeros + first_zero;
  local T4 local_rows[LOCAL_ROWS * GROUP + 1];
  local T warp_totals[WARPS];
  local T carry;
  local uint claimed;
  uint tile = claim_tile ((global uint *) tile_states, &claimed);
  ulong first = (ulong) tile * TILE + WARP * 32 * ITEMS + LANE * 4;
  bool whole = (ulong) (tile + 1) * TILE <= n;
  global T *out = (global T *) target0 + first;
  T4 first_rows[LOCAL_ROWS + 1];
  T4 private_rows[PRIVATE_ROWS];
  T run = identity ();
  T all;

  LOAD (first_rows, 0, LOCAL_ROWS);
  EACH (r, LOCAL_ROWS)
    local_rows[r * GROUP + LID] = scan_row (first_rows[r], &run, exclusive);
  LOAD (private_rows, LOCAL_ROWS, PRIVATE_ROWS);
  EACH (r, PRIVATE_ROWS)
    private_rows[r] = scan_row (private_rows[r], &run, exclusive);

  run = scan_warps (run, &all, warp_totals);
  if (WARP == 0)
    {
      T before = look_back (tile_states, tile, all);

      if (LID == 0)
        carry = before;
    }
  SYNC ();
  run = combine (carry, run);

#define ROW(r) \
  (r < LOCAL_ROWS ? local_rows[r * GROUP + LID] : private_rows[r < LOCAL_ROWS ? 0 : r - LOCAL_ROWS])
  if (whole)
    EACH (r, ROWS)
      store_row (out + r * 128, 4, run, ROW (r));
  else
    EACH (r, ROWS)
      store_row (out + r * 128, (long) (n - first) - r * 128, run, ROW (r));
}
