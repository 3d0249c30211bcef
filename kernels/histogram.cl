/* Counts the values of an expression into rows of 32-bit counters, which histogram_merge then adds
 * up.  A row has one more counter than there are bins, for the elements that fall outside. */

#if IN_IS_FLOAT

/* Bin k starts at origin + k * width, worked out more exactly than RESULT_0 could and then rounded
 * to it.  On a device without fp64, each of those two is the sum of a pair of floats, times
 * the power of two SHRINK. */
#if HAS_FP64
#define EXACT double
#else
#define EXACT float2
#endif

/* `margin` is how far, in bins, an estimate or an edge can be off.  The host defines ESTIMATE to
 * say whether that is nothing, less than a quarter, or more. */
#define ESTIMATE_EXACT 0
#define ESTIMATE_CLOSE 1
#define ESTIMATE_ROUGH 2

#define BINNING_PARAMS                                                                      \
  uint bins, RESULT_0 lower, RESULT_0 upper, RESULT_0 scale, RESULT_0 margin, EXACT origin, \
      EXACT width
#define BINNING_ARGS bins, lower, upper, scale, margin, origin, width

FUNCTION RESULT_0
edge_of (uint bin, EXACT origin, EXACT width)
{
#pragma OPENCL FP_CONTRACT OFF
#if HAS_FP64
  return origin + (int) bin * width;
#else
  float high = bin & ~0xffu, low = bin & 0xffu;
  float product = (high + low) * width.x;
  float lost = fma (low, width.x, fma (high, width.x, -product)) + bin * width.y;
  float sum = origin.x + product;
  float taken = sum - origin.x;

  return (sum + ((origin.x - (sum - taken)) + (product - taken) + lost + origin.y)) * SHRINK;
#endif
}

/* Sets *doubtful if x is so near an edge that the result may be wrong. */
FUNCTION uint
estimate_bin (RESULT_0 x, uint *doubtful, BINNING_PARAMS)
{
  bool inside = x >= lower && x < upper;
  RESULT_0 estimate = inside ? (x - lower) * scale : 0.5f;
  int bin = estimate;

  *doubtful |= ESTIMATE != ESTIMATE_EXACT && fabs (estimate - bin - 0.5f) >= 0.5f - margin;
  return inside ? min ((uint) bin, bins - 1) : bins;
}

/* The last bin that starts at or below x. */
FUNCTION uint
find_bin (RESULT_0 x, BINNING_PARAMS)
{
  bool inside = x >= lower && x < upper;
  uint bin = 0;

#if ESTIMATE == ESTIMATE_ROUGH
  for (uint last = bins - 1; bin < last;)
    {
      uint middle = (bin + last + 1) / 2;

      if (x >= edge_of (middle, origin, width))
        bin = middle;
      else
        last = middle - 1;
    }
#else
  bin = (int) (inside ? (x - lower) * scale + 0.5f : 0);
  bin = min (bin - (x < edge_of (bin, origin, width)), bins - 1);
#endif
  return inside ? bin : bins;
}

#else

/* An element lies 0 to `last` above `lower`, in the unsigned type OFFSET.  Its bin is that offset
 * times bins / (last + 1), a ratio that comes rounded up to 128 binary places, which is exact.  If
 * BY_SHIFT, the ratio is 2^-whole instead. */
#define BINNING_PARAMS uint bins, OFFSET lower, OFFSET last, uint whole, ulong high, ulong low
#define BINNING_ARGS bins, lower, last, whole, high, low

FUNCTION uint
find_bin (RESULT_0 x, BINNING_PARAMS)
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

#define estimate_bin(x, doubtful, binning) find_bin (x, binning)

#endif

/* A CPU's work-group has COPIES rows to itself, so that a run of equal elements does not wait on
 * one counter.  Elsewhere `groups_per_row` work-groups add to one row, which starts as zeros; they
 * count in COPIES interleaved rows of local memory first, unless COPIES is 0. */
KERNEL
histogram (TARGET_PARAMS global uint *counter_rows, ulong n, ulong chunk, ulong pitch,
           ulong groups_per_row, local uint *counters, BINNING_PARAMS, SOURCE_PARAMS)
{
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

#if CPU
  global uint *row = counter_rows + get_group_id (0) * COPIES * pitch;

  for (ulong k = 0; k < COPIES * pitch; k++)
    row[k] = 0;
#define COUNT(bin, k) (row + (k) % COPIES * pitch)[bin]++
#elif COPIES == 0
  global uint *row = counter_rows + get_group_id (0) / groups_per_row * pitch;

#define COUNT(bin, k) (bin < bins ? atomic_inc (row + bin) : 0)
#else
  global uint *row = counter_rows + get_group_id (0) / groups_per_row * pitch;

  for (uint k = LID; k < (bins + 1) * COPIES; k += GROUP)
    counters[k] = 0;
  SYNC ();
#define COUNT(bin, k) atomic_inc (counters + bin * COPIES + LID % COPIES)
#endif

  for (; end - begin >= TILE; begin += TILE)
    {
      RESULT_0 values[ITEMS];
      uint found[ITEMS];
      uint doubtful = 0;

      EACH_PLACE (k, begin + LID, ITEMS, GROUP, values[k] = VALUES (place).value0;
                  found[k] = estimate_bin (values[k], &doubtful, BINNING_ARGS))
      if (doubtful)
        EACH_ITEM (k)
          found[k] = find_bin (values[k], BINNING_ARGS);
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
      uint bin = find_bin (VALUE (i), BINNING_ARGS);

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
histogram_merge (TARGET_PARAMS global const uint *rows, ulong bins, ulong chunk, ulong n_rows,
                 ulong pitch)
{
  ulong begin = get_group_id (0) * chunk;

  for (ulong bin = begin + LID; bin < min (bins, begin + chunk); bin += GROUP)
    {
      ulong sum = 0;

      for (ulong k = 0; k < n_rows; k++)
        sum += rows[k * pitch + bin];
      TARGET_0 (place_in_sequence (bin)) = TO_STORED_0 (sum);
    }
}
