/* Launches on parts of arrays, on teams and in pieces. */
#include <clwrap/interop.h>

#include "support/teams.h"

#define TABLE_LENGTH 7
#define HOST MAX_TEST_MEMBERS

static Rig *
team_rig (guint n_members, gboolean zero_copy)
{
  return rig_new (team_new (n_members, zero_copy), "teams.cl");
}

static guint
count_cases (guint usual)
{
  return g_test_thorough () ? 30 * usual : support_is_simulated () ? usual / 5 : usual;
}

static GRand *
new_rand (guint32 seed)
{
  return g_rand_new_with_seed (g_test_thorough () ? (guint32) g_test_rand_int () : seed);
}

static gsize
pick (GRand *rand, int least, int most)
{
  return (gsize) g_rand_int_range (rand, least, most + 1);
}

static void
test_part_moves_alone (void)
{
  g_autoptr (Rig) rig = rig_new (clwrap_context_ref (team_member (0)), "teams.cl");
  g_autoptr (ClwrapContext) settings = team_new (1, FALSE);
  g_autoptr (ClwrapArray) flat = new_iota (rig->context, 80, 0);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (flat, 10, 8, &error);
  g_autoptr (ClwrapArray) box = new_rectangle (matrix, 2, 3, 4, 2);
  g_autoptr (ClwrapArray) tail = new_view (flat, 70, 10);
  g_autoptr (ClwrapArray) nothing = new_view (flat, 5, 0);
  g_autoptr (ClwrapMapping) mapping = clwrap_array_map (tail, CLWRAP_READ_WRITE, &error);
  g_autoptr (ClwrapKernel) bound = NULL;
  int expected[80];

  for (int i = 0; i < 80; i++)
    expected[i] = i / 8 >= 2 && i / 8 < 6 && i % 8 >= 3 && i % 8 < 5 ? -1 : i >= 70 ? i + 5 : i;

  /* A mapping of another part is not in the way. */
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "set_box"),
                                clwrap_range_with_offset (clwrap_range_2d (2, 4), 3, 2, 0), &error,
                                clwrap_part (clwrap_overwrite (matrix), box), 8, -1));
  assert_ok (bound =
                 clwrap_kernel_bind (rig_kernel (rig, "add"), &error, clwrap_part (flat, tail)));
  assert_fails (clwrap_kernel_run (bound, clwrap_range_1d (1), &error, 5), CLWRAP_ERROR_BUSY, "*");
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "set_box"), clwrap_range_2d (0, 1), &error,
                                clwrap_part (matrix, nothing), 8, -1));
  assert_moved (rig->context, 0, 0);
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  g_clear_pointer (&tail, clwrap_array_unref);
  assert_ok (clwrap_kernel_run (bound, clwrap_range_with_offset (clwrap_range_1d (10), 70, 0, 0),
                                &error, 5));
  assert_moved (rig->context, 10 * sizeof (int), 0);
  check_contents (flat, expected);
  assert_moved (rig->context, 0, 18 * sizeof (int));

  /* The rest is still to be uploaded. */
  rig_launch (rig, "add", flat, 0);
  assert_moved (rig->context, 62 * sizeof (int), 0);
  check_contents (flat, expected);
}

static void
test_part_must_lie_within (void)
{
  Rig *rig = rig_get ("teams.cl", TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 16, 0);
  g_autoptr (ClwrapArray) other = new_iota (rig->context, 16, 0);
  g_autoptr (ClwrapArray) half = new_view (array, 0, 8);
  g_autoptr (GError) error = NULL;
  ClwrapKernel *add = rig_kernel (rig, "add");

  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (1), &error, clwrap_part (array, other), 1),
                CLWRAP_ERROR_ARGUMENT, "*'global int *array'*a part that is not a view within it");
  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (1), &error, clwrap_part (half, array), 1),
                CLWRAP_ERROR_ARGUMENT, "*a part that is not a view within it");
  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (1), &error, array, clwrap_part (1, half)),
                CLWRAP_ERROR_ARGUMENT, "*'int number' was given a part, which only arrays have");
  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (1), &error, array, clwrap_follows (1)),
                CLWRAP_ERROR_ARGUMENT, "*'int number' was said to follow the range*");
}

static void
test_part_is_checked (gboolean zero_copy)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "teams.cl");
  g_autoptr (ClwrapArray) flat = NULL;
  g_autoptr (ClwrapArray) whole = NULL;
  g_autoptr (ClwrapArray) matrix = NULL;
  g_autoptr (ClwrapArray) box = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapKernel *set_box = rig_kernel (rig, "set_box");

  clwrap_context_set_zero_copy (rig->context, zero_copy);
  clwrap_context_set_debug (rig->context, CLWRAP_DEBUG_CHECK);
  flat = new_iota (rig->context, 100, 0);
  assert_ok (whole = clwrap_array_reshape (flat, 10, 10, &error));
  matrix = new_rectangle (whole, 0, 1, 10, 8);
  box = new_rectangle (matrix, 2, 3, 4, 2);
  assert_fails (clwrap_kernel_run (set_box,
                                   clwrap_range_with_offset (clwrap_range_2d (3, 4), 3, 2, 0),
                                   &error, clwrap_part (matrix, box), 8, -1),
                CLWRAP_ERROR_CHECK, "*changed element 21, outside the part that it was given");
  assert_fails (clwrap_kernel_run (set_box,
                                   clwrap_range_with_offset (clwrap_range_2d (2, 3), 3, 2, 0),
                                   &error, clwrap_part (clwrap_overwrite (matrix), box), 8, -1),
                CLWRAP_ERROR_CHECK, "*left 2 of * unwritten, the first being 43*");
  check_series (flat, 0, 1);
  assert_ok (clwrap_kernel_run (set_box, clwrap_range_with_offset (clwrap_range_2d (2, 4), 3, 2, 0),
                                &error, clwrap_part (clwrap_overwrite (matrix), box), 8, -1));
  for (gsize i = 0; i < 100; i++)
    g_assert_cmpint (read_int (flat, i), ==,
                     i / 10 >= 2 && i / 10 < 6 && i % 10 >= 4 && i % 10 < 6 ? -1 : (int) i);
}

/* One launch of `blend` or `blend_rows`. */
typedef struct
{
  gsize slices, width, border;
  gsize first, end; /* the ids that run */
  gsize before, after;
  gboolean cyclic, accumulates, mixes_id;
} Blend;

static gboolean
reads_slice (const Blend *blend, gsize id, gsize distance, gsize *slice)
{
  gssize slices = (gssize) (blend->slices + blend->border);
  gssize k = (gssize) (id + distance) - (gssize) blend->before;

  *slice = (gsize) ((k % slices + slices) % slices);
  return blend->cyclic || (k >= 0 && k < slices);
}

static void
blend_in_c (const Blend *blend, const guint32 *in, guint32 *out, const guint32 *table)
{
  for (gsize i = blend->first * blend->width; i < blend->end * blend->width; i++)
    {
      guint32 hash = blend->accumulates ? out[i] : 0;
      gsize slice;

      if (blend->mixes_id)
        hash = hash * 31 + (guint32) (i / blend->width);
      for (gsize distance = 0; distance <= blend->before + blend->after; distance++)
        if (reads_slice (blend, i / blend->width, distance, &slice))
          hash = hash * 31 + in[slice * blend->width + i % blend->width];
      out[i] = hash + table[hash % TABLE_LENGTH];
    }
}

/* For each slice of an array, a bit for each member that has it, and one for the host. */
typedef struct
{
  guint8 *holders[2];
  guint64 up, down;
} Model;

static void
model_read (Model *model, guint8 *holders, guint member, gsize bytes)
{
  if (*holders & 1u << member)
    return;
  model->up += bytes;
  model->down += *holders & 1u << HOST ? 0 : bytes;
  *holders |= (guint8) (1u << member | 1u << HOST);
}

/* The member that ran each id is read from the log, which the results then bear out. */
static void
model_launch (Model *model, const Blend *blend, guint step, const char *log, guint *table_holders)
{
  g_autoptr (GRegex) line =
      g_regex_new ("slices (\\d+) to (\\d+) of \\d+ go to member (\\d)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint8 *in = model->holders[step % 2], *out = model->holders[1 - step % 2];
  gsize bytes = blend->width * sizeof (guint32), slice;

  for (g_regex_match (line, log, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) words = g_match_info_fetch_all (match);
      gsize first = blend->first + (gsize) g_ascii_strtoull (words[1], NULL, 10);
      gsize last = blend->first + (gsize) g_ascii_strtoull (words[2], NULL, 10);
      guint member = (guint) g_ascii_digit_value (words[3][0]);

      model->up += *table_holders & 1u << member ? 0 : TABLE_LENGTH * sizeof (guint32);
      *table_holders |= 1u << member;
      for (gsize id = first; id <= last && id < blend->end; id++)
        {
          for (gsize distance = 0; distance <= blend->before + blend->after; distance++)
            if (reads_slice (blend, id, distance, &slice))
              model_read (model, &in[slice], member, bytes);
          if (blend->accumulates)
            model_read (model, &out[id], member, bytes);
          out[id] = (guint8) (1u << member);
        }
    }
}

static ClwrapRange
choose_range (GRand *rand, guint dimensions, Blend *blend)
{
  gsize way = pick (rand, 0, 3), offset[3] = { 0 }, local[3] = { 1, 1, 1 }, size[3] = { 5, 2, 1 };
  guint axis = dimensions - 1;
  ClwrapRange range;

  blend->width = dimensions == 1 ? 1 : dimensions == 2 ? 5 : 10;
  blend->first = offset[axis] = way == 0 && blend->slices > 4 ? pick (rand, 0, 2) : 0;
  blend->end = blend->slices - blend->first;
  local[axis] = way == 0 ? 1 : 4;
  size[axis] = way == 1 ? (blend->slices + 3) / 4 : blend->end - blend->first;
  range = dimensions == 1   ? clwrap_range_1d (size[0])
          : dimensions == 2 ? clwrap_range_2d (size[0], size[1])
                            : clwrap_range_3d (size[0], size[1], size[2]);
  range = clwrap_range_with_offset (range, offset[0], offset[1], offset[2]);
  if (way == 3 && dimensions == 1)
    return range;
  range = clwrap_range_with_local (range, local[0], local[1], local[2]);
  return way == 1 ? clwrap_range_in_groups (range) : clwrap_range_rounded_up (range);
}

static void
blend_on_team (Rig *rig, guint n_members, gboolean zero_copy, GRand *rand)
{
  guint dimensions = (guint) pick (rand, 1, 3), table_holders = 0;
  Blend blend = { .slices = pick (rand, 1, dimensions == 1 ? 600 : 40),
                  .before = pick (rand, 0, 3),
                  .after = pick (rand, 0, 3),
                  .cyclic = g_rand_boolean (rand),
                  .accumulates = g_rand_boolean (rand),
                  .mixes_id = TRUE };
  ClwrapRange range = choose_range (rand, dimensions, &blend);
  g_autofree guint32 *table_values = random_words (rand, TABLE_LENGTH);
  g_autoptr (ClwrapArray) table = new_shaped (rig->context, 0, 0, TABLE_LENGTH, table_values);
  g_autoptr (GError) error = NULL;
  ClwrapArray *grids[2];
  guint32 *values[2];
  Model model = { 0 };

  for (int i = 0; i < 2; i++)
    {
      values[i] = random_words (rand, blend.slices * blend.width);
      grids[i] = new_shaped (rig->context, dimensions == 3 ? blend.slices : 0,
                             dimensions == 3   ? 2
                             : dimensions == 2 ? blend.slices
                                               : 0,
                             dimensions == 1 ? blend.slices : 5, values[i]);
      model.holders[i] = memset (g_malloc (blend.slices), 1 << HOST, blend.slices);
    }
  count_from_now (rig->context);
  for (guint step = 0; step < 5; step++)
    {
      ClwrapArray *out = grids[1 - step % 2];
      g_autofree char *log = NULL;

      if (step % 3 == 0)
        team_shuffle_shares (rig->context, n_members, rand);
      support_log_begin ();
      assert_ok (clwrap_kernel_run (
          rig_kernel (rig, "blend"), range, &error,
          clwrap_arg_with_halo (clwrap_arg (grids[step % 2]), blend.before, blend.after,
                                blend.cyclic),
          clwrap_follows (blend.accumulates ? clwrap_inout (out) : clwrap_overwrite (out)), table,
          blend.slices, blend.width, blend.before, blend.after, blend.cyclic, blend.accumulates));
      log = support_log_end ();
      blend_in_c (&blend, values[step % 2], values[1 - step % 2], table_values);
      model_launch (&model, &blend, step, log, &table_holders);
    }
  if (!zero_copy)
    assert_moved (rig->context, model.up, model.down);
  for (int i = 0; i < 2; i++)
    {
      check_contents (grids[i], values[i]);
      clwrap_array_unref (grids[i]);
      g_free (values[i]);
      g_free (model.holders[i]);
    }
}

static void
test_team_is_like_one_device (gboolean zero_copy)
{
  g_autoptr (GRand) rand = new_rand (zero_copy ? 1 : 2);

  clwrap_context_set_debug (team_member (0), CLWRAP_DEBUG_LAUNCHES);
  for (guint n_members = 1; n_members <= MAX_TEST_MEMBERS; n_members++)
    {
      g_autoptr (Rig) rig = team_rig (n_members, zero_copy);

      for (guint i = 0; i < count_cases (25); i++)
        blend_on_team (rig, n_members, zero_copy, rand);
    }
  clwrap_context_set_debug (team_member (0), CLWRAP_DEBUG_NONE);
}

static void
blend_in_pieces (Rig *rig, guint n_members, GRand *rand)
{
  Blend blend = { .slices = 2 * pick (rand, 20, 100),
                  .width = 16,
                  .border = pick (rand, 0, 1) * 2,
                  .before = pick (rand, 0, 2),
                  .accumulates = g_rand_boolean (rand) };
  gsize row = blend.width * sizeof (guint32), budget = row * pick (rand, 32, 100);
  g_autofree guint32 *table_values = random_words (rand, TABLE_LENGTH);
  g_autofree guint32 *in_values = random_words (rand, (blend.slices + blend.border) * blend.width);
  g_autofree guint32 *out_values = random_words (rand, blend.slices * blend.width);
  g_autoptr (ClwrapArray) table = new_shaped (rig->context, 0, 0, TABLE_LENGTH, table_values);
  g_autoptr (ClwrapArray) in =
      new_shaped (rig->context, 0, blend.slices + blend.border, blend.width, in_values);
  g_autoptr (ClwrapArray) out = new_shaped (rig->context, 0, blend.slices, blend.width, out_values);
  ClwrapRange range = clwrap_range_with_local (clwrap_range_for (out), 16, pick (rand, 1, 2), 1);
  g_autoptr (GError) error = NULL;

  blend.end = blend.slices;
  blend.after = pick (rand, (int) blend.border, 3);
  for (guint i = 0; i < MAX (n_members, 1); i++)
    {
      clwrap_context_set_pool_limit (team_member (i), 0);
      clwrap_context_set_pool_limit (team_member (i), G_MAXUINT32);
      clwrap_context_set_memory_budget (team_member (i), budget);
    }
  if (n_members > 0)
    team_shuffle_shares (rig->context, n_members, rand);
  for (int step = 0; step < 2; step++)
    {
      assert_ok (clwrap_kernel_run (
          rig_kernel (rig, "blend_rows"), clwrap_range_in_pieces (range), &error,
          clwrap_halo (in, blend.before, blend.after),
          clwrap_follows (blend.accumulates ? clwrap_inout (out) : clwrap_overwrite (out)), table,
          blend.before, blend.after, blend.border, blend.accumulates));
      blend_in_c (&blend, in_values, out_values, table_values);
    }
  for (guint i = 0; i < MAX (n_members, 1); i++)
    g_assert_cmpuint (clwrap_context_get_memory_used (team_member (i)), <=, budget);
  check_contents (out, out_values);
}

static void
test_pieces_are_like_one_launch (gboolean zero_copy)
{
  g_autoptr (GRand) rand = new_rand (zero_copy ? 3 : 4);

  for (guint n_members = 0; n_members <= MAX_TEST_MEMBERS; n_members++)
    {
      g_autoptr (ClwrapContext) team = team_new (MAX (n_members, 1), zero_copy);
      g_autoptr (Rig) rig =
          rig_new (clwrap_context_ref (n_members > 0 ? team : team_member (0)), "teams.cl");

      for (guint i = 0; i < count_cases (15); i++)
        blend_in_pieces (rig, n_members, rand);
    }
}

static void
test_stream_moves_each_byte_once (void)
{
  g_autoptr (ClwrapContext) settings = team_new (1, FALSE);
  g_autoptr (Rig) rig = rig_new (clwrap_context_ref (team_member (0)), "teams.cl");
  g_autoptr (ClwrapArray) in = new_iota (rig->context, 8192, 0);
  g_autoptr (ClwrapArray) out = new_array (rig->context, CLWRAP_INT, 8192);
  g_autoptr (GError) error = NULL;
  ClwrapKernel *kernel = rig_kernel (rig, "double_into");
  ClwrapRange range = clwrap_range_for (in), groups = clwrap_range_with_local (range, 100, 1, 1);

  clwrap_context_set_memory_budget (rig->context, 8192);
  assert_fails (
      clwrap_kernel_run (kernel, range, &error, clwrap_follows (in), clwrap_follows (out)),
      CLWRAP_ERROR_NO_MEMORY,
      "*needs 65536 bytes*budget is 8192; it was not "
      "streamed*clwrap_range_in_pieces()*get_global_size()*");
  assert_fails (clwrap_kernel_run (kernel,
                                   clwrap_range_in_pieces (clwrap_range_rounded_up (groups)),
                                   &error, clwrap_follows (in), clwrap_follows (out)),
                CLWRAP_ERROR_NO_MEMORY, "*not streamed*work-items past its end*");
  assert_fails (
      clwrap_kernel_run (kernel, clwrap_range_in_pieces (range), &error, in, clwrap_follows (out)),
      CLWRAP_ERROR_ARGUMENT, "*argument 0 *is as long as the range*");
  assert_fails (clwrap_kernel_run (kernel, clwrap_range_in_pieces (range), &error,
                                   clwrap_part (in, in), clwrap_follows (out)),
                CLWRAP_ERROR_NO_MEMORY,
                "*32768 for arrays that cannot be cut; the budget is 8192*");
  count_from_now (rig->context);
  assert_ok (clwrap_kernel_run (kernel, clwrap_range_in_pieces (range), &error, clwrap_follows (in),
                                clwrap_follows (clwrap_overwrite (out))));
  assert_moved (rig->context, 32768, 32768);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_LAUNCHES), ==, 32);
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_ALLOCATIONS), <=, 6);
  check_series (out, 0, 2);
}

static void
test_work_groups_stay_whole (void)
{
  g_autoptr (Rig) rig = team_rig (3, TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 1000, 0);
  g_autoptr (ClwrapArray) sizes = new_array (rig->context, CLWRAP_INT, 1000);
  g_autoptr (GError) error = NULL;
  g_autofree int *values = NULL;
  int size;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, "reverse_groups"), clwrap_range_for (array),
                                &error, clwrap_follows (array), clwrap_follows (sizes)));
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_LAUNCHES), ==, 3);
  check_series (sizes, size = read_int (sizes, 0), 0);
  values = read_all (array);
  for (int i = 0; i < 1000; i++)
    g_assert_cmpint (values[i], ==, i / size * size + size - 1 - i % size);
}

static void
test_queries_are_named (void)
{
  g_autoptr (Rig) rig = team_rig (2, TRUE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 16, 0);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (array, 4, 4, &error);
  g_autoptr (ClwrapArray) words = clwrap_array_reinterpret (matrix, CLWRAP_UINT, &error);
  ClwrapRange range = clwrap_range_for (array);

  assert_fails (
      clwrap_kernel_run (rig_kernel (rig, "note_group"), range, &error, clwrap_follows (array)),
      CLWRAP_ERROR_UNSUPPORTED, "note_group (teams.cl): *along x*uses get_group_id (0);*");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "note_any_size"), range, &error,
                                   clwrap_follows (array), 1),
                CLWRAP_ERROR_UNSUPPORTED, "*uses get_global_size ();*");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "note_by_pasting"), range, &error,
                                   clwrap_follows (array)),
                CLWRAP_ERROR_UNSUPPORTED, "*uses ASK, a macro with ##*");
  assert_fails (clwrap_kernel_run (rig_kernel (rig, "blend_rows"), clwrap_range_for (matrix),
                                   &error, clwrap_follows (words), clwrap_follows (words), NULL, 0,
                                   0, 0, 0),
                CLWRAP_ERROR_UNSUPPORTED, "*along y*uses get_global_size (1);*");
  check_series (array, 0, 1);
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "note_width"), clwrap_range_for (matrix), &error,
                                clwrap_follows (matrix)));
  check_series (array, 1, 0);
}

static void
test_unsafe_arguments_are_refused (void)
{
  g_autoptr (Rig) rig = team_rig (2, FALSE);
  g_autoptr (ClwrapArray) array = new_iota (rig->context, 16, 0);
  g_autoptr (ClwrapArray) end = new_view (array, 15, 1);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (array, 4, 4, &error);
  g_autoptr (ClwrapMapping) mapping = NULL;
  ClwrapKernel *add = rig_kernel (rig, "add"), *double_into = rig_kernel (rig, "double_into");
  ClwrapRange range = clwrap_range_for (array);

  assert_fails (clwrap_kernel_run (add, range, &error, array, 1), CLWRAP_ERROR_ARGUMENT,
                "add (teams.cl): argument 0 *is written, so it must say how it follows the range*");
  assert_fails (clwrap_kernel_run (add, range, &error, clwrap_halo (array, 1, 0), 1),
                CLWRAP_ERROR_ARGUMENT, "*has a halo, which is only for reading*");
  assert_fails (clwrap_kernel_run (add, range, &error, clwrap_follows (matrix), 1),
                CLWRAP_ERROR_ARGUMENT, "*has 4 rows, which cannot follow a range that ends at 16*");
  assert_fails (clwrap_kernel_run (add, clwrap_range_1d (4), &error, clwrap_follows (array), 1),
                CLWRAP_ERROR_ARGUMENT, "*has 16 elements, which cannot follow*");
  assert_fails (clwrap_kernel_run (double_into, range, &error, clwrap_halo (array, 0, 1),
                                   clwrap_follows (array)),
                CLWRAP_ERROR_ARGUMENT, "*another may read it as argument 0*");
  assert_fails (clwrap_kernel_run (double_into, range, &error, array, clwrap_follows (array)),
                CLWRAP_ERROR_ARGUMENT, "*another may read it as argument 0*");
  assert_fails (clwrap_kernel_run (double_into, range, &error, clwrap_raw ((cl_mem) &range),
                                   clwrap_follows (array)),
                CLWRAP_ERROR_ARGUMENT, "*belongs to one context*");

  /* Only the second member's piece meets these. */
  assert_ok (mapping = clwrap_array_map (end, CLWRAP_READ, &error));
  assert_fails (clwrap_kernel_run (add, range, &error, clwrap_follows (array), 1),
                CLWRAP_ERROR_BUSY, "add: argument 'global int *array': *");
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  clwrap_context_set_memory_budget (team_member (1), 8);
  assert_fails (clwrap_kernel_run (add, range, &error, clwrap_follows (array), 1),
                CLWRAP_ERROR_NO_MEMORY, "on member 1, *: add: *budget is 8*");
  check_series (array, 0, 1);
}

static void
test_host_memory_and_bound_arguments (gboolean zero_copy)
{
  g_autoptr (Rig) rig = team_rig (3, zero_copy);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapKernel) add_five =
      clwrap_kernel_bind (rig_kernel (rig, "add"), &error, clwrap_named ("number", 5));
  int in[30], out[30];

  for (int i = 0; i < 30; i++)
    in[i] = i;
  assert_ok (clwrap_kernel_run (add_five, clwrap_range_1d (30), &error,
                                clwrap_follows (clwrap_host_inout (in, 30))));
  assert_ok (clwrap_kernel_run (rig_kernel (rig, "double_into"), clwrap_range_1d (30), &error,
                                clwrap_named ("out", clwrap_follows (clwrap_host_out (out, 30))),
                                clwrap_named ("in", clwrap_host_in (in, 30))));
  g_assert_cmpuint (counted (rig->context, CLWRAP_COUNTER_LAUNCHES), ==, 6);
  for (int i = 0; i < 30; i++)
    g_assert_cmpint (out[i], ==, 2 * (i + 5));
}

/* With zero-copy the array takes no memory, but a view that is not aligned does. */
static void
test_stream_an_unaligned_view (void)
{
  g_autoptr (Rig) rig = team_rig (1, TRUE);
  g_autoptr (Rig) alone = rig_new (clwrap_context_ref (team_member (0)), "teams.cl");
  g_autoptr (ClwrapArray) array = new_iota (alone->context, 4097, -1);
  g_autoptr (ClwrapArray) view = new_view (array, 1, 4096);
  g_autoptr (GError) error = NULL;

  clwrap_context_set_memory_budget (rig->context, 4096);
  assert_ok (clwrap_kernel_run (rig_kernel (alone, "add"),
                                clwrap_range_in_pieces (clwrap_range_for (view)), &error,
                                clwrap_follows (view), 3));
  g_assert_cmpuint (clwrap_context_get_memory_used (rig->context), <=, 4096);
  check_series (view, 3, 1);
}

static void
test_settings_reach_each_member (void)
{
  g_autoptr (Rig) rig = team_rig (2, FALSE);
  g_autoptr (ClwrapArray) grid = new_shaped (rig->context, 4, 4, 4, NULL);
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_kernel_run (rig_kernel (rig, "blend_rows"), clwrap_range_2d (4, 4), &error,
                                   NULL, clwrap_follows (grid), NULL, 0, 0, 0, 0),
                CLWRAP_ERROR_ARGUMENT, "*is 3-D, so it is not clear whether y*");
  clwrap_context_set_max_group_size (rig->context, 2);
  g_assert_cmpuint (clwrap_context_get_max_group_size (team_member (1)), ==, 2);
  clwrap_context_set_max_group_size (rig->context, 0);
  clwrap_context_set_memory_budget (rig->context, 8);
  assert_fails (clwrap_array_allocate (grid, team_member (1), &error), CLWRAP_ERROR_NO_MEMORY,
                "*budget is 8");
}

static void
test_teams_are_checked (void)
{
  g_autoptr (ClwrapContext) team = team_new (2, TRUE);
  ClwrapContext *const twice[] = { team_member (0), team_member (0) }, *const nested[] = { team };
  g_autoptr (GError) error = NULL;

  assert_fails (clwrap_context_new_team (twice, 0, &error), CLWRAP_ERROR_INVALID, "*from 1 to 64*");
  assert_fails (clwrap_context_new_team (twice, 2, &error), CLWRAP_ERROR_INVALID,
                "*are one context");
  assert_fails (clwrap_context_new_team (nested, 1, &error), CLWRAP_ERROR_INVALID,
                "*itself a team");
  assert_fails (clwrap_program_new_from_source (team, "bad.cl", "kernel void k (", NULL, &error),
                CLWRAP_ERROR_BUILD, "cannot build bad.cl*");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/part/moves-alone", test_part_moves_alone);
  g_test_add_func ("/part/must-lie-within", test_part_must_lie_within);
  rig_add_both_ways ("/part/is-checked", test_part_is_checked);
  rig_add_both_ways ("/team/is-like-one-device", test_team_is_like_one_device);
  g_test_add_func ("/team/work-groups-stay-whole", test_work_groups_stay_whole);
  g_test_add_func ("/team/queries-are-named", test_queries_are_named);
  g_test_add_func ("/team/unsafe-arguments-are-refused", test_unsafe_arguments_are_refused);
  rig_add_both_ways ("/team/host-memory-and-bound-arguments", test_host_memory_and_bound_arguments);
  g_test_add_func ("/team/is-checked", test_teams_are_checked);
  rig_add_both_ways ("/pieces/are-like-one-launch", test_pieces_are_like_one_launch);
  g_test_add_func ("/team/settings-reach-each-member", test_settings_reach_each_member);
  g_test_add_func ("/pieces/of-an-unaligned-view", test_stream_an_unaligned_view);
  g_test_add_func ("/pieces/move-each-byte-once", test_stream_moves_each_byte_once);
  return teams_run_tests ();
}
