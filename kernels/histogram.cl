/* Counts elements of IN into rows of 32-bit counters, which histogram_merge then adds up.  A row
 * has one more counter than there are bins, for the elements that fall outside. */

#if IN_IS_FLOAT

#define BINNING_PARAMS uint bins, IN lower, IN upper, IN scale
#define BINNING_ARGS bins, lower, upper, scale

FUNCTION uint
bin_of (IN x, BINNING_PARAMS)
{
  bool inside = x >= lower && x < upper;
  uint bin = min ((uint) (int) (inside ? (x - lower) * scale : 0), bins - 1);

  return inside ? bin : bins;
}

#else

/* An element lies 0 to `last` above `lower`, in the unsigned type OFFSET.  Its bin is that offset
 * times bins / (last + 1), a ratio that comes rounded up to 128 binary places, which is exact.  If
 * BY_SHIFT, the ratio is 2^-whole instead. */
#define BINNING_PARAMS uint bins, OFFSET lower, OFFSET last, uint whole, ulong high, ulong low
#define BINNING_ARGS bins, lower, last, whole, high, low

FUNCTION uint
bin_of (IN x, BINNING_PARAMS)
{
  OFFSET offset = (OFFSET) x - lower;
  uint bin;

  if (BY_SHIFT)
    bin = offset >> whole;
  else if (sizeof (OFFSET) == 4)
    {
      /* 64 places are enough here. */
      ulong places = high + (low != 0);

      bin =
          offset * whole + ((offset * (places >> 32) + (offset * (places & UINT_MAX) >> 32)) >> 32);
    }
  else
    {
      ulong middle = offset * high;

      bin = offset * whole + mul_hi ((ulong) offset, high)
            + (middle + mul_hi ((ulong) offset, low) < middle);
    }
  return offset <= last ? bin : bins;
}

#endif

/* A CPU's work-group has COPIES rows to itself, so that a run of equal elements does not wait on
 * one counter.  Elsewhere `groups_per_row` work-groups add to one row, which starts as zeros; they
 * count in COPIES interleaved rows of local memory first, unless COPIES is 0. */
KERNEL
histogram (global const IN *in, global uint *rows, ulong n, ulong chunk, ulong pitch,
           ulong groups_per_row, local uint *counters, BINNING_PARAMS)
{
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

#if CPU
  global uint *row = rows + get_group_id (0) * COPIES * pitch;

  for (ulong k = 0; k < COPIES * pitch; k++)
    row[k] = 0;
#define COUNT(bin, k) (row + (k) % COPIES * pitch)[bin]++
#elif COPIES == 0
  global uint *row = rows + get_group_id (0) / groups_per_row * pitch;

#define COUNT(bin, k) (bin < bins ? atomic_inc (row + bin) : 0)
#else
  global uint *row = rows + get_group_id (0) / groups_per_row * pitch;

  for (uint k = LID; k < (bins + 1) * COPIES; k += GROUP)
    counters[k] = 0;
  SYNC ();
#define COUNT(bin, k) atomic_inc (counters + bin * COPIES + LID % COPIES)
#endif

  for (; end - begin >= TILE; begin += TILE)
    {
      uint found[ITEMS];

      EACH_ITEM (k)
        found[k] = bin_of (in[begin + LID + k * GROUP], BINNING_ARGS);
#if CPU
        /* Volatile, or the compiler picks each bin out of a vector register, which is slower. */
#pragma unroll
      for (uint k = 0; k < ITEMS; k++)
        COUNT (((volatile uint *) found)[k], k);
#else
      EACH_ITEM (k)
        COUNT (found[k], k);
#endif
    }
  for (ulong i = begin + LID; i < end; i += GROUP)
    {
      uint bin = bin_of (in[i], BINNING_ARGS);

      COUNT (bin, 0);
    }

#if !CPU && COPIES > 0
  SYNC ();
  for (uint bin = LID; bin < bins; bin += GROUP)
    {
      uint sum = 0;

      for (uint k = 0; k < COPIES; k++)
        sum += counters[bin * COPIES + (k + LID) % COPIES];
      if (sum != 0)
        atomic_add (row + bin, sum);
    }
#endif
}

KERNEL
histogram_merge (global OUT *counts, global const uint *rows, ulong bins, ulong chunk, ulong n_rows,
                 ulong pitch)
{
  ulong begin = get_group_id (0) * chunk;

  for (ulong bin = begin + LID; bin < min (bins, begin + chunk); bin += GROUP)
    {
      ulong sum = 0;

      for (ulong k = 0; k < n_rows; k++)
        sum += rows[k * pitch + bin];
      counts[bin] = (OUT) sum;
    }
}
