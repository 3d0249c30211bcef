/* Scanning across a work-group in portable OpenCL.  The order of the operands is kept. */

#define RAKES (GROUP < 16 ? GROUP : 16)
#define RAKE_LENGTH (GROUP / RAKES)

/* The length of the scratch array.  Each rake ends with its total, which also staggers the banks.
 */
#define SCRATCH (GROUP + RAKES)

/* Returns what the earlier work-items hold, and sets *all to what the whole group holds. */
FUNCTION Acc
group_scan (Acc mine, Acc *all, local Acc *scratch)
{
#if GROUP == 1
  *all = mine;
  return identity ();
#else
  uint my_rake = LID / RAKE_LENGTH;
  Acc before = identity ();
  Acc run = identity ();

  scratch[LID + my_rake] = mine;
  SYNC ();
  if (LID < RAKES)
    {
      local Acc *rake = scratch + LID * (RAKE_LENGTH + 1);
      Acc sum = identity ();

      EACH (k, RAKE_LENGTH)
        {
          Acc next = rake[k];

          rake[k] = sum;
          sum = combine (sum, next);
        }
      rake[RAKE_LENGTH] = sum;
    }
  SYNC ();
  EACH (k, RAKES)
    {
      if (k == my_rake)
        before = run;
      run = combine (run, scratch[k * (RAKE_LENGTH + 1) + RAKE_LENGTH]);
    }
  before = combine (before, scratch[LID + my_rake]);
  *all = run;
  SYNC ();
  return before;
#endif
}

FUNCTION Acc
group_fold (Acc mine, local Acc *scratch)
{
  Acc all;

  group_scan (mine, &all, scratch);
  return all;
}

/* Folds the results that an earlier launch left, in order. */
FUNCTION Acc
group_fold_parts (global const Acc *parts, uint count, local Acc *scratch)
{
  uint each = (count + GROUP - 1) / GROUP;
  Total total = total_of (identity ());

  for (uint k = LID * each; k < min (count, (LID + 1) * each); k++)
    total = total_add (total, parts[k]);
  return group_fold (total_value (total), scratch);
}
