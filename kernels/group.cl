/* Scanning across a work-group in portable OpenCL.  The order of the operands is kept. */

#define SEGMENTS (GROUP < 16 ? GROUP : 16)
#define SEGMENT_LENGTH (GROUP / SEGMENTS)

/* The length of the scratch array.  Each segment ends with its total, which also staggers the
 * banks.
 */
#define SCRATCH (GROUP + SEGMENTS)

/* For a loop that combines with its own last result.  Unrolled, each step that uses that result
 * several times multiplies the time that Debian's PoCL 7.1 compiles for: an arg-min never ends. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define EACH_STEP(k, count) _Pragma ("unroll 1") for (uint k = 0; k < (count); k++)
#else
#define EACH_STEP EACH
#endif

/* Returns what the earlier work-items hold, and sets *all to what the whole group holds. */
FUNCTION Acc
group_scan (Acc mine, Acc *all, local Acc *scratch)
{
#if GROUP == 1
  *all = mine;
  return identity ();
#else
  uint my_segment = LID / SEGMENT_LENGTH;
  Acc before = identity ();
  Acc run = identity ();

  scratch[LID + my_segment] = mine;
  SYNC ();
  if (LID < SEGMENTS)
    {
      local Acc *segment = scratch + LID * (SEGMENT_LENGTH + 1);
      Acc sum = identity ();

      EACH_STEP (k, SEGMENT_LENGTH)
        {
          Acc next = segment[k];

          segment[k] = sum;
          sum = combine (sum, next);
        }
      segment[SEGMENT_LENGTH] = sum;
    }
  SYNC ();
  EACH_STEP (k, SEGMENTS)
    {
      if (k == my_segment)
        before = run;
      run = combine (run, scratch[k * (SEGMENT_LENGTH + 1) + SEGMENT_LENGTH]);
    }
  before = combine (before, scratch[LID + my_segment]);
  *all = run;
  SYNC ();
  return before;
#endif
}

FUNCTION Acc
group_reduce (Acc mine, local Acc *scratch)
{
  Acc all;

  group_scan (mine, &all, scratch);
  return all;
}

/* Reduces the results that an earlier launch left, in order. */
FUNCTION Acc
group_reduce_parts (global const Acc *parts, uint count, local Acc *scratch)
{
  uint each = (count + GROUP - 1) / GROUP;
  Total total = total_of (identity ());

  FOR_MINOR (uint k = LID * each; k < min (count, (LID + 1) * each); k++)
    total = total_add (total, parts[k]);
  return group_reduce (total_value (total), scratch);
}
