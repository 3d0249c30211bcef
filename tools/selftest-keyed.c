/* The checks of the primitives for keys and segments, of random numbers, and of work in pieces. */
#include <stdlib.h>

#include "selftest.h"

/* The length of a run of keys, and of a segment. */
#define RUN 7

static gsize
count_runs (const Selftest *test)
{
  return (test->n + RUN - 1) / RUN;
}

/* Element i is i * times / over. */
static ClwrapArray *
new_ramp (Selftest *test, gsize length, gsize times, gsize over, GError **error)
{
  g_autofree int *values = g_new (int, length);

  for (gsize i = 0; i < length; i++)
    values[i] = (int) (i * times / over);
  return selftest_keep (test,
                        clwrap_array_new_copy (test->context, CLWRAP_INT, length, values, error));
}

static void
add_up_runs (Selftest *test)
{
  for (gsize i = 0; i < test->n; i++)
    test->expected[i / RUN] += test->values[i];
}

static gboolean
check_reduce_by_key (Selftest *test, GError **error)
{
  ClwrapArray *keys, *sums, *count;

  add_up_runs (test);
  return (keys = new_ramp (test, test->n, 1, RUN, error))
         && (sums = selftest_new_array (test, test->n, error))
         && (count = selftest_new_array (test, 1, error))
         && clwrap_reduce_by_key (test->context, keys, test->input, NULL, sums, count,
                                  CLWRAP_OP_SUM, error)
         && selftest_expect (test, sums, test->expected, error)
         && selftest_expect (test, count, &(int){ (int) count_runs (test) }, error);
}

static gboolean
check_scan_by_key (Selftest *test, GError **error)
{
  ClwrapArray *keys;

  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = test->values[i] + (i % RUN > 0 ? test->expected[i - 1] : 0);
  return (keys = new_ramp (test, test->n, 1, RUN, error))
         && clwrap_scan_by_key (test->context, keys, test->input, test->input, CLWRAP_OP_SUM,
                                CLWRAP_SCAN_INCLUSIVE, error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_unique (Selftest *test, GError **error)
{
  ClwrapArray *keys, *out, *count;

  for (gsize i = 0; i < count_runs (test); i++)
    test->expected[i] = (int) i;
  return (keys = new_ramp (test, test->n, 1, RUN, error))
         && (out = selftest_new_array (test, test->n, error))
         && (count = selftest_new_array (test, 1, error))
         && clwrap_unique (test->context, keys, out, count, error)
         && selftest_expect (test, out, test->expected, error);
}

static gboolean
check_reduce_segments (Selftest *test, GError **error)
{
  ClwrapArray *offsets, *sums;

  add_up_runs (test);
  return (offsets = new_ramp (test, count_runs (test) + 1, RUN, 1, error))
         && (sums = selftest_new_array (test, count_runs (test), error))
         && clwrap_reduce_segments (test->context, test->input, offsets, sums, CLWRAP_OP_SUM, error)
         && selftest_expect (test, sums, test->expected, error);
}

static int
greatest_first (gconstpointer a, gconstpointer b)
{
  return *(const int *) b - *(const int *) a;
}

static void
sort_segments_on_host (Selftest *test, gsize length)
{
  memcpy (test->expected, test->values, test->n * sizeof (int));
  for (gsize i = 0; i < test->n; i += length)
    qsort (test->expected + i, MIN (length, test->n - i), sizeof (int), greatest_first);
}

static gboolean
check_sort_segments (Selftest *test, GError **error)
{
  ClwrapArray *offsets;

  sort_segments_on_host (test, RUN);
  return (offsets = new_ramp (test, count_runs (test) + 1, RUN, 1, error))
         && clwrap_sort_segments (test->context, test->input, NULL, offsets, CLWRAP_DESCENDING,
                                  error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_sort_by (Selftest *test, GError **error)
{
  sort_segments_on_host (test, test->n);
  return clwrap_sort_by (test->context, test->input, NULL, "a > b", error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_top_k (Selftest *test, GError **error)
{
  ClwrapArray *top;

  sort_segments_on_host (test, test->n);
  return (top = selftest_new_array (test, count_runs (test), error))
         && clwrap_top_k (test->context, test->input, top, NULL, CLWRAP_DESCENDING, error)
         && selftest_expect (test, top, test->expected, error);
}

static gboolean
check_search (Selftest *test, GError **error)
{
  ClwrapArray *sorted;

  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = MIN (test->values[i] * RUN, (int) test->n);
  return (sorted = new_ramp (test, test->n, 1, RUN, error))
         && clwrap_search_sorted (test->context, sorted, test->input, test->input, CLWRAP_SIDE_LEFT,
                                  error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_partition (Selftest *test, GError **error)
{
  ClwrapArray *count;
  gsize done = 0;

  for (int parity = 0; parity < 2; parity++)
    for (gsize i = 0; i < test->n; i++)
      if (test->values[i] % 2 == parity)
        test->expected[done++] = test->values[i];
  return (count = selftest_new_array (test, 1, error))
         && clwrap_partition (test->context, test->input, test->input, count, "x % 2 == 0", error)
         && selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_scatter_reduce (Selftest *test, GError **error)
{
  ClwrapArray *indices, *sums;

  add_up_runs (test);
  return (indices = new_ramp (test, test->n, 1, RUN, error))
         && (sums = selftest_new_array (test, count_runs (test), error))
         && clwrap_scatter_reduce (test->context, test->input, indices, sums, CLWRAP_OP_SUM, error)
         && selftest_expect (test, sums, test->expected, error);
}

/* The first block must be Philox's published one for zeros, and the rest the same however it is
 * cut. */
static gboolean
check_random (Selftest *test, GError **error)
{
  static const guint32 published[] = { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 };
  const gsize skipped = G_N_ELEMENTS (published) - 1;
  ClwrapArray *rest;

  if (!(rest = selftest_new_array (test, test->n - skipped, error))
      || !clwrap_random (test->context, rest, CLWRAP_RANDOM_BITS, 0, skipped, error)
      || !clwrap_array_read (rest, 0, test->n - skipped, test->expected + skipped, error))
    return FALSE;
  memcpy (test->expected, published, sizeof published);
  return clwrap_random (test->context, test->input, CLWRAP_RANDOM_BITS, 0, 0, error)
         && selftest_expect (test, test->input, test->expected, error);
}

/* On a team of two contexts of the device, of which the second has no room for its share. */
static gboolean
check_pieces (Selftest *test, GError **error)
{
  g_autoptr (ClwrapContext) second = NULL;
  g_autoptr (ClwrapContext) team = NULL;
  ClwrapArray *out;

  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = test->values[i > 0 ? i - 1 : 0] + (int) i;
  if (!(second = clwrap_context_new_for_device (clwrap_context_get_device (test->context), error)))
    return FALSE;
  clwrap_context_set_cache_mode (second, CLWRAP_CACHE_OFF);
  clwrap_context_set_memory_budget (second, 2 * test->n);
  return (team = clwrap_context_new_team ((ClwrapContext *[]){ test->context, second }, 2, error))
         && (out = selftest_new_array (test, test->n, error))
         && clwrap_stencil (team, test->input, out, CLWRAP_EDGE_CLAMP, 0, "at (-1) + i", error)
         && selftest_expect (test, out, test->expected, error);
}

const SelftestCheck selftest_keyed_checks[] = {
  { "reduce by key", check_reduce_by_key, NULL },
  { "scan by key", check_scan_by_key, NULL },
  { "unique", check_unique, NULL },
  { "reduce segments", check_reduce_segments, NULL },
  { "sort segments", check_sort_segments, NULL },
  { "sort by", check_sort_by, NULL },
  { "top k", check_top_k, NULL },
  { "search", check_search, NULL },
  { "partition", check_partition, NULL },
  { "scatter-reduce", check_scatter_reduce, NULL },
  { "random", check_random, NULL },
  { "pieces", check_pieces, NULL },
  { NULL, NULL, NULL },
};
