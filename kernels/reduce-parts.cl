/* The second launch of a reduction whose sequences were cut into parts; see reduce.cl. */

/* Takes every step-th sequence, from `output` on. */
BODY void
combine_parts (TARGET_PARAMS global const Acc *partials, ulong outputs, uint parts, ulong output,
               ulong step, local Acc *scratch)
{
  FOR_MINOR (; output < outputs; output += step)
    {
      Place place = place_in_sequence (output);
      Acc acc = group_reduce_parts (partials + output * parts, parts, scratch);

      if (LID == 0)
        {
          EACH_OP (STORE_RESULT)
        }
    }
}

KERNEL
reduce_parts (TARGET_PARAMS global const void *partials, ulong outputs, uint parts)
{
  local Acc scratch[SCRATCH];

  combine_parts (TARGET_ARGS partials, outputs, parts, get_group_id (0), get_num_groups (0),
                 scratch);
}
