/* The setters of a tuner.  Its lock guards the settings, of which tune.c takes a copy. */
#include "tuning/tuner.h"

#include <math.h>
#include <stdatomic.h>

#include "base/lock.h"
#include "base/settings.h"
#include "base/process.h"
#include "platform/context.h"
#include "tuning/search.h"

#define MAX_REPEATS 10000

struct _ClwrapTuner
{
  gatomicrefcount refs;
  ClwrapLock lock;
  ClwrapTunerSettings settings;
  _Atomic gboolean cancelled;
};

ClwrapTuner *
clwrap_tuner_new (ClwrapContext *context, const char *name, const char *source,
                  ClwrapBuildOptions *options)
{
  ClwrapTuner *tuner;

  g_return_val_if_fail (context != NULL && (name != NULL || source != NULL), NULL);

  tuner = g_new0 (ClwrapTuner, 1);
  g_atomic_ref_count_init (&tuner->refs);
  clwrap_lock_init (&tuner->lock, CLWRAP_LOCK_INNERMOST);
  tuner->settings = (ClwrapTunerSettings){
    .context = clwrap_context_ref (clwrap_context_first_member (context)),
    .name = g_ref_string_new (name != NULL ? name : "<source>"),
    .source = source != NULL ? g_ref_string_new (source) : NULL,
    .options = clwrap_build_options_copy (options),
    .space = clwrap_space_new (),
    .tolerance.relative = 1e-4,
    .warm_ups = 1,
    .repeats = 5,
  };
  return tuner;
}

static char *
share_text (char *text)
{
  return text != NULL ? g_ref_string_acquire (text) : NULL;
}

ClwrapTunerSettings
clwrap_tuner_dup_settings (ClwrapTuner *tuner)
{
  ClwrapTunerSettings copy;

  clwrap_lock (&tuner->lock);
  copy = tuner->settings;
  copy.context = clwrap_context_ref (copy.context);
  copy.name = share_text (copy.name);
  copy.source = share_text (copy.source);
  copy.file = share_text (copy.file);
  copy.options = clwrap_build_options_ref (copy.options);
  copy.space = g_atomic_rc_box_acquire (copy.space);
  copy.problem = copy.problem != NULL ? g_error_copy (copy.problem) : NULL;
  clwrap_unlock (&tuner->lock);
  return copy;
}

void
clwrap_tuner_settings_clear (ClwrapTunerSettings *settings)
{
  g_clear_pointer (&settings->context, clwrap_context_unref);
  g_clear_pointer (&settings->name, g_ref_string_release);
  g_clear_pointer (&settings->source, g_ref_string_release);
  g_clear_pointer (&settings->file, g_ref_string_release);
  g_clear_pointer (&settings->options, clwrap_build_options_unref);
  g_clear_pointer (&settings->space, clwrap_space_unref);
  g_clear_error (&settings->problem);
}

ClwrapTuner *
clwrap_tuner_ref (ClwrapTuner *tuner)
{
  g_return_val_if_fail (tuner != NULL, NULL);

  g_atomic_ref_count_inc (&tuner->refs);
  return tuner;
}

void
clwrap_tuner_unref (ClwrapTuner *tuner)
{
  g_return_if_fail (tuner != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&tuner->refs))
    return;
  clwrap_tuner_settings_clear (&tuner->settings);
  clwrap_lock_clear (&tuner->lock);
  g_free (tuner);
}

/* Where to set an error about a setting, or NULL if one is set already.  Needs the tuner's lock. */
static GError **
first_error (ClwrapTuner *tuner)
{
  clwrap_assert_locked (&tuner->lock);
  return tuner->settings.problem == NULL ? &tuner->settings.problem : NULL;
}

/* Records message as the settings' error unless condition holds.  Needs the tuner's lock. */
static void
require (ClwrapTuner *tuner, gboolean condition, const char *message)
{
  if (!condition)
    clwrap_set_error (first_error (tuner), CLWRAP_ERROR_INVALID, "%s", message);
}

void
clwrap_tuner_add_list (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles,
                       const gint64 *values, gsize n_values, gint64 default_value)
{
  ClwrapSpace *larger;

  g_return_if_fail (tuner != NULL && name != NULL && (values != NULL || n_values == 0));

  clwrap_lock (&tuner->lock);
  larger = clwrap_space_extend (tuner->settings.space, name, roles, values, n_values, default_value,
                                first_error (tuner));
  if (larger != NULL)
    {
      clwrap_space_unref (tuner->settings.space);
      tuner->settings.space = larger;
    }
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_add_range (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles, gint64 first,
                        gint64 last, gint64 step, gint64 default_value)
{
  /* One value too many is enough to be refused. */
  gsize count =
      step > 0 && first <= last
          ? (gsize) MIN (((guint64) last - (guint64) first) / (guint64) step, CLWRAP_MAX_VALUES) + 1
          : 0;
  g_autofree gint64 *values = g_new (gint64, count);

  for (gsize i = 0; i < count; i++)
    values[i] = i == 0 ? first : values[i - 1] + step;
  clwrap_tuner_add_list (tuner, name, roles, values, count, default_value);
}

void
clwrap_tuner_add_powers_of_two (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles,
                                gint64 first, gint64 last, gint64 default_value)
{
  gint64 values[63];
  gsize count = 0;

  for (gsize bit = 0; bit < G_N_ELEMENTS (values); bit++)
    if ((gint64) 1 << bit >= first && (gint64) 1 << bit <= last)
      values[count++] = (gint64) 1 << bit;
  clwrap_tuner_add_list (tuner, name, roles, values, count, default_value);
}

void
clwrap_tuner_add_boolean (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles,
                          gboolean default_value)
{
  clwrap_tuner_add_range (tuner, name, roles, 0, 1, 1, default_value != FALSE);
}

void
clwrap_tuner_set_constraint (ClwrapTuner *tuner, ClwrapConstraintFunc func, gpointer user_data)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  tuner->settings.constraint = func;
  tuner->settings.constraint_data = user_data;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_reference (ClwrapTuner *tuner, ClwrapReferenceFunc func, gpointer user_data)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  tuner->settings.reference = func;
  tuner->settings.reference_data = user_data;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_progress (ClwrapTuner *tuner, ClwrapProgressFunc func, gpointer user_data)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  tuner->settings.progress = func;
  tuner->settings.progress_data = user_data;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_tolerance (ClwrapTuner *tuner, double absolute, double relative)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  require (tuner, absolute >= 0 && relative >= 0 && isfinite (absolute + relative),
           "a tuner's tolerances must be finite, and not negative");
  tuner->settings.tolerance = (ClwrapTolerance){ absolute, relative };
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_strategy (ClwrapTuner *tuner, ClwrapStrategy strategy, guint32 seed)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  require (tuner, clwrap_strategy_name (strategy) != NULL, "this release has no such strategy");
  tuner->settings.strategy = strategy;
  tuner->settings.seed = seed;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_budget (ClwrapTuner *tuner, guint evaluations, double seconds)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  require (tuner, seconds >= 0, "a tuner's budget of time must be 0 or more");
  tuner->settings.max_evaluations = evaluations;
  tuner->settings.max_seconds = seconds;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_repeats (ClwrapTuner *tuner, guint warm_ups, guint repeats)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  require (tuner, repeats > 0, "a tuner needs at least one timed run");
  if (MAX (warm_ups, repeats) > MAX_REPEATS)
    clwrap_set_error (first_error (tuner), CLWRAP_ERROR_LIMIT,
                      "a tuner's warm-ups or repeats are past the limit of %d", MAX_REPEATS);
  tuner->settings.warm_ups = warm_ups;
  tuner->settings.repeats = repeats;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_search_mode (ClwrapTuner *tuner, ClwrapSearchMode mode)
{
  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  require (tuner, (guint) mode <= CLWRAP_SEARCH_NEVER, "this release has no such search mode");
  tuner->settings.mode = mode;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_file (ClwrapTuner *tuner, const char *path)
{
  g_autofree char *expanded = path != NULL ? clwrap_expand_home (path) : NULL;

  g_return_if_fail (tuner != NULL);

  clwrap_lock (&tuner->lock);
  g_clear_pointer (&tuner->settings.file, g_ref_string_release);
  tuner->settings.file = path != NULL ? g_ref_string_new (expanded) : NULL;
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_set_problem_size (ClwrapTuner *tuner, const gsize *sizes, gsize n_sizes)
{
  g_return_if_fail (tuner != NULL && (sizes != NULL || n_sizes == 0));

  clwrap_lock (&tuner->lock);
  if (n_sizes > CLWRAP_MAX_PROBLEM_SIZES)
    clwrap_set_error (first_error (tuner), CLWRAP_ERROR_LIMIT,
                      "a problem's size has more numbers than the limit of %d",
                      CLWRAP_MAX_PROBLEM_SIZES);
  tuner->settings.n_sizes = MIN (n_sizes, CLWRAP_MAX_PROBLEM_SIZES);
  for (gsize i = 0; i < tuner->settings.n_sizes; i++)
    tuner->settings.sizes[i] = sizes[i];
  clwrap_unlock (&tuner->lock);
}

void
clwrap_tuner_cancel (ClwrapTuner *tuner)
{
  g_return_if_fail (tuner != NULL);

  tuner->cancelled = TRUE;
}

gboolean
clwrap_tuner_take_cancellation (ClwrapTuner *tuner)
{
  return atomic_exchange (&tuner->cancelled, FALSE);
}
