/* Least-significant-digit radix sort for CPUs.  Each work-group has one chunk.  A pass is two
 * steps, counting and moving, and one last step copies the result to the caller's arrays.  A launch
 * takes one step, unless there is one work-group, which takes them all.
 *
 * The first step also finds the bits in which the keys differ.  A digit with none is skipped. */

/* Each work-group's row of the table holds its counts, and then those bits. */
#define ROW (RADIX + 8)

/* Below this many bytes the target stays in the cache, and buffering the writes would only cost
 * time. */
#define CACHED_BYTES (256 * 1024)

FUNCTION void
count_digits (global const KEY *keys, ulong n, uint shift, KEY flip, global ulong *counts)
{
  /* Four tables, so that a run of equal digits does not wait on one counter. */
  uint tables[4][RADIX + 8] = { { 0 } };
  ulong i = 0;

  for (; i + 64 <= n; i += 64)
    {
      uchar digits[64];

      for (uint k = 0; k < 64; k++)
        digits[k] = DIGIT (keys[i + k]);
#pragma unroll 1
      for (volatile uchar *next = digits; next < digits + 64; next += 16)
#pragma unroll
        for (uint k = 0; k < 16; k++)
          tables[k % 4][next[k]]++;
    }
  FOR_MINOR (; i < n; i++)
    tables[0][DIGIT (keys[i])]++;
  FOR_MINOR (uint d = 0; d < RADIX; d++)
    counts[d] = tables[0][d] + tables[1][d] + tables[2][d] + tables[3][d];
}

/* Writing to 256 places at once thrashes the cache and the TLB, so each digit gathers ITEMS
 * elements in a buffer of its own.  An element's slot in the buffer is its final place, modulo
 * ITEMS.
 */
typedef struct
{
  KEY keys[RADIX * ITEMS];
  PAYLOAD values[PAIRS ? RADIX * ITEMS : 1];
  uint slots[RADIX];   /* the next free one */
  ulong places[RADIX]; /* where the buffer's first element goes */
  global KEY *new_keys;
  global PAYLOAD *new_values;
} __attribute__ ((aligned (64))) WriteBuffers;

/* Not inlined, so that the loop that calls it keeps its variables in registers. */
static __attribute__ ((noinline)) void
flush (WriteBuffers *buffers, uint d, uint filled)
{
  ulong first = buffers->places[d];
  ulong base = first / ITEMS * ITEMS;

  if (first == base && filled == ITEMS)
    {
      stream (buffers->new_keys + base, buffers->keys + d * ITEMS, ITEMS * sizeof (KEY));
      if (PAIRS)
        stream (buffers->new_values + base, buffers->values + d * ITEMS, ITEMS * sizeof (PAYLOAD));
    }
  else
    for (uint k = first - base; k < filled; k++)
      {
        buffers->new_keys[base + k] = buffers->keys[d * ITEMS + k];
        if (PAIRS)
          buffers->new_values[base + k] = buffers->values[d * ITEMS + k];
      }
  buffers->places[d] = base + ITEMS;
  buffers->slots[d] = d * ITEMS;
}

FUNCTION void
move_buffered (global const KEY *keys, global const PAYLOAD *values, ulong n, uint shift, KEY flip,
               const ulong *starts, global KEY *new_keys, global PAYLOAD *new_values)
{
  WriteBuffers buffers;

  buffers.new_keys = new_keys;
  buffers.new_values = new_values;
  FOR_MINOR (uint d = 0; d < RADIX; d++)
    {
      buffers.slots[d] = d * ITEMS + starts[d] % ITEMS;
      buffers.places[d] = starts[d];
    }
#pragma unroll 4
  for (ulong i = 0; i < n; i++)
    {
      KEY key = keys[i];
      PAYLOAD value = PAIRS ? values[i] : 0;
      ulong d = DIGIT (key);
      ulong slot = buffers.slots[d]++;

      buffers.keys[slot] = key;
      if (PAIRS)
        buffers.values[slot] = value;
      if ((slot + 1) % ITEMS == 0)
        flush (&buffers, d, ITEMS);
    }
  FOR_MINOR (uint d = 0; d < RADIX; d++)
    flush (&buffers, d, buffers.slots[d] - d * ITEMS);
}

FUNCTION void
find_starts (global const ulong *table, uint my_group, uint groups, ulong *starts)
{
  ulong sum = 0;

  FOR_MINOR (uint d = 0; d < RADIX; d++)
    FOR_MINOR (uint group = 0; group < groups; group++)
      {
        if (group == my_group)
          starts[d] = sum;
        sum += table[group * ROW + d];
      }
}

BODY void
take_steps (global void *caller_keys, global void *caller_values, global void *temporary_keys,
            global void *temporary_values, global ulong *table, ulong n, ulong chunk, KEY flip,
            uint first_step, uint last_step, uint my_group, uint groups)
{
  ulong begin = my_group * chunk;
  ulong length = min (n - begin, chunk);
  global ulong *row = table + my_group * ROW;

  FOR_MINOR (uint step = first_step; step <= last_step; step++)
    {
      uint shift = step / 2 * DIGIT_BITS;
      ulong differing = step == 0 ? ULONG_MAX : 0;
      bool in_temporary = false;

      FOR_MINOR (uint group = 0; step > 0 && group < groups; group++)
        differing |= table[group * ROW + RADIX];
      FOR_MINOR (uint done = 0; done < shift; done += DIGIT_BITS)
        in_temporary ^= (differing >> done) % RADIX != 0;

      global const KEY *keys =
          (global const KEY *) (in_temporary ? temporary_keys : caller_keys) + begin;
      global const PAYLOAD *values =
          (global const PAYLOAD *) (in_temporary ? temporary_values : caller_values)
          + (PAIRS ? begin : 0);
      global KEY *new_keys = in_temporary ? caller_keys : temporary_keys;
      global PAYLOAD *new_values = in_temporary ? caller_values : temporary_values;
      ulong starts[RADIX];

      if (step == 2 * PASSES)
        for (ulong i = 0; in_temporary && i < length; i++)
          {
            new_keys[begin + i] = keys[i];
            if (PAIRS)
              new_values[begin + i] = values[i];
          }
      else if ((differing >> shift) % RADIX == 0)
        continue;
      else if (step % 2 == 0)
        {
          count_digits (keys, length, shift, flip, row);
          if (step == 0)
            {
              KEY first_rank = rank_of (*(global const KEY *) caller_keys, flip);
              KEY bits = 0;

              /* Most keys show at once that every digit differs. */
              for (ulong i = 0; i < length;)
                {
                  bool every = true;

                  for (ulong stop = min (length, i + 1024); i < stop; i++)
                    bits |= rank_of (keys[i], flip) ^ first_rank;
                  for (uint pass = 0; pass < PASSES; pass++)
                    every &= (bits >> pass * DIGIT_BITS) % RADIX != 0;
                  if (every)
                    break;
                }
              row[RADIX] = bits;
            }
        }
      else
        {
          find_starts (table, my_group, groups, starts);
          if (n * sizeof (KEY) > CACHED_BYTES)
            move_buffered (keys, values, length, shift, flip, starts, new_keys, new_values);
          else
            for (ulong i = 0; i < length; i++)
              {
                ulong at = starts[DIGIT (keys[i])]++;

                new_keys[at] = keys[i];
                if (PAIRS)
                  new_values[at] = values[i];
              }
        }
    }
}

KERNEL
sort (global void *caller_keys, global void *caller_values, global void *temporary_keys,
      global void *temporary_values, global ulong *table, ulong n, ulong chunk, KEY flip,
      uint first_step, uint last_step)
{
  take_steps (caller_keys, caller_values, temporary_keys, temporary_values, table, n, chunk, flip,
              first_step, last_step, get_group_id (0), get_num_groups (0));
}
