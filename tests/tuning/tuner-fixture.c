#include "tuning/tuner-fixture.h"

GError *error;

gboolean
note_progress (ClwrapCandidate *latest, ClwrapCandidate *best, guint done, guint total,
               gpointer data)
{
  Fixture *fixture = data;
  g_autofree char *values = clwrap_candidate_format (latest);
  const GError *reason = clwrap_candidate_get_error (latest);

  if (done == 1)
    {
      g_string_truncate (fixture->log, 0);
      fixture->least = INFINITY;
    }
  g_assert_cmpuint (done, ==, done == 1 ? 1 : fixture->done + 1);
  fixture->done = done;
  fixture->total = total;
  g_string_append_printf (fixture->log, "%s: %s\n", values,
                          reason != NULL ? reason->message : "ok");
  g_assert_true ((reason == NULL) == (clwrap_candidate_get_seconds (latest) > 0));
  if (reason == NULL)
    fixture->least = MIN (fixture->least, clwrap_candidate_get_seconds (latest));
  g_assert_cmpfloat (best != NULL ? clwrap_candidate_get_seconds (best) : INFINITY, ==,
                     fixture->least);
  return done != fixture->cancel_at;
}

void
renew_tuner (Fixture *fixture, ClwrapBuildOptions *options)
{
  g_autofree char *path = support_data_path ("tuning/tuned.cl");

  g_clear_pointer (&fixture->tuner, clwrap_tuner_unref);
  fixture->tuner = clwrap_tuner_new (fixture->context, path, NULL, options);
  clwrap_tuner_set_progress (fixture->tuner, note_progress, fixture);
  clwrap_tuner_set_strategy (fixture->tuner, CLWRAP_STRATEGY_EXHAUSTIVE, 0);
  clwrap_tuner_set_repeats (fixture->tuner, 1, 3);
  fixture->done = 0;
}

void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  float values[N];

  for (int i = 0; i < N; i++)
    values[i] = (float) i + 1;
  *fixture = (Fixture){ .context = support_context (),
                        .dir = support_make_dir (),
                        .log = g_string_new (NULL) };
  clwrap_context_set_cache_dir (fixture->context, fixture->dir);
  assert_ok (fixture->x =
                 clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  assert_ok (fixture->y =
                 clwrap_array_new_copy (fixture->context, CLWRAP_FLOAT, N, values, &error));
  renew_tuner (fixture, NULL);
}

void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  float x[N], y[N];

  assert_ok (clwrap_array_read (fixture->x, 0, N, x, &error)
             && clwrap_array_read (fixture->y, 0, N, y, &error));
  for (int i = 0; i < N; i++)
    g_assert_true (x[i] == (float) i + 1 && y[i] == x[i]);
  clwrap_array_unref (fixture->x);
  clwrap_array_unref (fixture->y);
  clwrap_tuner_unref (fixture->tuner);
  clwrap_context_unref (fixture->context);
  g_string_free (fixture->log, TRUE);
  g_free (fixture->dir);
  g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);
}

ClwrapRange
items (gsize count)
{
  return clwrap_range_with_local (clwrap_range_1d (count), 1, 1, 1);
}

gboolean
add_in_steps (ClwrapCandidate *candidate, gpointer data, GError **failure)
{
  Fixture *fixture = data;
  g_autoptr (ClwrapKernel) kernel =
      clwrap_kernel_new (clwrap_candidate_get_program (candidate), "add", failure);
  gint64 steps = clwrap_candidate_get (candidate, "steps");

  fixture->runs++;
  for (gint64 i = 0; i < steps; i++)
    if (!clwrap_kernel_run (kernel, items (N), failure, fixture->y, 12 / steps))
      return FALSE;
  return TRUE;
}

void
add_steps (Fixture *fixture, gint64 last, gint64 default_value)
{
  clwrap_tuner_add_range (fixture->tuner, "steps", CLWRAP_ROLE_NONE, 1, last, 1, default_value);
}

ClwrapCandidate *
tune_with (Fixture *fixture, ClwrapRunFunc func)
{
  fixture->done = fixture->runs = 0;
  return clwrap_tuner_tune_func (fixture->tuner, "twelve", func, fixture, &error,
                                 clwrap_in (fixture->x), fixture->y);
}

guint
tune_steps (Fixture *fixture)
{
  g_autoptr (ClwrapCandidate) best = NULL;

  assert_ok (best = tune_with (fixture, add_in_steps));
  g_assert_true (clwrap_candidate_is_from_file (best) == (fixture->done == 0));
  g_assert_nonnull (clwrap_candidate_get_program (best));
  return fixture->done;
}
