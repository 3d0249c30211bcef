/* The primitives that combine or keep elements by their runs, segments or indices. */
#include "primitives/keyed.h"

static Data *
count_new (const Trial *trial, gsize expected)
{
  Data *count = data_new (trial, "int", 1);

  data_set (count, 0, 0, expected);
  return count;
}

static gsize
count_runs (const Trial *trial)
{
  gsize runs = 0;

  for (gsize k = 0; k < trial->segments; k++)
    runs += trial->offsets[k] < trial->offsets[k + 1];
  return runs;
}

/* Too little, just enough or too much. */
static gsize
draw_room (gsize needed)
{
  return needed * random_below (5) / 2 + random_below (2) * (needed % 2);
}

static void
expect_heads (const Trial *trial, const Data *keys, Data *out)
{
  for (gsize k = 0, run = 0; k < trial->segments && run < out->n; k++)
    if (trial->offsets[k] < trial->offsets[k + 1])
      memmove (data_element (out, run++), data_element (keys, trial->offsets[k]), keys->size);
}

static void
expect_fold (const Trial *trial, const Data *values, gsize begin, gsize end, Data *out, gsize at)
{
  Folded folded = fold_start (trial);

  for (gsize i = begin; i < end; i++)
    fold_add (trial, &folded, values, i);
  fold_store (trial, &folded, out, at);
}

static void
try_reduce_by_key (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  gsize runs = count_runs (trial);
  g_autoptr (Data) keys = keys_in_runs (trial);
  g_autoptr (Data) values = values_new (trial, trial->fold->in, trial->n);
  g_autoptr (Data) out_keys =
      trial->number % 4 != 1 ? data_new (trial, keys->kind->name, draw_room (runs)) : NULL;
  g_autoptr (Data) out = data_new (trial, trial->fold->out, draw_room (runs) + 1);
  g_autoptr (Data) count = count_new (trial, runs);

  assert_ok (clwrap_reduce_by_key (trial->context, keys->array, array_or_null (values),
                                   array_or_null (out_keys), out->array, count->array, trial->op,
                                   &error));
  for (gsize k = 0, run = 0; k < trial->segments && run < out->n; k++)
    if (trial->offsets[k] < trial->offsets[k + 1])
      expect_fold (trial, values, trial->offsets[k], trial->offsets[k + 1], out, run++);
  assert_data (count);
  assert_numbers (out);
  if (out_keys == NULL)
    return;
  expect_heads (trial, keys, out_keys);
  assert_data (out_keys);
}

static void
try_scan_by_key (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  gboolean exclusive = random_below (2) == 0;
  gboolean in_place = g_strcmp0 (trial->fold->in, trial->fold->out) == 0 && random_below (3) == 0;
  g_autoptr (Data) keys = keys_in_runs (trial);
  g_autoptr (Data) values = values_new (trial, trial->fold->in, trial->n);
  g_autoptr (Data) other = in_place ? NULL : data_new (trial, trial->fold->out, trial->n);
  Data *out = in_place ? values : other;

  assert_ok (clwrap_scan_by_key (
      trial->context, keys->array, array_or_null (values), out->array, trial->op,
      exclusive ? CLWRAP_SCAN_EXCLUSIVE : CLWRAP_SCAN_INCLUSIVE, &error));
  for (gsize k = 0; k < trial->segments; k++)
    {
      Folded folded = fold_start (trial);

      for (gsize i = trial->offsets[k]; i < trial->offsets[k + 1]; i++)
        {
          Folded before = folded;

          fold_add (trial, &folded, values, i);
          fold_store (trial, exclusive ? &before : &folded, out, i);
        }
    }
  assert_numbers (out);
}

static void
try_unique (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  gsize runs = count_runs (trial);
  g_autoptr (Data) in = keys_in_runs (trial);
  g_autoptr (Data) other = trial->layout == WHOLE && random_below (4) == 0
                               ? NULL
                               : data_new (trial, in->kind->name, draw_room (runs));
  g_autoptr (Data) count = count_new (trial, runs);
  Data *out = other != NULL ? other : in;

  assert_ok (clwrap_unique (trial->context, in->array, out->array, count->array, &error));
  expect_heads (trial, in, out);
  assert_data (count);
  assert_data (out);
}

static void
try_reduce_segments (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autofree gsize *meant = NULL;
  g_autoptr (Data) offsets = offsets_new (trial, &meant);
  g_autoptr (Data) in = values_new (trial, trial->fold->in, trial->n);
  g_autoptr (Data) out = data_new (trial, trial->fold->out, trial->segments);

  assert_ok (clwrap_reduce_segments (trial->context, in->array, offsets->array, out->array,
                                     trial->op, &error));
  for (gsize k = 0; k < trial->segments; k++)
    expect_fold (trial, in, meant[k], meant[k + 1], out, k);
  assert_numbers (out);
}

/* Each segment has one index, and the elements of some are dealt out among the others. */
static void
try_scatter_reduce (const Trial *trial)
{
  static const gsize sizes[] = { 1, 200, 255, 256, 4096, 4097, 70000 };
  g_autoptr (GError) error = NULL;
  gsize bins = sizes[random_below (
      g_test_thorough () ? G_N_ELEMENTS (sizes) - (samples_are_small () ? 1 : 0) : 3)];
  g_autoptr (Data) indices = data_new (trial, "int", trial->n);
  g_autoptr (Data) in = values_new (trial, trial->fold->in, trial->n);
  g_autoptr (Data) out = values_new (trial, trial->fold->out, bins);
  g_autofree Folded *folded = g_new (Folded, bins);

  for (gsize bin = 0; bin < bins; bin++)
    {
      folded[bin] = fold_start (trial);
      fold_add (trial, &folded[bin], out, bin);
    }
  for (gsize k = 0; k < trial->segments; k++)
    for (gsize i = trial->offsets[k], bin = 0; i < trial->offsets[k + 1]; i++)
      {
        if (i == trial->offsets[k] || k % 3 == 1)
          bin = random_below (bins + bins / 8 + 2);
        data_set (indices, i, 0, bin <= bins || bin % 2 == 0 ? bin : -(Number) (bin - bins));
        if (bin < bins)
          fold_add (trial, &folded[bin], in, i);
      }
  data_upload (indices);
  assert_ok (clwrap_scatter_reduce (trial->context, array_or_null (in), indices->array, out->array,
                                    trial->op, &error));
  for (gsize bin = 0; bin < bins; bin++)
    fold_store (trial, &folded[bin], out, bin);
  assert_numbers (out);
}

/* Every other segment passes. */
static void
try_partition (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Data) in = data_new (trial, trial->keys->name, trial->n);
  g_autoptr (Data) other = trial->layout == WHOLE && random_below (4) == 0
                               ? NULL
                               : data_new (trial, in->kind->name, trial->n);
  g_autoptr (Data) count = count_new (trial, 0);
  g_autoptr (GByteArray) expected = g_byte_array_new ();
  g_autofree char *predicate = in->kind->first != NULL
                                   ? g_strdup_printf ("x%s > limit", in->kind->first)
                                   : g_strdup ("creal (x) > limit");
  Data *out = other != NULL ? other : in;
  guint passing = random_below (2);

  for (gsize k = 0; k < trial->segments; k++)
    for (gsize i = trial->offsets[k]; i < trial->offsets[k + 1]; i++)
      data_set (in, i, 0, k % 2 == passing ? 1 + random_below (100) : 0);
  data_upload (in);
  assert_ok (clwrap_partition (trial->context, in->array, out->array, count->array, predicate,
                               &error, clwrap_named ("limit", 0)));
  for (int passes = TRUE; passes >= FALSE; passes--)
    {
      gsize so_far = expected->len / in->size;

      data_set (count, 0, 0, so_far);
      for (gsize i = 0; i < in->n; i++)
        if ((data_get (in, i, 0) > 0) == passes)
          g_byte_array_append (expected, data_element (in, i), (guint) in->size);
    }
  for (gsize i = 0; i < in->n; i++)
    memcpy (data_element (out, i), expected->data + i * in->size, in->size);
  assert_data (count);

  /* The fourth lane of a vector of three is padding, which need not move. */
  (CLWRAP_TYPE_LANES (in->kind->type) == 3 ? assert_numbers : assert_data) (out);
}

void
add_run_tests (void)
{
  add_trials ("reduce-by-key", try_reduce_by_key,
              TAKES_KEYS | TAKES_FOLDS | TAKES_INDEX_FOLDS | TAKES_COUNTING,
              "native/float/sum/whole ~native/record/arg-min/column portable/int/compose/whole");
  add_trials ("scan-by-key", try_scan_by_key, TAKES_KEYS | TAKES_FOLDS | TAKES_COUNTING,
              "native/int/compose/whole portable/float/sum/whole");
  add_trials ("unique", try_unique, TAKES_KEYS, "native/half/-/whole portable/packed/-/whole");
  add_trials ("reduce-segments", try_reduce_segments, TAKES_FOLDS | TAKES_INDEX_FOLDS,
              "native/-/sum/whole portable/-/arg-min/whole portable/-/sum/whole");
  add_trials ("scatter-reduce", try_scatter_reduce, TAKES_FOLDS | TAKES_COUNTING | IS_SLOW,
              "native/-/sum/whole native/-/compose/whole portable/-/max/whole");
  add_trials ("partition", try_partition, TAKES_KEYS, "native/int/-/whole ~portable/int/-/whole");
}
