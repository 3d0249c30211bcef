/* A quickselect over sorted runs.  Its comparison must agree with kernels/radix.cl. */
#include "primitives/run-merge.h"

#include "launch/number.h"

/* A number that is ordered as the keys are.  Both zeros have one rank, and every NaN has the last.
 */
static guint64
rank_of (const guchar *address, ClwrapType type, ClwrapOrder order)
{
  gsize size = CLWRAP_TYPE_SIZE (type);
  guint64 sign = G_GUINT64_CONSTANT (1) << (8 * size - 1), bits, magnitude;
  guint64 infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : G_GUINT64_CONSTANT (0x7ff) << 52;
  ClwrapNumber number;

  memcpy (&number, address, size);
  bits = size == 1 ? number.u8 : size == 2 ? number.u16 : size == 4 ? number.u32 : number.u64;
  magnitude = bits & ~sign;
  if (clwrap_type_is_float (type) && magnitude > infinity)
    return G_MAXUINT64;
  if (clwrap_type_is_float (type))
    bits = bits & sign ? sign - magnitude : sign + magnitude;
  else if (clwrap_type_is_signed (type))
    bits ^= sign;
  return order == CLWRAP_DESCENDING ? bits ^ (sign | (sign - 1)) : bits;
}

/* Of two elements with equal keys, the earlier index has the earlier run. */
static gboolean
comes_before (const ClwrapSortedRuns *runs, gsize a, gsize b)
{
  for (gsize k = 0; k < runs->numbers->count; k++)
    {
      const guchar *numbers = runs->keys + runs->numbers->each[k].offset;
      guint64 first =
          rank_of (numbers + a * runs->key_stride, runs->numbers->each[k].type, runs->order);
      guint64 second =
          rank_of (numbers + b * runs->key_stride, runs->numbers->each[k].type, runs->order);

      if (first != second)
        return first < second;
    }
  return a < b;
}

/* The first index from low up to high whose element does not come before the pivot. */
static gsize
search (const ClwrapSortedRuns *runs, gsize low, gsize high, gsize pivot)
{
  while (low < high)
    {
      gsize middle = low + (high - low) / 2;

      if (comes_before (runs, middle, pivot))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Each run's split is known to lie from to[r] to high[r].  The pivot is one of the elements in
 * between, at random, so that no input is slow.  The result does not depend on it. */
void
clwrap_sorted_runs_split (const ClwrapSortedRuns *runs, const gsize *from, gsize count, gsize *to)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree gsize *high = g_new0 (gsize, runs->n_runs);
  g_autofree gsize *found = g_new0 (gsize, runs->n_runs);

  for (gsize r = 0; r < runs->n_runs; r++)
    {
      to[r] = from[r];
      high[r] = MIN (from[r] + count, MIN ((r + 1) * runs->run_length, runs->length));
    }
  for (;;)
    {
      gsize undecided = 0, n_before = 0, own = 0, pivot;

      for (gsize r = 0; r < runs->n_runs; r++)
        undecided += high[r] - to[r];
      if (undecided == 0)
        return;
      pivot = (gsize) (g_rand_double (rand) * (double) (undecided - 1));
      for (; own + 1 < runs->n_runs && pivot >= high[own] - to[own]; own++)
        pivot -= high[own] - to[own];
      pivot += to[own];

      for (gsize r = 0; r < runs->n_runs; r++)
        n_before += (found[r] = search (runs, to[r], high[r], pivot)) - from[r];
      found[own] += n_before < count;
      memcpy (n_before < count ? to : high, found, runs->n_runs * sizeof *found);
    }
}
