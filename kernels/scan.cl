/* Scan in two launches; see two-pass.cl.  The output may be the input.  IS_PLAIN says that both
 * are packed scalars that need no more than a cast. */

#define ELEMENT_AT(i) make_acc (VALUES (PLACE (i)), 0)
#define STORE_AT(i, acc) TARGET_0 (PLACE (i)) = TO_STORED_0 (RESULT_OF (acc, 0))

#if CPU

#if OP == OP_SUM && IS_PLAIN
#define T16 PASTE (T, 16)

/* Sums TILE elements onto offset, and returns their own sum. */
FUNCTION T
sum_tile (global T *out, ulong begin, T offset, uint exclusive, uint streams, SOURCE_PARAMS)
{
  const T16 zero = 0;
  T16 run = 0;

  for (ulong i = begin; i < begin + TILE; i += 16)
    {
      T16 v = PASTE (convert_,
                     T16) (PASTE (convert_, PASTE (RESULT_0, 16)) (vload16 (0, operand0 + i)));

      v += (T16) (zero.s0, v.s012, v.s3456, v.s789abcde);
      v += (T16) (zero.s01, v.s01, v.s2345, v.s6789abcd);
      v += (T16) (zero.s0123, v.s0123, v.s456789ab);
      v += (T16) (zero.lo, v.lo);
      v += run;

      T16 result = offset + (exclusive ? (T16) (run.s0, v.s012, v.s3456, v.s789abcde) : v);

      if (streams && sizeof result >= 64)
        stream (out + i, &result, sizeof result);
      else
        *(global T16 *) (out + i) = result;
      run = (T16) v.sf;
    }
  return run.s0;
}
#endif

FUNCTION Total
scan_range (TARGET_PARAMS ulong begin, ulong end, Total carry, uint exclusive, uint streams,
            local Acc *scratch, local T *tile, SOURCE_PARAMS)
{
#if OP == OP_SUM && IS_PLAIN
  for (; end - begin >= TILE; begin += TILE)
    carry = total_add (carry, sum_tile ((global T *) target0, begin, total_value (carry), exclusive,
                                        streams, SOURCE_ARGS));
#endif
  for (ulong i = begin; i < end; i++)
    {
      T before = total_value (carry);

      carry = total_add (carry, ELEMENT_AT (i));
      STORE_AT (i, exclusive ? before : total_value (carry));
    }
  return carry;
}

#else

/* A work-item scans ITEMS neighbours.  They pass through local memory, with a gap after each run,
 * so that the stores are coalesced. */
FUNCTION Total
scan_range (TARGET_PARAMS ulong begin, ulong end, Total carry, uint exclusive, uint streams,
            local Acc *scratch, local T *tile, SOURCE_PARAMS)
{
  for (; begin < end; begin += TILE)
    {
      uint valid = min (end - begin, (ulong) TILE);
      local T *mine = tile + LID * (ITEMS + 1);
      T run = identity ();
      T all;

      EACH_ITEM (k)
        {
          uint at = LID + k * GROUP;

          tile[at + at / ITEMS] = at < valid ? ELEMENT_AT (begin + at) : identity ();
        }
      SYNC ();
      EACH_ITEM (k)
        run = combine (run, mine[k]);
      run = group_scan (run, &all, scratch);
      EACH_ITEM (k)
        {
          T before = run;

          run = combine (run, mine[k]);
          mine[k] = combine (total_value (carry), exclusive ? before : run);
        }
      carry = total_add (carry, all);
      SYNC ();
      EACH_ITEM (k)
        {
          uint at = LID + k * GROUP;

          if (at < valid)
            STORE_AT (begin + at, tile[at + at / ITEMS]);
        }
    }
  return carry;
}

#endif

KERNEL
scan (TARGET_PARAMS global void *part_totals, ulong n, ulong lead, ulong chunk, uint second,
      uint recounts, uint exclusive, uint streams, SOURCE_PARAMS)
{
  local Acc scratch[SCRATCH];
  local T tile[CPU ? 1 : TILE + GROUP];
  global T *totals = part_totals;
  Part part = my_part (n, lead, chunk, second);

  /* Every work-group takes every step, some over an empty range, so no barrier is conditional. */
  bool finishes = second || recounts || part.index == 0;
  T start = group_reduce_parts (totals, second ? part.index : 0, scratch);
  T reduced = reduce_range (recounts ? 0 : part.begin, finishes ? part.begin : part.end, 0, scratch,
                            SOURCE_ARGS);
  Total scanned = scan_range (TARGET_ARGS part.begin, finishes ? part.end : part.begin,
                              total_of (recounts ? reduced : start), exclusive, streams, scratch,
                              tile, SOURCE_ARGS);

  if (LID == 0 && !second && !recounts && lead < n)
    totals[part.index] = finishes ? total_value (scanned) : reduced;
}
