/* The pure parts of the memory model, against byte maps.  No device is needed. */
#include "coherence/coherence.h"
#include "coherence/region.h"
#include "support/support.h"

#define SIZE 64

/* One bit for each byte. */
static guint64
bits_of (const ClwrapSpanSet *set)
{
  guint64 bits = 0;
  gsize end = 0;

  CLWRAP_FOR_SPANS (span, set)
    {
      g_assert_true (span.start < span.end && (end == 0 || span.start > end));
      for (end = span.start; end < span.end; end++)
        bits |= G_GUINT64_CONSTANT (1) << end;
    }
  g_assert_cmpuint (set->total, ==, (gsize) __builtin_popcountll (bits));
  return bits;
}

static gsize
below (GRand *random, gsize limit)
{
  return (gsize) g_rand_int_range (random, 0, (gint32) limit);
}

static ClwrapRegion
random_region (GRand *random)
{
  gsize stride = 1 + below (random, 16), width = 1 + below (random, stride);
  gsize rows = 1 + below (random, SIZE / stride);

  return clwrap_region (below (random, SIZE - (rows - 1) * stride - width + 1), width, rows,
                        stride);
}

static void
test_sets_and_overlaps (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (ClwrapSpanSet) set = { 0 };
  guint64 model = 0;

  for (int step = 0; step < 20000; step++)
    {
      ClwrapRegion a = random_region (random), b = random_region (random);
      g_auto (ClwrapSpanSet) first = clwrap_region_to_set (&a);
      g_auto (ClwrapSpanSet) second = clwrap_region_to_set (&b);
      g_auto (ClwrapSpanSet) common = { 0 };
      guint64 x = bits_of (&first), y = bits_of (&second);

      g_assert_cmpint (clwrap_region_overlap (&a, &b), ==,
                       x == y         ? CLWRAP_OVERLAP_SAME
                       : (x & y) != 0 ? CLWRAP_OVERLAP_PARTIAL
                                      : CLWRAP_OVERLAP_NONE);
      clwrap_set_add_set (&set, &first);
      g_assert_cmpint (clwrap_set_covers_set (&set, &second), ==, ((model | x) & y) == y);
      clwrap_set_add_common (&common, &set, &second);
      g_assert_cmphex (bits_of (&common), ==, (model | x) & y);
      clwrap_set_remove_set (&set, &second);
      model = (model | x) & ~y;
      g_assert_cmphex (bits_of (&set), ==, model);
    }
}

static void
test_a_rectangle_is_one_piece (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  const ClwrapLayout whole = { 0, SIZE, SIZE, SIZE };

  for (int step = 0; step < 1000; step++)
    {
      ClwrapRegion region = random_region (random);
      ClwrapLayout packed = clwrap_layout_packed (&region);
      g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&region);
      g_autoptr (GArray) pieces = clwrap_layout_split (&whole, &packed, &bytes);
      const ClwrapPiece expected = {
        { region.offset, 0 }, { region.stride, region.width }, region.width, region.rows
      };

      g_assert_cmpuint (pieces->len, ==, 1);
      assert_bytes (pieces->data, &expected, sizeof expected);
    }
}

/* Carries out a plan, and returns the bytes that the target received. */
static guint64
carry_out (const ClwrapCoherence *coherence, const GArray *moves, const ClwrapHolder *target)
{
  guint64 received = 0;

  for (guint i = 0; i < moves->len; i++)
    {
      const ClwrapMove *move = &g_array_index (moves, ClwrapMove, i);
      guint64 bytes = bits_of (&move->bytes);

      g_assert_cmphex (bytes & bits_of (&move->to->current), ==, 0);
      g_assert_true (clwrap_set_covers_set (
          move->from != NULL ? &move->from->current : &coherence->zeros, &move->bytes));
      g_assert_true (move->from == NULL || move->from->site == move->to->site
                     || move->from->site == NULL || move->to->site == NULL);
      clwrap_set_add_set (&move->to->current, &move->bytes);
      received |= move->to == target ? bytes : 0;
    }
  return received;
}

static void
test_plans_move_just_what_is_stale (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  static const char sites[2];
  ClwrapHolder holders[4] = {
    { .site = NULL }, { .site = &sites[0] }, { .site = &sites[0] }, { .site = &sites[1] }
  };
  g_autoptr (GPtrArray) list = g_ptr_array_new ();
  ClwrapCoherence coherence = { .holders = list };
  guint64 gone = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    g_ptr_array_add (list, &holders[i]);
  clwrap_set_add (&coherence.zeros, (ClwrapSpan){ 0, SIZE });
  for (int step = 0; step < 20000; step++)
    {
      ClwrapRegion region = random_region (random);
      ClwrapHolder *holder = &holders[below (random, G_N_ELEMENTS (holders))];
      g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&region);
      guint64 wanted = bits_of (&bytes), stale = wanted & ~bits_of (&holder->current);
      gsize choice = below (random, 10), lost;

      if (choice < 6)
        {
          g_autoptr (GArray) moves = clwrap_coherence_plan (&coherence, holder, &bytes, &lost);

          g_assert_cmphex (carry_out (&coherence, moves, holder), ==, stale & ~gone);
          g_assert_cmpuint (lost, ==, (gsize) __builtin_popcountll (wanted & gone));
        }
      else
        {
          clwrap_coherence_write (&coherence, choice < 9 ? holder : NULL, &bytes);
          gone = choice < 9 ? gone & ~wanted : gone | wanted;
        }
    }
  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    clwrap_set_clear (&holders[i].current);
  clwrap_set_clear (&coherence.zeros);
}

static void
test_the_richest_copy_comes_first (void)
{
  static const char sites[2];
  ClwrapHolder holders[3] = { { .site = NULL }, { .site = &sites[0] }, { .site = &sites[1] } };
  g_autoptr (GPtrArray) list = g_ptr_array_new ();
  g_auto (ClwrapSpanSet) all = { 0 };
  g_autoptr (GArray) moves = NULL;
  gsize lost;

  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    g_ptr_array_add (list, &holders[i]);
  for (gsize i = 0; i < SIZE; i += 2)
    clwrap_set_add (&holders[1].current, (ClwrapSpan){ i, i + 1 });
  clwrap_set_add (&holders[2].current, (ClwrapSpan){ 1, SIZE });
  clwrap_set_add (&all, (ClwrapSpan){ 0, SIZE });
  moves = clwrap_coherence_plan (&(ClwrapCoherence){ .holders = list }, holders, &all, &lost);
  g_assert_cmpuint (moves->len, ==, 2);
  for (guint i = 0; i < moves->len; i++)
    g_assert_cmpuint (clwrap_set_count (&g_array_index (moves, ClwrapMove, i).bytes), ==, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    clwrap_set_clear (&holders[i].current);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/coherence/sets-and-overlaps", test_sets_and_overlaps);
  g_test_add_func ("/coherence/a-rectangle-is-one-piece", test_a_rectangle_is_one_piece);
  g_test_add_func ("/coherence/plans-move-just-what-is-stale", test_plans_move_just_what_is_stale);
  g_test_add_func ("/coherence/the-richest-copy-comes-first", test_the_richest_copy_comes_first);
  return support_run ();
}
