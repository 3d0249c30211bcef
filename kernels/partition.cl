/* Moves the flagged elements of operand 0 to the start of the output, in order, and if KEEPS_REST
 * the others behind them.  Each work-group has a chunk.  The operator is a sum of uints. */

KERNEL
count_flags (global Tally *parts, ulong n, ulong chunk, SOURCE_PARAMS)
{
  local Tally tallies[GROUP];
  ulong begin = get_group_id (0) * chunk;
  Tally tally = tally_range (begin, min (n, begin + chunk), tallies, SOURCE_ARGS);

  if (LID == 0)
    parts[get_group_id (0)] = tally;
}

#define MOVE(from, to) \
  if ((to) < capacity) \
  ((global IN *) out)[to] = OPERAND_0 (PLACE (from))

/* Without KEEPS_REST, a launch of one work-group needs no parts. */
KERNEL
partition (global void *out, global COUNT *count, global const Tally *parts, ulong n, ulong chunk,
           ulong capacity, SOURCE_PARAMS)
{
  local Tally tallies[GROUP];
  local Flags flags;
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk);
  ulong front = tally_parts (parts, get_group_id (0), tallies).x;
  ulong all = KEEPS_REST ? tally_parts (parts, get_num_groups (0), tallies).x : 0;

#if !CPU
  local Acc scratch[SCRATCH];
  local ushort order[TILE];
#endif

  for (; begin < end; begin += TILE)
    {
      uint valid = min (end - begin, (ulong) TILE);
      Mask mask = find_flags (begin, valid, &flags, SOURCE_ARGS);
      ulong back = all + begin - front;

#if CPU
      FOR_MINOR (Mask rest = mask; rest != 0; rest &= rest - 1)
        {
          MOVE (begin + LOWEST_BIT (rest), front);
          front++;
        }
      FOR_MINOR (Mask rest = KEEPS_REST ? ~mask & ~(Mask) 0 >> (8 * sizeof (Mask) - valid) : 0;
                 rest != 0; rest &= rest - 1)
        {
          MOVE (begin + LOWEST_BIT (rest), back);
          back++;
        }
#else
      /* Only the places are put in order, so elements of any size are stored side by side. */
      uint found, before = group_scan (popcount (mask), &found, scratch);

      EACH_ITEM (k)
        if (mask >> k & 1)
          order[before++] = LID * ITEMS + k;
        else if (KEEPS_REST)
          order[found + LID * ITEMS + k - before] = LID * ITEMS + k;
      SYNC ();
#pragma unroll 4
      for (uint k = LID; k < (KEEPS_REST ? valid : found); k += GROUP)
        MOVE (begin + order[k], k < found ? front + k : back + k - found);
      front += found;
#endif
    }
  if (LID == 0 && get_group_id (0) == get_num_groups (0) - 1)
    *count = front;
}
