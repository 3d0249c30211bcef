/* Collects the k first keys of the sort's order, by radix selection.  A key is one number, and
 * there are fewer than 2^32.  Each work-group has a chunk.
 *
 * Each pass counts one more digit of the keys that agree with the k-th on the digits so far.  When
 * that key is known, one more pass counts each chunk's keys before it and equal to it.  The
 * operator is a sum of ulongs, whose halves hold those two counts. */

#define RADIX (1u << DIGIT_BITS)
#define KEY_BITS (8 * KEY_SIZE)
#define PASSES ((KEY_BITS + DIGIT_BITS - 1) / DIGIT_BITS)
#define SHIFT(pass) sub_sat ((uint) KEY_BITS, ((pass) + 1) * DIGIT_BITS)
#define DIGITS_EACH ((RADIX + GROUP - 1) / GROUP)

#define RANK_AT(i) rank_of_bits (((global const RANK *) keys)[i], descends)

/* What is known of the k-th key. */
typedef struct
{
  ulong rank, known_bits;
  ulong wanted; /* how many of the keys that agree with it on those bits are among the k */
} Threshold;

FUNCTION Threshold
find_threshold (global const uint *counts, uint passes, ulong k, local Acc *scratch)
{
  Threshold threshold = { 0, 0, k };

  for (uint pass = 0; pass < passes; pass++, counts += RADIX)
    {
      uint first = LID * DIGITS_EACH, end = min (first + DIGITS_EACH, RADIX);
      ulong mine = 0, all, before, found = 0;

      FOR_MINOR (uint digit = first; digit < end; digit++)
        mine += counts[digit];
      before = group_scan (mine, &all, scratch);
      FOR_MINOR (uint digit = first; digit < end; before += counts[digit++])
        if (before < threshold.wanted && threshold.wanted <= before + counts[digit])
          found = before << 32 | digit;
      found = group_reduce (found, scratch);
      threshold.rank |= (found & UINT_MAX) << SHIFT (pass);
      threshold.known_bits |= (ulong) (RADIX - 1) << SHIFT (pass);
      threshold.wanted -= found >> 32;
    }
  return threshold;
}

/* 1 in the low half for a key before the threshold, and in the high half for an equal one. */
#define KIND_OF(its_rank)                       \
  ((ulong) ((its_rank) < (RANK) threshold.rank) \
   | (ulong) ((its_rank) == (RANK) threshold.rank) << 32)

/* After the last pass, only an equal key does. */
#define AGREES(its_rank) ((RANK) ((its_rank) &known_bits) == rank)

#if GROUP == 1
#define COUNT_DIGIT(digit) own[digit]++
#else
#define COUNT_DIGIT(digit) atomic_inc (own + (digit))
#endif

/* `counts` starts as zeros, and has RADIX for each pass. */
KERNEL
count_digits (global const void *keys, global uint *counts, global ulong *parts, ulong n,
              ulong chunk, ulong k, uint descends, uint pass)
{
  local Acc scratch[SCRATCH];
  local uint own[RADIX];
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk), kinds = 0;
  Threshold threshold = find_threshold (counts, pass, k, scratch);
  RANK rank = threshold.rank, known_bits = threshold.known_bits;
  uint shift = SHIFT (pass);

  for (uint digit = LID; digit < RADIX; digit += GROUP)
    own[digit] = 0;
  SYNC ();
  for (; end - begin >= TILE; begin += TILE)
    {
      RANK ranks[ITEMS];
      uint before = 0, agreeing = 0;

      EACH_ITEM (j)
        {
          ranks[j] = RANK_AT (begin + LID + j * GROUP);
          before += ranks[j] < rank;
          agreeing += AGREES (ranks[j]);
        }
      kinds += (ulong) agreeing << 32 | before;
      if (agreeing > 0 && pass < PASSES)
        EACH_ITEM (j)
          if (AGREES (ranks[j]))
            COUNT_DIGIT (ranks[j] >> shift & (RADIX - 1));
    }
  FOR_MINOR (ulong i = begin + LID; i < end; i += GROUP)
    {
      kinds += KIND_OF (RANK_AT (i));
      if (AGREES (RANK_AT (i)) && pass < PASSES)
        COUNT_DIGIT (RANK_AT (i) >> shift & (RADIX - 1));
    }
  SYNC ();
  FOR_MINOR (uint digit = LID; digit < RADIX; digit += GROUP)
    if (own[digit] > 0)
      atomic_add (counts + pass * RADIX + digit, own[digit]);
  kinds = group_reduce (kinds, scratch);
  if (LID == 0 && pass == PASSES)
    parts[get_group_id (0)] = kinds;
}

/* Stores the keys before the threshold and then the equal ones, each kind in the input's order. */
KERNEL
collect_first (global const void *keys, global const uint *counts, global const ulong *parts,
               global void *out, global INDEX *indices, ulong n, ulong chunk, ulong k,
               uint descends)
{
  local Acc scratch[SCRATCH];
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk);
  Threshold threshold = find_threshold (counts, PASSES, k, scratch);
  ulong seen = group_reduce_parts (parts, get_group_id (0), scratch);
  ulong through = seen + parts[get_group_id (0)];

  /* It stops after the chunk's last key that is wanted.  Most chunks have none. */
  for (; begin < end
         && ((uint) seen < (uint) through || seen >> 32 < min (through >> 32, threshold.wanted));
       begin += TILE)
    {
      ulong first = begin + LID * ITEMS, mine = 0, all, before;

      EACH_ITEM (j)
        mine += first + j < end ? KIND_OF (RANK_AT (first + j)) : 0;
      before = seen + group_scan (mine, &all, scratch);
      seen += all;
      FOR_MINOR (ulong i = first; mine != 0; i++)
        {
          ulong kind = KIND_OF (RANK_AT (i));
          ulong to = kind == 1 ? (uint) before : k - threshold.wanted + (before >> 32);

          if (kind != 0 && to < k)
            {
              ((global RANK *) out)[to] = ((global const RANK *) keys)[i];
              if (WITH_INDICES)
                indices[to] = i;
            }
          before += kind;
          mine -= kind;
        }
    }
}
