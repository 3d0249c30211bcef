/* Gather, or scatter if SCATTER.  ELEMENT is any type of the elements' size.  A negative index
 * converts to a huge one, so one comparison with the limit rules out both kinds of bad index. */

KERNEL
permute (global const void *source, global const INDEX *indices, global void *target, ulong n,
         ulong chunk, ulong limit)
{
  global const ELEMENT *restrict in = source;
  global ELEMENT *restrict out = target;
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

#pragma unroll 4
  for (ulong i = begin + LID; i < end; i += GROUP)
    {
      ulong index = (ulong) indices[i];

      if (!SCATTER)
        out[i] = index < limit ? in[index] : (ELEMENT) 0;
      else if (index < limit)
        out[index] = in[i];
    }
}
