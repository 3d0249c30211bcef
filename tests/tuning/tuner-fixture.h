/* What the tests of the autotuner share. */
#pragma once

#include <clwrap/interop.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "layer/layer.h"
#include "support/support.h"

#define N 64

extern GError *error;

typedef struct
{
  ClwrapContext *context;
  char *dir; /* the cache's */
  ClwrapTuner *tuner;
  ClwrapArray *x, *y; /* both 1, 2, 3 and so on */

  GString *log; /* a line for each candidate that was tried */
  double least;
  guint done, total, cancel_at;
  guint runs;
  gboolean nests_for_ever;
} Fixture;

gboolean note_progress (ClwrapCandidate *latest, ClwrapCandidate *best, guint done, guint total,
                        gpointer data);
void renew_tuner (Fixture *fixture, ClwrapBuildOptions *options);
void set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data);
void tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data);
ClwrapRange items (gsize count);

/* Adds 12 to y in `steps` launches.  With 5 or more, rounding makes that too little. */
gboolean add_in_steps (ClwrapCandidate *candidate, gpointer data, GError **failure);
void add_steps (Fixture *fixture, gint64 last, gint64 default_value);
ClwrapCandidate *tune_with (Fixture *fixture, ClwrapRunFunc func);

/* Returns how many candidates were tried. */
guint tune_steps (Fixture *fixture);

#define ADD(path, test) g_test_add ("/tuner/" path, Fixture, NULL, set_up, test, tear_down)

void add_source_digest_tests (void);
void add_stored_result_tests (void);
