/* Reduces each of `outputs` sequences of `length` values, cut into `parts` chunks.  One part goes
 * straight to out; more go to partials, for reduce-parts.cl.  Nothing depends on timing, so a
 * result repeats bit for bit.
 *
 * If STRIP is defined, a work-item walks that many sequences side by side: the columns of a matrix
 * if BY_COLUMN, or else its rows.  Otherwise a work-group shares each chunk of a row. */

FUNCTION void
store_result (global OUT *out, global Acc *partials, ulong output, ulong part, ulong parts,
              Acc result)
{
  if (parts == 1)
    out[output] = (OUT) RESULT_OF (result);
  else
    partials[output * parts + part] = result;
}

/* Takes every step-th unit of work, from `unit` on. */
BODY void
reduce_units (global OUT *out, global Acc *partials, ulong outputs, ulong length, ulong parts,
              ulong chunk, ulong unit, ulong step, local Acc *scratch, SOURCE_PARAMS)
{
#ifdef STRIP
  ulong strips = (outputs + STRIP - 1) / STRIP;

  for (; unit < strips * parts; unit += step)
    {
      ulong first = unit % strips * STRIP;
      ulong part = unit / strips;
      ulong end = min (length, (part + 1) * chunk);
      uint width = STRIP == 1 ? 1 : min ((ulong) STRIP, outputs - first);
      Total totals[STRIP];

      for (uint j = 0; j < width; j++)
        totals[j] = total_of (identity ());
      for (ulong k = part * chunk; k < end; k++)
        for (uint j = 0; j < width; j++)
          {
            ulong i = BY_COLUMN ? k * outputs + first + j : (first + j) * length + k;

            totals[j] = total_add (totals[j], make_acc (VALUE (i), k));
          }
      for (uint j = 0; j < width; j++)
        store_result (out, partials, first + j, part, parts, total_value (totals[j]));
    }
#else
  for (; unit < outputs * parts; unit += step)
    {
      ulong output = unit / parts;
      ulong part = unit % parts;
      ulong origin = output * length;
      Acc result = reduce_range (origin + part * chunk, origin + min (length, (part + 1) * chunk),
                                 origin, scratch, SOURCE_ARGS);

      if (LID == 0)
        store_result (out, partials, output, part, parts, result);
    }
#endif
}

KERNEL
reduce (global OUT *out, global void *partials, ulong outputs, ulong length, ulong parts,
        ulong chunk, SOURCE_PARAMS)
{
#ifdef STRIP
  reduce_units (out, partials, outputs, length, parts, chunk, get_global_id (0),
                get_global_size (0), 0, SOURCE_ARGS);
#else
  local Acc scratch[SCRATCH];

  reduce_units (out, partials, outputs, length, parts, chunk, get_group_id (0), get_num_groups (0),
                scratch, SOURCE_ARGS);
#endif
}
