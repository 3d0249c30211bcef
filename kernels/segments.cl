/* Reducing segments, in one pass over the elements.
 *
 * The work is a sequence of steps: each segment's elements, and then one step for its end.  Every
 * work-group takes as many steps, so neither long nor empty segments upset the balance (Merrill and
 * Garland, 2016).  A work-group's first segment may have begun in another's part, so a second
 * launch finishes those.
 *
 * If the segments are long on average, the host defines END_STEPS as more than 1.  An end then
 * counts as so many steps, and a work-group reduces each segment by itself, with a far smaller
 * kernel.
 *
 * A GPU gets offsets from offsets.cl.  A CPU saves that pass: it reads the caller's, and if they
 * turn out to decrease, the second launch does everything again in one part. */

#define OFFSET_PARAMS global const OFFSET *offsets, ulong segments, ulong n
#define OFFSET_ARGS offsets, segments, n

/* What a work-group leaves in place of its first segment's index. */
#define ENDS_NONE ULONG_MAX
#define DECREASES (ULONG_MAX - 1)

FUNCTION ulong
offset_at (ulong k, OFFSET_PARAMS)
{
  return offsets[k] > 0 ? min ((ulong) offsets[k], n) : 0;
}

#define OFFSET_AT(k) offset_at (k, OFFSET_ARGS)

/* Whether a segment's elements all come before a step, which counts from the first offset on. */
#define ENDS_BEFORE(segment, step) (OFFSET_AT ((segment) + 1) + (segment) *END_STEPS < (step))

FUNCTION ulong
count_steps (OFFSET_PARAMS)
{
  return max (OFFSET_AT (segments), OFFSET_AT (0)) - OFFSET_AT (0) + segments * END_STEPS;
}

FUNCTION ulong
steps_in_part (uint parts, OFFSET_PARAMS)
{
  ulong steps = (count_steps (OFFSET_ARGS) + parts - 1) / parts;

  /* Then a GPU's loads are more often aligned. */
  return END_STEPS > 1 ? (steps + GROUP - 1) / GROUP * GROUP : steps;
}

/* Where a part begins: x is the segment, and y the element. */
FUNCTION ulong2
find_part (uint part, uint parts, OFFSET_PARAMS)
{
  ulong goal = OFFSET_AT (0) + part * steps_in_part (parts, OFFSET_ARGS);
  ulong low = part == parts ? segments : 0, high = part == 0 ? 0 : segments;

#if END_STEPS > 1
  /* The search is a long chain of loads, and segments of about equal length need little of it. */
  if (low < high)
    {
      ulong guess = (float) (goal - OFFSET_AT (0)) * segments / count_steps (OFFSET_ARGS);
      ulong below = sub_sat (min (guess, segments), 2ul), above = min (guess + 1, segments - 1);

      low = ENDS_BEFORE (below, goal) ? below + 1 : low;
      high = ENDS_BEFORE (above, goal) ? high : above;
    }
#endif
  while (low < high)
    {
      ulong middle = low + (high - low) / 2;

      if (ENDS_BEFORE (middle, goal))
        low = middle + 1;
      else
        high = middle;
    }
  if (part == 0)
    return (ulong2) (0, goal);

  /* A part that begins among the steps of an end begins after it. */
  goal = part == parts ? n : sub_sat (goal, low * END_STEPS);
  return (ulong2) (low,
                   min (END_STEPS > 1 ? max (goal, OFFSET_AT (low)) : goal, OFFSET_AT (segments)));
}

FUNCTION void
end_segment (TARGET_PARAMS ulong segment, ulong start, Acc acc)
{
  Place place = place_in_sequence (segment);

#if FINDS_INDEX
  acc.index -= acc.index != ULONG_MAX ? start : 0;
#endif
  STORE_RESULT (0)
}

#if CPU

/* Reduces whole segments, the first of which starts at `begin`.  Returns whether their offsets
 * decrease. */
BODY bool
reduce_whole_segments (TARGET_PARAMS ulong segment, ulong stop, ulong begin, OFFSET_PARAMS,
                       SOURCE_PARAMS)
{
  bool decreases = false;

  FOR_MINOR (; segment < stop; segment++)
    {
      ulong end = (ulong) offsets[segment + 1];
      Acc acc;

      /* One test for all that can be wrong with an offset. */
      if (end - begin > n - begin)
        {
          decreases |= OFFSET_AT (segment + 1) < begin;
          end = max (OFFSET_AT (segment + 1), begin);
        }
      fold (&acc, begin, end, SOURCE_ARGS);
      end_segment (TARGET_ARGS segment, begin, acc);
      begin = end;
    }
  return decreases;
}

#endif

/* Each work-group leaves its first segment in `firsts`, and in `ends` what it has of that segment
 * and of the one that is still open.  With one work-group, both are null. */
KERNEL
reduce_segments (TARGET_PARAMS global ulong *firsts, global void *ends, OFFSET_PARAMS,
                 SOURCE_PARAMS)
{
  uint part = get_group_id (0), parts = get_num_groups (0);
  ulong2 from = find_part (part, parts, OFFSET_ARGS), to = find_part (part + 1, parts, OFFSET_ARGS);
  ulong first = parts > 1 && from.x < to.x ? from.x : ENDS_NONE;
  global Acc *leading = (global Acc *) ends + part, *trailing = leading + parts;

#if CPU
  ulong segment = from.x, begin = from.y;
  bool decreases = false;
  Acc acc;

  if (first != ENDS_NONE)
    {
      ulong end = OFFSET_AT (++segment);

      decreases = end < OFFSET_AT (first);
      fold_long_range (&acc, min (begin, end), end, SOURCE_ARGS);
      *leading = acc;
      begin = end;
    }
  decreases |= reduce_whole_segments (TARGET_ARGS segment, to.x, begin, OFFSET_ARGS, SOURCE_ARGS);
  if (parts > 1)
    {
      fold_long_range (&acc, min (max (from.y, OFFSET_AT (to.x)), to.y), to.y, SOURCE_ARGS);
      *trailing = acc;
      firsts[part] = decreases ? DECREASES : first;
    }
#elif END_STEPS > 1
  local Acc scratch[SCRATCH];

  for (ulong segment = from.x; segment <= to.x; segment++)
    {
      ulong start = offsets[segment];
      Acc acc = reduce_range (max (start, from.y), segment < to.x ? offsets[segment + 1] : to.y, 0,
                              scratch, SOURCE_ARGS);

      if (LID == 0 && segment == first)
        *leading = acc;
      else if (LID == 0 && segment < to.x)
        end_segment (TARGET_ARGS segment, start, acc);
      else if (LID == 0 && parts > 1)
        {
          *trailing = acc;
          firsts[part] = first;
        }
    }
#else
  local Acc scratch[SCRATCH], tile[TILE_SLOTS], tails[SPAN_SLOTS];
  local uint counts[SPAN_SLOTS];
  local ulong next_segment;
  local Flags flags;
  Total carry = total_of (identity ());

  for (ulong segment = from.x, begin = from.y; segment < to.x || begin < to.y;)
    {
      ulong stop = min ((ulong) offsets[min (segment + 1, segments)], to.y);
      uint valid, found;
      Acc entering;

      /* A long stretch of one segment needs no scan. */
      if (stop - begin >= TILE)
        {
          carry = total_add (carry, reduce_range (begin, stop, 0, scratch, SOURCE_ARGS));
          begin = stop;
        }
      entering = total_value (carry);
      valid = min (to.y - begin, (ulong) TILE);
      load_tile (tile, begin, valid, SOURCE_ARGS);
      EACH_ITEM (k)
        flags.each[LID + k * GROUP] = 0;
      if (LID == 0)
        next_segment = segment;
      SYNC ();

#define ENDS_IN_TILE(k) ((k) < to.x && offsets[(k) + 1] - begin < TILE)
      for (ulong k = segment + LID; ENDS_IN_TILE (k); k += GROUP)
        {
          if (k == segment || offsets[k] < offsets[k + 1])
            flags.each[offsets[k + 1] - begin] = 1;
          if (!ENDS_IN_TILE (k + 1))
            next_segment = k + 1;
        }
      SYNC ();
      scan_tile (tile, my_flags (&flags), &carry, &found, counts, tails);
      for (ulong k = segment + LID; k < next_segment; k += GROUP)
        {
          uint at = offsets[k + 1] - begin;
          Acc acc = offsets[k] == offsets[k + 1] ? identity ()
                    : at > 0                     ? tile[SLOT (at - 1)]
                                                 : entering;

          if (k == first)
            *leading = acc;
          else
            end_segment (TARGET_ARGS k, offsets[k], acc);
        }
      segment = next_segment;
      begin += valid;
      SYNC ();
    }
  if (LID == 0 && parts > 1)
    {
      *trailing = total_value (carry);
      firsts[part] = first;
    }
#endif
}

/* It has as many work-groups as the first launch. */
KERNEL
finish_segments (TARGET_PARAMS global const ulong *firsts, global const void *ends, OFFSET_PARAMS,
                 SOURCE_PARAMS)
{
  local Acc scratch[SCRATCH];
  uint part = get_group_id (0), parts = get_num_groups (0), from = part;
  global const Acc *leading = ends, *trailing = leading + parts;
  ulong segment = firsts[part];
  Acc acc;

#if CPU
  FOR_MINOR (uint k = 0; k < parts; k++)
    if (firsts[k] == DECREASES)
      {
        if (part == 0)
          reduce_whole_segments (TARGET_ARGS 0, segments, OFFSET_AT (0), OFFSET_ARGS, SOURCE_ARGS);
        return;
      }
#endif
  if (segment != ENDS_NONE)
    from = (OFFSET_AT (segment) - OFFSET_AT (0) + segment * END_STEPS)
           / steps_in_part (parts, OFFSET_ARGS);
  acc = group_reduce_parts (trailing + from, part - from, scratch);
  if (LID == 0 && segment != ENDS_NONE)
    end_segment (TARGET_ARGS segment, OFFSET_AT (segment), combine (acc, leading[part]));
}
