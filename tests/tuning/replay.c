#include "tuning/replay.h"

#include <math.h>

/* rows are lines cut at spaces, tabs and equals signs: NAME VALUE NAME VALUE ... TIME.  The first
 * is the default candidate's. */
static ClwrapSpace *
infer_space (GPtrArray *rows)
{
  char **first = rows->pdata[0];
  ClwrapSpace *space = clwrap_space_new ();
  g_autofree gint64 *values = g_new (gint64, rows->len);

  for (guint at = 0; at + 2 < g_strv_length (first); at += 2)
    {
      g_autoptr (ClwrapSpace) before = space;
      g_autoptr (GError) error = NULL;

      for (guint i = 0; i < rows->len; i++)
        {
          g_assert_cmpuint (g_strv_length (rows->pdata[i]), ==, g_strv_length (first));
          values[i] = g_ascii_strtoll (((char **) rows->pdata[i])[at + 1], NULL, 10);
        }
      space = clwrap_space_extend (before, first[at], 0, values, rows->len, values[0], &error);
      g_assert_no_error (error);
    }
  return space;
}

Replay
replay_load (const char *path)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  Replay replay = { .valid = g_array_new (FALSE, FALSE, sizeof (guint32)), .best = INFINITY };
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  g_file_get_contents (path, &text, NULL, &error);
  g_assert_no_error (error);
  lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    if (**line != '#' && *g_strstrip (*line) != '\0')
      g_ptr_array_add (rows, g_strsplit_set (*line, " \t=", -1));
  g_assert_cmpuint (rows->len, >, 0);
  replay.space = infer_space (rows);
  replay.times = g_new0 (double, replay.space->n_points);
  for (guint i = 0; i < rows->len; i++)
    {
      char **row = rows->pdata[i];
      g_autofree char *time = g_steal_pointer (&row[g_strv_length (row) - 1]);
      g_autofree char *values = g_strjoinv (" ", row);
      guint32 point;

      g_assert_true (clwrap_space_parse_point (replay.space, values, &point, NULL));
      replay.times[point] = g_ascii_strtod (time, NULL);
      replay.best = MIN (replay.best, replay.times[point]);
    }
  for (guint32 point = 0; point < replay.space->n_points; point++)
    if (replay.times[point] > 0)
      g_array_append_val (replay.valid, point);
  return replay;
}

void
replay_clear (Replay *replay)
{
  clwrap_space_unref (replay->space);
  g_array_unref (replay->valid);
  g_free (replay->times);
}

typedef struct
{
  const Replay *replay;
  guint left;
  double best;
} Run;

static gboolean
look_up (guint32 point, double *cost, gpointer data)
{
  Run *run = data;

  *cost = run->replay->times[point];
  run->best = MIN (run->best, *cost);
  return --run->left > 0;
}

double
replay_search (const Replay *replay, ClwrapStrategy strategy, guint32 seed, guint budget)
{
  g_autoptr (GArray) valid = g_array_copy (replay->valid);
  Run run = { replay, budget, INFINITY };

  clwrap_search (replay->space, valid, strategy, seed, look_up, &run);
  return run.best / replay->best;
}
