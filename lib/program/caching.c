/* Gets a program's build from memory or from the disk, and decides when to store it.
 *
 * Where a binary is cheap to get, it is stored as soon as it is built.  Where getting it compiles
 * every kernel, that cost is kept off the way to the first result and out of an edit-and-run loop:
 *
 * - A program is stored when it is released, and so with the code for its launches.
 * - A large one is stored only when its key comes a second time.
 * - One that an earlier process never released is stored at once, for this one will not either.
 * - A primitive is stored at once.  Its program has only the kernels that are about to run, and
 *   lasts as long as its context, which many processes never release.
 * - A binary taken before any launch is replaced, once, by one taken after. */
#include "program/caching.h"

#include <signal.h>
#include <unistd.h>

#include "base/process.h"
#include "command/wait.h"
#include "program/compiler.h"
#include "program/identity.h"
#include "program/instances.h"
#include "profiling/counters.h"
#include "profiling/recorder.h"
#include "program-cache/store.h"

#define LARGE_KERNEL_COUNT 32
#define LARGE_CODE_SIZE (128 << 10)

/* A process's id, and a number that tells it from others that had the same id. */
#define SEEN_DETAILS "(iu)"

#define log_cache(caching, format, ...)                                        \
  G_STMT_START                                                                 \
  {                                                                            \
    if ((caching)->context->debug & CLWRAP_DEBUG_CACHE)                        \
      clwrap_log ("cache: %s: " format, (caching)->source->name, __VA_ARGS__); \
  }                                                                            \
  G_STMT_END

static gboolean
is_costly (const ClwrapCaching *caching)
{
  return (caching->context->device->quirks & CLWRAP_QUIRK_COSTLY_BINARY) != 0
         && !caching->source->options->linkable;
}

static gboolean
write_entry (ClwrapCaching *caching, ClwrapStoreKind kind, const char *key, guint32 flags,
             GVariant *details, GBytes *binary, GError **error)
{
  g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (details);
  ClwrapEntry entry = { flags, caching->label, bytes, binary };

  return clwrap_store_write (&caching->settings, kind, key, &entry, error);
}

/* The new program finds, in the driver's own cache, all that was compiled for the old one. */
static GBytes *
get_later_binary (ClwrapCaching *caching, GError **error)
{
  ClwrapFamily *family = caching->context->family;
  g_auto (cl_program) again = clwrap_compiler_run (family, &caching->input, NULL, error);

  return again != NULL ? clwrap_compiler_get_binary (family, again, error) : NULL;
}

static gboolean
store_locked (ClwrapCaching *caching, GError **error)
{
  ClwrapBuild *build = caching->build;
  gboolean launched = build->launched;
  gboolean improvable = launched && caching->improves;
  g_auto (ClwrapEntry) present = { 0 };
  g_autoptr (GBytes) binary = NULL;
  gboolean early = FALSE;
  guint64 start;

  clwrap_assert_locked (&build->lock);
  if (build->key == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s", caching->unknown);
  if (!clwrap_store_prepare (&caching->settings, error))
    return FALSE;
  if (clwrap_store_read (&caching->settings, CLWRAP_STORE_PROGRAM, build->key, &present, NULL)
      && !((present.flags & CLWRAP_ENTRY_EARLY) && improvable))
    return TRUE;

  /* A launch is compiled when it runs.  If one has failed, the caller's next wait reports that. */
  if (launched && is_costly (caching))
    clwrap_queue_finish (caching->context->queue, "storing a program", NULL);
  start = clwrap_now ();
  if (build->binary == CLWRAP_BINARY_EARLY && improvable)
    binary = get_later_binary (caching, error);
  else
    {
      if (build->binary == CLWRAP_BINARY_UNASKED)
        build->binary =
            is_costly (caching) && !launched ? CLWRAP_BINARY_EARLY : CLWRAP_BINARY_FINAL;
      early = build->binary == CLWRAP_BINARY_EARLY;
      binary = clwrap_compiler_get_binary (caching->context->family, build->handle, error);
    }
  if (binary == NULL
      || !write_entry (caching, CLWRAP_STORE_PROGRAM, build->key, early ? CLWRAP_ENTRY_EARLY : 0,
                       build->details, binary, error))
    return FALSE;
  clwrap_store_remove (&caching->settings, CLWRAP_STORE_SEEN, build->key);
  clwrap_count (caching->context, CLWRAP_COUNTER_CACHE_STORES, 1);
  clwrap_record_program (caching->context, CLWRAP_ACTIVITY_CACHE_STORE, caching->source->name,
                         start, TRUE);
  log_cache (caching, "stored %zu bytes as %.12s%s", g_bytes_get_size (binary), build->key,
             early                    ? ", before any launch"
             : present.binary != NULL ? ", in place of an earlier binary"
                                      : "");
  return TRUE;
}

static void
store_or_log (ClwrapCaching *caching)
{
  g_autoptr (GError) error = NULL;

  if (!store_locked (caching, &error))
    log_cache (caching, "not stored: %s", error->message);
}

static ClwrapAtRelease
after_store (const ClwrapCaching *caching)
{
  return caching->build->binary != CLWRAP_BINARY_FINAL && !caching->source->options->transient
                 && caching->settings.mode == CLWRAP_CACHE_ON
             ? CLWRAP_AT_RELEASE_IMPROVE
             : CLWRAP_AT_RELEASE_NOTHING;
}

gboolean
clwrap_caching_store (ClwrapCaching *caching, GError **error)
{
  gboolean stored;

  clwrap_lock (&caching->build->lock);
  if ((stored = store_locked (caching, error)))
    caching->at_release = after_store (caching);
  else
    g_prefix_error (error, "cannot store %s: ", caching->source->name);
  clwrap_unlock (&caching->build->lock);
  return stored;
}

static guint32
process_token (void)
{
  static gsize token;

  if (g_once_init_enter (&token))
    g_once_init_leave (&token, (guint32) clwrap_now () | 1);
  return (guint32) token;
}

static gboolean
note_seen (ClwrapCaching *caching, guint32 flags, GError **error)
{
  g_autoptr (GVariant) details =
      g_variant_ref_sink (g_variant_new (SEEN_DETAILS, (gint32) getpid (), process_token ()));

  return write_entry (caching, CLWRAP_STORE_SEEN, caching->build->key, flags, details, NULL, error);
}

typedef enum
{
  FIRST_TIME,
  SEEN_BEFORE,
  ABANDONED, /* by a process that ended without releasing it */
} History;

static History
read_history (ClwrapCaching *caching)
{
  g_auto (ClwrapEntry) note = { 0 };
  g_autoptr (GVariant) details = NULL;
  guint32 token;
  gint32 pid;

  if (!clwrap_store_read (&caching->settings, CLWRAP_STORE_SEEN, caching->build->key, &note, NULL))
    return FIRST_TIME;
  if (note.flags & CLWRAP_ENTRY_RELEASED)
    return SEEN_BEFORE;
  details = clwrap_entry_get_details (&note, SEEN_DETAILS);
  g_variant_get (details, SEEN_DETAILS, &pid, &token);
  if (pid == getpid ())
    return token == process_token () ? FIRST_TIME : ABANDONED;
  /* Signal 0 only asks whether the process exists. */
  return pid > 0 && kill (pid, 0) == 0 ? SEEN_BEFORE : ABANDONED;
}

/* Decides when to store a build that is not on disk. */
static ClwrapAtRelease
plan_store (ClwrapCaching *caching)
{
  g_autoptr (GVariant) signatures = g_variant_get_child_value (caching->build->details, 1);
  g_autoptr (GError) error = NULL;
  gsize size = clwrap_source_get_size (caching->source);
  /* An early binary that can never be replaced would slow every later run. */
  gboolean at_once =
      !is_costly (caching) || (caching->source->options->store_at_once && caching->improves);
  History history = FIRST_TIME;

  if (at_once || (history = read_history (caching)) == ABANDONED)
    {
      if (!at_once)
        log_cache (caching, "%s", "storing now, because an earlier run never released it");
      store_or_log (caching);
      return after_store (caching);
    }
  if (!note_seen (caching, 0, &error))
    {
      log_cache (caching, "not stored: %s", error->message);
      return CLWRAP_AT_RELEASE_NOTHING;
    }
  if (history == SEEN_BEFORE
      || (g_variant_n_children (signatures) <= LARGE_KERNEL_COUNT && size <= LARGE_CODE_SIZE))
    return CLWRAP_AT_RELEASE_STORE;
  log_cache (caching, "%s", "not stored yet: it is large, and will be if it comes again unchanged");
  return CLWRAP_AT_RELEASE_NOTE;
}

static char *
explain_absence (ClwrapCaching *caching)
{
  const ClwrapSource *source = caching->source;
  g_autofree char *key = clwrap_identity_get_inputs_key (caching->context->device, source);
  g_autofree char *seen =
      clwrap_store_get_path (&caching->settings, CLWRAP_STORE_SEEN, caching->build->key);
  g_auto (ClwrapEntry) note = { 0 };
  g_autoptr (GVariant) before = NULL;
  g_autoptr (GVariant) now = NULL;
  char *changes;

  if (g_file_test (seen, G_FILE_TEST_EXISTS))
    return g_strdup ("it was compiled before, but not stored");
  if (!clwrap_store_read (&caching->settings, CLWRAP_STORE_INPUTS, key, &note, NULL))
    return g_strdup ("it has not been built for this device before");
  before = clwrap_entry_get_details (&note, CLWRAP_CACHE_FIELDS);
  now = clwrap_identity_list_inputs (caching->context->device, source);
  changes = clwrap_cache_explain (before, now);
  return changes != NULL
             ? changes
             : g_strdup (
                 "its inputs are the same, but its entry was evicted, removed or never written");
}

static void
note_inputs (ClwrapCaching *caching)
{
  const ClwrapSource *source = caching->source;
  g_autofree char *key = clwrap_identity_get_inputs_key (caching->context->device, source);
  g_autoptr (GVariant) inputs = clwrap_identity_list_inputs (caching->context->device, source);

  write_entry (caching, CLWRAP_STORE_INPUTS, key, 0, inputs, NULL, NULL);
}

/* Fills the build from the disk cache, or says why not. */
static gboolean
load (ClwrapCaching *caching, const ClwrapCompilerInput *input)
{
  ClwrapBuild *build = caching->build;
  const char *unusable = clwrap_store_why_unusable (&caching->settings, FALSE);
  g_auto (ClwrapEntry) entry = { 0 };
  g_autoptr (GError) error = NULL;
  g_autofree char *reason = NULL;

  if (build->key == NULL || unusable != NULL)
    {
      log_cache (caching, "miss: %s", unusable != NULL ? unusable : caching->unknown);
      return FALSE;
    }
  if (clwrap_store_read (&caching->settings, CLWRAP_STORE_PROGRAM, build->key, &entry, &error)
      && (build->handle =
              clwrap_compiler_load (caching->context->family, entry.binary, input, &error))
             != NULL)
    {
      build->details = clwrap_entry_get_details (&entry, CLWRAP_BUILD_DETAILS);
      build->binary = entry.flags & CLWRAP_ENTRY_EARLY ? CLWRAP_BINARY_EARLY : CLWRAP_BINARY_FINAL;
      if (clwrap_build_update_conclusions (build, caching->source))
        write_entry (caching, CLWRAP_STORE_PROGRAM, build->key, entry.flags, build->details,
                     entry.binary, NULL);
      log_cache (caching, "hit: loaded %.12s from the disk", build->key);
      return TRUE;
    }
  if (error->code == CLWRAP_ERROR_NOT_FOUND)
    log_cache (caching, "miss: %s", reason = explain_absence (caching));
  else if (error->code == CLWRAP_ERROR_FILE)
    log_cache (caching, "miss: %s", error->message);
  else
    {
      log_cache (caching, "miss: bad entry %.12s: %s", build->key, error->message);
      clwrap_store_remove (&caching->settings, CLWRAP_STORE_PROGRAM, build->key);
    }
  return FALSE;
}

static gboolean
obtain_locked (ClwrapCaching *caching, const ClwrapBuildRequest *request, GError **error)
{
  ClwrapBuild *build = caching->build;
  guint64 start = clwrap_now ();
  gboolean obtained;

  clwrap_assert_locked (&build->lock);
  if (build->handle != NULL)
    log_cache (caching, "hit: %s", "the context has built it already");
  caching->hit = build->handle != NULL || load (caching, &request->input);
  obtained = caching->hit || request->fill (build, caching->context->family, request, error);
  clwrap_record_program (caching->context,
                         caching->hit ? CLWRAP_ACTIVITY_CACHE_HIT : CLWRAP_ACTIVITY_BUILD,
                         caching->source->name, start, obtained);
  if (!obtained)
    return FALSE;
  clwrap_build_claim_if_stateful (caching->context->family, build, caching->source);
  clwrap_count (caching->context,
                caching->hit ? CLWRAP_COUNTER_CACHE_HITS : CLWRAP_COUNTER_CACHE_MISSES, 1);

  if (build->key == NULL || clwrap_store_why_unusable (&caching->settings, TRUE) != NULL)
    return TRUE;
  if (caching->hit && clwrap_store_touch (&caching->settings, build->key))
    caching->at_release = after_store (caching);
  else if (!caching->source->options->transient)
    {
      note_inputs (caching);
      caching->at_release = plan_store (caching);
    }
  return TRUE;
}

/* For `clwrap cache list`: the program, a line break and the device. */
static char *
make_label (ClwrapDevice *device, const ClwrapSource *source)
{
  g_autofree char *name = g_strdelimit (g_strdup (source->name), "\n", ' ');

  return g_strconcat (name, "\n", device->text[CLWRAP_DEVICE_NAME], NULL);
}

/* Returns with the build's lock held. */
static ClwrapBuild *
acquire_and_lock (ClwrapFamily *family, const char *key, gboolean is_link)
{
  for (;;)
    {
      ClwrapBuild *build = clwrap_build_acquire (family, key, is_link);

      clwrap_lock (&build->lock);
      if (!build->claimed)
        return build;
      clwrap_unlock (&build->lock);
      clwrap_build_release (family, build, FALSE);
    }
}

static ClwrapCaching *
begin (ClwrapContext *context, const ClwrapBuildRequest *request, GError **error)
{
  ClwrapCaching *caching = g_new0 (ClwrapCaching, 1);
  ClwrapSource *source = request->source;
  g_autofree char *key =
      clwrap_identity_get_key (context->device, source, request->variant, &caching->unknown);
  gboolean ok;

  caching->context = context;
  caching->source = clwrap_source_ref (source);
  caching->settings = clwrap_context_dup_cache_settings (context);
  caching->label = make_label (context->device, source);
  /* Without its own cache, PoCL would compile everything again and give no better binary. */
  caching->improves = is_costly (caching) && g_strcmp0 (g_getenv ("POCL_KERNEL_CACHE"), "0") != 0;
  if (caching->improves)
    caching->input = request->input;
  if (caching->input.parts != NULL)
    g_ptr_array_ref (caching->input.parts);
  caching->build = acquire_and_lock (context->family, key, source->parts != NULL);
  ok = obtain_locked (caching, request, error);
  clwrap_unlock (&caching->build->lock);
  if (!ok)
    g_clear_pointer (&caching, clwrap_caching_end);
  return caching;
}

/* A flag that the source does not use makes the driver take it for another program. */
static ClwrapCaching *
begin_instance (ClwrapContext *context, ClwrapBuildRequest request, guint number, GError **error)
{
  g_autofree char *flags = g_strdup_printf ("%s-DCLWRAP_INSTANCE=%u ", request.input.flags, number);
  g_autofree char *variant = g_strdup_printf ("instance %u", number);
  ClwrapCaching *caching;

  request.input.flags = flags;
  request.variant = variant;
  if ((caching = begin (context, &request, error)) != NULL)
    caching->flags = g_steal_pointer (&flags);
  return caching;
}

ClwrapCaching *
clwrap_caching_begin (ClwrapContext *context, const ClwrapBuildRequest *request, GError **error)
{
  const char *digest = request->source->digest;
  ClwrapCaching *caching;
  guint number;

  if (!(context->device->quirks & CLWRAP_QUIRK_SHARES_VARIABLES) || request->input.linkable
      || request->input.flags == NULL)
    return begin (context, request, error);
  while ((number = clwrap_instances_take_number (digest)) == 0)
    {
      caching = begin (context, request, error);
      if (caching == NULL || !caching->build->claimed || clwrap_instances_add (digest))
        return caching;
      /* Another thread has made the first one meanwhile. */
      clwrap_caching_end (caching);
    }
  return begin_instance (context, *request, number, error);
}

void
clwrap_caching_skip_improvement (ClwrapCaching *caching)
{
  CLWRAP_LOCK_SCOPE (&caching->build->lock);

  if (caching->at_release == CLWRAP_AT_RELEASE_IMPROVE)
    caching->at_release = CLWRAP_AT_RELEASE_NOTHING;
}

void
clwrap_caching_end (ClwrapCaching *caching)
{
  ClwrapBuild *build = caching->build;

  if (caching->at_release == CLWRAP_AT_RELEASE_NOTE)
    note_seen (caching, CLWRAP_ENTRY_RELEASED, NULL);
  else if (caching->at_release == CLWRAP_AT_RELEASE_STORE
           || (caching->at_release == CLWRAP_AT_RELEASE_IMPROVE && build->launched
               && caching->improves))
    {
      clwrap_lock (&build->lock);
      store_or_log (caching);
      clwrap_unlock (&build->lock);
    }
  clwrap_build_release (caching->context->family, build, !caching->source->options->transient);
  clwrap_cache_settings_clear (&caching->settings);
  g_clear_pointer (&caching->input.parts, g_ptr_array_unref);
  clwrap_source_unref (caching->source);
  g_free (caching->flags);
  g_free (caching->label);
  g_free (caching->unknown);
  g_free (caching);
}
