/* A tuner's settings, as a search sees them. */
#pragma once

#include "tuning/compare.h"
#include "tuning/space.h"

#define CLWRAP_MAX_PROBLEM_SIZES 8

/* Everything that a search is told.  Text is GRefString, so that a copy is cheap. */
typedef struct
{
  ClwrapContext *context;
  char *name;
  char *source; /* NULL if name is a path */
  ClwrapBuildOptions *options;
  ClwrapSpace *space;
  char *file;      /* or NULL */
  GError *problem; /* the first setting that made no sense */

  ClwrapConstraintFunc constraint;
  gpointer constraint_data;
  ClwrapReferenceFunc reference;
  gpointer reference_data;
  ClwrapProgressFunc progress;
  gpointer progress_data;

  ClwrapTolerance tolerance;
  ClwrapSearchMode mode;
  ClwrapStrategy strategy;
  guint32 seed;
  guint max_evaluations;
  double max_seconds;
  guint warm_ups, repeats;
  gsize sizes[CLWRAP_MAX_PROBLEM_SIZES];
  gsize n_sizes;
} ClwrapTunerSettings;

/* A copy of the settings, for g_auto (ClwrapTunerSettings).  Takes the tuner's lock. */
ClwrapTunerSettings clwrap_tuner_dup_settings (ClwrapTuner *tuner);
void clwrap_tuner_settings_clear (ClwrapTunerSettings *settings);

/* Tells whether clwrap_tuner_cancel() has been called since this last was. */
gboolean clwrap_tuner_take_cancellation (ClwrapTuner *tuner);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapTunerSettings, clwrap_tuner_settings_clear)
