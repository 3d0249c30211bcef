/** @file
 * Profiles and traces. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup profile Profiles
 * @ingroup profiling
 * A profile covers every context and thread of the process.  Several can run at once, beside the
 * one that `CLWRAP_TRACE` starts.  See @ref profiler.
 * @{ */

/** What happened between clwrap_profile_start() and clwrap_profile_stop(), summed up by label. */
typedef struct _ClwrapProfile ClwrapProfile;

/** What a profile records.  Later releases may add kinds. */
typedef enum
{
  CLWRAP_ACTIVITY_LAUNCH = 0,      /**< A kernel, by its label. */
  CLWRAP_ACTIVITY_TO_DEVICE = 1,   /**< An upload, by its reason. */
  CLWRAP_ACTIVITY_TO_HOST = 2,     /**< A download, by its reason. */
  CLWRAP_ACTIVITY_STAGING = 3,     /**< A copy of a view within the device, by its reason. */
  CLWRAP_ACTIVITY_BUILD = 4,       /**< A program compiled from source, by its name. */
  CLWRAP_ACTIVITY_CACHE_HIT = 5,   /**< A program that needed no compiler, by its name. */
  CLWRAP_ACTIVITY_CACHE_STORE = 6, /**< A binary written to the disk cache, by its name. */
  CLWRAP_ACTIVITY_REGION = 7,      /**< A stretch of host code, by its name. */
} ClwrapActivityKind;

/** What a profile knows of each label.  Times are in seconds. */
typedef enum
{
  CLWRAP_STATISTIC_COUNT = 0,         /**< How often it happened. */
  CLWRAP_STATISTIC_TOTAL = 1,         /**< The sum of the times. */
  CLWRAP_STATISTIC_MEAN = 2,          /**< The mean time. */
  CLWRAP_STATISTIC_LEAST = 3,         /**< The shortest time. */
  CLWRAP_STATISTIC_MOST = 4,          /**< The longest time. */
  CLWRAP_STATISTIC_BYTES = 5,         /**< The bytes moved. */
  CLWRAP_STATISTIC_GB_PER_SECOND = 6, /**< Their rate, in 10^9 bytes a second. */
} ClwrapStatistic;

/** Starts a profile.  Unless @p trace_path is NULL, it also writes a Chrome trace to that file: the
 * twin of `CLWRAP_TRACE`.  The first launch on each context then waits, once, for those before it.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_FILE; #CLWRAP_ERROR_BUSY if another profile is writing to that file. */
CLWRAP_API ClwrapProfile *clwrap_profile_start (const char *trace_path, GError **error);

/** Waits for the launches and transfers queued so far, takes their times and closes the trace.
 * Stopping again does nothing.
 * @threadsafe
 * @errors #CLWRAP_ERROR_FILE if the trace is cut short.  It still opens, and the statistics are
 * whole. */
CLWRAP_API gboolean clwrap_profile_stop (ClwrapProfile *profile, GError **error);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapProfile *clwrap_profile_ref (ClwrapProfile *profile);

/** Gives up a reference.  The last one stops the profile.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_profile_unref (ClwrapProfile *profile);

/** Lists the labels of one kind, the largest total first.
 * @owned For `g_strfreev()`.
 * @threadsafe @nofail */
CLWRAP_API char **clwrap_profile_list_labels (ClwrapProfile *profile, ClwrapActivityKind kind);

/** Returns a statistic of one label, or of all labels of the kind for NULL.  It is 0 where nothing
 * was recorded.  While the profile runs, work on a device counts once the host has waited for it,
 * or sooner.
 * @threadsafe @nofail */
CLWRAP_API double clwrap_profile_get_statistic (ClwrapProfile *profile, ClwrapActivityKind kind,
                                                const char *label, ClwrapStatistic statistic);

/** Returns every statistic as a table for people to read.
 * @owned For `g_free()`.
 * @threadsafe @nofail */
CLWRAP_API char *clwrap_profile_format_summary (ClwrapProfile *profile);

/** Begins a named stretch of this thread's work, in every running profile.  Regions nest.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_profile_begin_region (const char *name);

/** Ends this thread's innermost region.  It does not wait for any device.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_profile_end_region (void);

/** Copies a note, such as `step 12`, that traces show with each launch that this thread makes from
 * now on.  NULL removes it.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_profile_set_note (const char *note);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapProfile, clwrap_profile_unref)

G_END_DECLS
