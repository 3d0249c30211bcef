/* Reduces each of `outputs` sequences, which are cut into `parts` chunks.  One part goes straight
 * to the targets; more go to partials, for reduce-parts.cl.  Nothing depends on timing, so a result
 * repeats bit for bit.
 *
 * A sequence has `length` values.  If BY_COLUMN they lie `spread` apart, and so many sequences lie
 * side by side.  Otherwise they follow each other, and a sequence is `spread` such runs: one in
 * each block of `outputs` runs.
 *
 * If STRIP is defined, a work-item walks that many sequences side by side.  Otherwise a work-group
 * shares each chunk. */

FUNCTION void
store_result (TARGET_PARAMS global Acc *partials, ulong output, ulong part, ulong parts, Acc acc)
{
  Place place = place_in_sequence (output);

  if (parts == 1)
    {
      EACH_OP (STORE_RESULT)
    }
  else
    partials[output * parts + part] = acc;
}

/* A part of a sequence whose values follow each other. */
typedef struct
{
  ulong begin, end;
  ulong origin; /* what is taken from i to give the index within the sequence */
} Range;

FUNCTION Range
find_range (ulong output, ulong part, ulong outputs, ulong length, ulong runs, ulong parts,
            ulong chunk)
{
  ulong run = runs == 1 ? 0 : part / (parts / runs);
  ulong skipped = (part - run * (runs == 1 ? 0 : parts / runs)) * chunk;
  ulong start = (run * outputs + output) * length;
  Range range = { start + skipped, start + min (length, skipped + chunk), start - run * length };

  return range;
}

/* Takes every step-th unit of work, from `unit` on. */
BODY void
reduce_units (TARGET_PARAMS global Acc *partials, ulong outputs, ulong length, ulong spread,
              ulong parts, ulong chunk, ulong unit, ulong step, local Acc *scratch, SOURCE_PARAMS)
{
#if BY_COLUMN
  ulong across = (spread + STRIP - 1) / STRIP;
  ulong strips = outputs / spread * across;

  for (; unit < strips * parts; unit += step)
    {
      ulong block = unit % strips / across;
      ulong first = unit % strips % across * STRIP;
      ulong part = unit / strips;
      ulong end = min (length, (part + 1) * chunk);
      uint width = STRIP == 1 ? 1 : min ((ulong) STRIP, spread - first);
      Total totals[STRIP];

      for (uint j = 0; j < width; j++)
        totals[j] = total_of (identity ());
      for (ulong k = part * chunk; k < end; k++)
        EACH_PLACE (j, (block * length + k) * spread + first, width, 1,
                    totals[j] = total_add (totals[j], make_acc (VALUES (place), k)))
      for (uint j = 0; j < width; j++)
        store_result (TARGET_ARGS partials, block * spread + first + j, part, parts,
                      total_value (totals[j]));
    }
#elif defined STRIP
  for (; unit < outputs * parts; unit += step)
    {
      Range range =
          find_range (unit % outputs, unit / outputs, outputs, length, spread, parts, chunk);
      ulong origin = range.origin;
      Total total = total_of (identity ());

      for (ulong i = range.begin; i < range.end; i++)
        total = total_add (total, ACC_AT (i));
      store_result (TARGET_ARGS partials, unit % outputs, unit / outputs, parts,
                    total_value (total));
    }
#else
  for (; unit < outputs * parts; unit += step)
    {
      Range range = find_range (unit / parts, unit % parts, outputs, length, spread, parts, chunk);
      Acc result = reduce_range (range.begin, range.end, range.origin, scratch, SOURCE_ARGS);

      if (LID == 0)
        store_result (TARGET_ARGS partials, unit / parts, unit % parts, parts, result);
    }
#endif
}

KERNEL
reduce (TARGET_PARAMS global void *partials, ulong outputs, ulong length, ulong spread, ulong parts,
        ulong chunk, SOURCE_PARAMS)
{
#ifdef STRIP
  reduce_units (TARGET_ARGS partials, outputs, length, spread, parts, chunk, get_global_id (0),
                get_global_size (0), 0, SOURCE_ARGS);
#else
  local Acc scratch[SCRATCH];

  reduce_units (TARGET_ARGS partials, outputs, length, spread, parts, chunk, get_group_id (0),
                get_num_groups (0), scratch, SOURCE_ARGS);
#endif
}
