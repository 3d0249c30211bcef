/* Moves elements of WORDS words of the type WORD.  KIND says from where to where.  A negative index
 * converts to a huge one, so one comparison with the limit rules out both kinds of bad index. */

#define GATHER 0
#define SCATTER 1
#define TRANSPOSE 2 /* a matrix with `limit` rows; there are no indices */

/* On a GPU, neighbouring work-items take an element's neighbouring words. */
#define WORDS_EACH (CPU ? WORDS : 1)
#define SHARES (WORDS / WORDS_EACH)

/* n counts shares of elements. */
KERNEL
permute (global const void *source, global const INDEX *indices, global void *target, ulong n,
         ulong chunk, ulong limit)
{
  global const WORD *restrict in = source;
  global WORD *restrict out = target;
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

#pragma unroll 4
  for (ulong share = begin + LID; share < end; share += GROUP)
    {
      ulong i = share / SHARES;
      ulong index =
          KIND == TRANSPOSE ? i % limit * (n / SHARES / limit) + i / limit : (ulong) indices[i];

      for (uint k = 0, word = share % SHARES; k < WORDS_EACH; k++, word++)
        if (KIND != SCATTER)
          out[i * WORDS + word] =
              KIND == TRANSPOSE || index < limit ? in[index * WORDS + word] : (WORD) 0;
        else if (index < limit)
          out[index * WORDS + word] = in[i * WORDS + word];
    }
}
