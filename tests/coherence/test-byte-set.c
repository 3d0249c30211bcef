/* Sets of bytes and boxes, against maps with an entry for each byte.  No device is needed. */
#include "coherence/byte-map.h"

/* Changes a set and its model by another pair. */
static void
change (ClwrapByteSet *set, ByteMap *model, const ClwrapByteSet *other, const ByteMap *other_model,
        gboolean adds)
{
  (adds ? clwrap_set_add : clwrap_set_remove) (set, other);
  for (gsize i = 0; i < SIZE; i++)
    if (other_model->has[i])
      model->has[i] = (guint8) adds;
}

static void
check_questions (const ClwrapByteSet sets[2], const ByteMap models[2])
{
  g_auto (ClwrapByteSet) common = clwrap_set_intersection (&sets[0], &sets[1]);
  gboolean meets = FALSE, covers = TRUE;
  ByteMap expected;

  for (gsize i = 0; i < SIZE; i++)
    {
      meets |= expected.has[i] = models[0].has[i] & models[1].has[i];
      covers &= models[0].has[i] >= models[1].has[i];
    }
  assert_same_map (map_of_set (&common), expected);
  g_assert_cmpint (clwrap_set_meets (&sets[0], &sets[1]), ==, meets);
  g_assert_cmpint (clwrap_set_covers (&sets[0], &sets[1]), ==, covers);
}

static void
check_closed_gaps (const ClwrapByteSet *set, const ByteMap *model, gsize max_gap)
{
  g_auto (ClwrapByteSet) closed = clwrap_set_close_gaps (set, max_gap);
  ByteMap expected = *model;

  for (gsize i = 0, end = 0; i < SIZE; i++)
    if (model->has[i])
      {
        if (end > 0 && i - end <= max_gap)
          memset (expected.has + end, TRUE, i - end);
        end = i + 1;
      }
  assert_same_map (map_of_set (&closed), expected);
}

static void
test_algebra (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < rounds (1500); round++)
    {
      ClwrapByteSet sets[2] = { 0 };
      ByteMap models[2] = { 0 };

      for (guint step = 0; step < 16; step++)
        {
          ClwrapBox box = random_box (random);
          g_auto (ClwrapByteSet) bytes = clwrap_set_of_box (&box);
          ByteMap map = map_of_box (&box);
          gsize own = below (random, 2);

          if (below (random, 6) == 0)
            change (&sets[own], &models[own], &sets[!own], &models[!own], below (random, 2) == 0);
          else
            change (&sets[own], &models[own], &bytes, &map, below (random, 5) < 3);
          /* The three may share patterns, and a change to one must not show in the others. */
          assert_same_map (map_of_set (&bytes), map);
          assert_same_map (map_of_set (&sets[0]), models[0]);
          assert_same_map (map_of_set (&sets[1]), models[1]);
          check_questions (sets, models);
          check_closed_gaps (&sets[own], &models[own], below (random, 12));
        }
      clwrap_set_clear (&sets[0]);
      clwrap_set_clear (&sets[1]);
    }
}

static void
test_ranges_of_a_box (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint round = 0; round < rounds (5000); round++)
    {
      ClwrapBox box = random_box (random), parts[CLWRAP_MAX_RANGE_BOXES];
      gsize skip = below (random, clwrap_box_size (&box)), at = skip;
      gsize count = below (random, clwrap_box_size (&box) - skip + 1);
      guint n_parts = clwrap_box_split_range (&box, skip, count, parts);

      for (guint part = 0; part < n_parts; part++)
        for (gsize i = 0; i < clwrap_box_size (&parts[part]); i++)
          g_assert_cmpuint (box_byte (&parts[part], i), ==, box_byte (&box, at++));
      g_assert_cmpuint (at, ==, skip + count);
    }
}

static guint
count_boxes (const ClwrapByteSet *set)
{
  g_autoptr (GArray) boxes = clwrap_set_to_boxes (set);

  return boxes->len;
}

/* Of a grid with this many bytes along each side. */
static ClwrapByteSet
face (gsize side, guint axis, gsize at)
{
  gsize strides[] = { 1, side, side * side };
  ClwrapBox box = clwrap_box_simplify ((ClwrapBox){ at * strides[axis], axis == 0 ? 1 : side,
                                                    axis == 1 ? 1 : side, axis == 2 ? 1 : side,
                                                    side, side * side });

  return clwrap_set_of_box (&box);
}

/* A thousand million bytes and a million rows, which would take long one by one. */
static void
test_faces_take_few_boxes (void)
{
  const gsize side = 1000;
  g_auto (ClwrapByteSet) inside = clwrap_set_of_span ((ClwrapSpan){ 0, side * side * side });
  g_auto (ClwrapByteSet) faces = { 0 };

  for (guint i = 0; i < 6; i++)
    {
      g_auto (ClwrapByteSet) one = face (side, 2 - i / 2, i % 2 * (side - 1));
      g_auto (ClwrapByteSet) rest = clwrap_set_difference (&one, &faces);

      g_assert_cmpuint (count_boxes (&rest), ==, 1);
      g_assert_false (clwrap_sets_clash (&faces, &one));
      clwrap_set_add (&faces, &one);
    }
  clwrap_set_remove (&inside, &faces);
  g_assert_cmpuint (count_boxes (&inside), ==, 1);
  g_assert_cmpuint (clwrap_set_size (&inside), ==, (side - 2) * (side - 2) * (side - 2));
  clwrap_set_add (&inside, &faces);
  g_assert_cmpuint (count_boxes (&inside), ==, 1);
}

static void
test_a_column_stays_one_box (void)
{
  g_auto (ClwrapByteSet) column = clwrap_set_of_box (&(ClwrapBox){ 8, 4, 5000, 1, 400, 0 });
  g_auto (ClwrapByteSet) diagonal = clwrap_set_of_box (&(ClwrapBox){ 0, 4, 4000, 1, 404, 0 });
  g_auto (ClwrapByteSet) beside = clwrap_set_of_box (&(ClwrapBox){ 4016, 8, 30, 1, 400, 0 });

  for (gsize row = 0; row < 5000; row += 7)
    clwrap_set_add_span (&beside, (ClwrapSpan){ row * 400 + 100, row * 400 + 104 });
  clwrap_set_remove (&column, &beside);
  g_assert_cmpuint (count_boxes (&column), ==, 1);
  g_assert_true (clwrap_sets_clash (&column, &diagonal));
}

/* Thousands of separate spans, which take many leaves of the tree of runs. */
static void
test_many_spans (void)
{
  const gsize size = 60000;
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autofree guint8 *has = g_malloc0 (size);
  g_auto (ClwrapByteSet) set = { 0 };

  for (guint round = 1; round <= rounds (40000); round++)
    {
      gsize start = below (random, size), longest = round % 500 == 0 ? 3000 : 4;
      ClwrapSpan span = { start, start + 1 + below (random, MIN (longest, size - start)) };
      g_auto (ClwrapByteSet) bytes = clwrap_set_of_span (span);
      gboolean adds = below (random, 2) == 0;
      gsize count = 0;

      g_assert_cmpint (clwrap_set_meets (&set, &bytes), ==,
                       memchr (has + start, TRUE, span.end - start) != NULL);
      g_assert_cmpint (clwrap_set_covers (&set, &bytes), ==,
                       memchr (has + start, FALSE, span.end - start) == NULL);
      (adds ? clwrap_set_add : clwrap_set_remove) (&set, &bytes);
      memset (has + start, adds, span.end - start);
      if (round % 1000 != 0)
        continue;
      for (gsize i = 0; i < size; i++)
        {
          g_assert_cmpint (clwrap_set_meets_span (&set, (ClwrapSpan){ i, i + 1 }), ==, has[i]);
          count += has[i];
        }
      g_assert_cmpuint (clwrap_set_size (&set), ==, count);
    }
  g_assert_cmpuint (count_boxes (&set), >, 500);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/byte-set/algebra", test_algebra);
  g_test_add_func ("/byte-set/ranges-of-a-box", test_ranges_of_a_box);
  g_test_add_func ("/byte-set/faces-take-few-boxes", test_faces_take_few_boxes);
  g_test_add_func ("/byte-set/a-column-stays-one-box", test_a_column_stays_one_box);
  g_test_add_func ("/byte-set/many-spans", test_many_spans);
  return support_run ();
}
