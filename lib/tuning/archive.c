/* Chooses the tuning files for a workload, and turns a result into a candidate and back.  It reads
 * the source's files, and runs nothing on the device. */
#include "tuning/archive.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "platform/context.h"
#include "tuning/search.h"

void
clwrap_archive_clear (ClwrapArchive *archive)
{
  clwrap_result_clear (&archive->result);
  clwrap_source_digest_clear (&archive->source);
  g_clear_pointer (&archive->cache_path, g_free);
}

void
clwrap_archive_log (const ClwrapArchive *archive, const char *what, const char *detail)
{
  if (archive->settings->context->debug & CLWRAP_DEBUG_CACHE)
    clwrap_log ("tuning: %s: %s: %s", archive->result.fields[CLWRAP_RESULT_NAME], what, detail);
}

static char *
format_sizes (const gsize *sizes, gsize count, gboolean rounded)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < count; i++)
    {
      gsize size = sizes[i];

      if (rounded && size > 1)
        size = size > G_MAXSIZE / 2 ? G_MAXSIZE : (gsize) 1 << g_bit_storage (size - 1);
      g_string_append_printf (text, "%s%zu", i > 0 ? " " : "", size);
    }
  return g_string_free (text, FALSE);
}

static char *
format_tolerance (ClwrapTolerance tolerance)
{
  char absolute[G_ASCII_DTOSTR_BUF_SIZE], relative[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strjoin (" ", g_ascii_formatd (absolute, sizeof absolute, "%g", tolerance.absolute),
                    g_ascii_formatd (relative, sizeof relative, "%g", tolerance.relative), NULL);
}

/* text as it will be once it has been written to a tuning file and read back. */
static char *
field_text (const char *text)
{
  return g_strstrip (g_utf8_make_valid (text, -1));
}

/* Whether the file exists and is read-only.  Its mode counts too, since root may write to any file.
 */
static gboolean
is_shipped (const char *path)
{
  g_autofree char *dir = g_path_get_dirname (path);
  struct stat info;

  return stat (path, &info) == 0
         && ((info.st_mode & 0222) == 0 || faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) != 0
             || faccessat (AT_FDCWD, dir, W_OK, AT_EACCESS) != 0);
}

gboolean
clwrap_archive_open (ClwrapArchive *archive, const ClwrapTunerSettings *settings,
                     const ClwrapWorkload *workload, GError **error)
{
  g_auto (ClwrapCacheSettings) cache = clwrap_context_dup_cache_settings (settings->context);
  g_autofree char *program = g_path_get_basename (settings->name);
  char *const *device = settings->context->device->text;
  g_autofree char *driver = g_strconcat (device[CLWRAP_DEVICE_PLATFORM_NAME], " ",
                                         device[CLWRAP_DEVICE_DRIVER_VERSION], NULL);
  char **fields = archive->result.fields;
  gsize measured[CLWRAP_MAX_PROBLEM_SIZES];
  gsize n_sizes =
      settings->n_sizes > 0 ? settings->n_sizes : clwrap_workload_measure (workload, measured);
  const gsize *sizes = settings->n_sizes > 0 ? settings->sizes : measured;

  archive->settings = settings;
  archive->shipped = settings->file != NULL && is_shipped (settings->file);
  if (cache.mode != CLWRAP_CACHE_OFF && (settings->file == NULL || archive->shipped))
    archive->cache_path = clwrap_results_default_path (&cache);
  archive->cache_writable = archive->cache_path != NULL && cache.mode == CLWRAP_CACHE_ON;

  fields[CLWRAP_RESULT_NAME] = field_text (workload->name);
  fields[CLWRAP_RESULT_PROGRAM] = field_text (program);
  fields[CLWRAP_RESULT_SPACE] = clwrap_space_format (settings->space);
  fields[CLWRAP_RESULT_DEVICE] = field_text (device[CLWRAP_DEVICE_NAME]);
  fields[CLWRAP_RESULT_DRIVER] = field_text (driver);
  fields[CLWRAP_RESULT_SIZE_CLASS] = format_sizes (sizes, n_sizes, TRUE);
  fields[CLWRAP_RESULT_SIZE] = format_sizes (sizes, n_sizes, FALSE);
  fields[CLWRAP_RESULT_TOLERANCE] = format_tolerance (settings->tolerance);
  if (!clwrap_source_digest_make (&archive->source, settings, error))
    return FALSE;
  fields[CLWRAP_RESULT_SOURCE] = g_strdup (archive->source.digest);
  return TRUE;
}

static gboolean
has_same_size_and_tolerance (const ClwrapResult *stored, const ClwrapResult *wanted)
{
  const char *tolerance = stored->fields[CLWRAP_RESULT_TOLERANCE];

  return g_strcmp0 (stored->fields[CLWRAP_RESULT_SIZE], wanted->fields[CLWRAP_RESULT_SIZE]) == 0
         && (tolerance == NULL || g_str_equal (tolerance, wanted->fields[CLWRAP_RESULT_TOLERANCE]));
}

/* Lends the result for this release's digest of the source, or else for that of release 1.0. */
static const ClwrapResult *
find_result (const ClwrapArchive *archive, GArray *results)
{
  const ClwrapResult *result = clwrap_results_find (results, &archive->result);
  ClwrapResult wanted = archive->result;
  g_autofree char *old_digest = NULL;

  wanted.fields[CLWRAP_RESULT_SOURCE] = NULL;
  if (result != NULL || clwrap_results_find (results, &wanted) == NULL)
    return result;
  old_digest = clwrap_source_digest_make_old (&archive->source, archive->settings);
  wanted.fields[CLWRAP_RESULT_SOURCE] = old_digest;
  return old_digest != NULL ? clwrap_results_find (results, &wanted) : NULL;
}

/* Looks for the result in one file.  A search that is to replace it only checks the file. */
static gboolean
find_in (ClwrapArchive *archive, const char *path, ClwrapCandidate **stored, gboolean *checked,
         GError **error)
{
  g_autoptr (GArray) results = clwrap_results_read (path, error);
  g_autofree char *shown = g_utf8_make_valid (path, -1);
  const ClwrapResult *result;
  guint32 point;

  if (results == NULL || archive->settings->mode == CLWRAP_SEARCH_ALWAYS
      || archive->source.unknown != NULL || (result = find_result (archive, results)) == NULL)
    return results != NULL;
  if (!clwrap_space_parse_point (archive->settings->space, result->fields[CLWRAP_RESULT_VALUES],
                                 &point, error))
    {
      g_prefix_error (error, "the tuning file %s: the Values of %s: ", shown,
                      result->fields[CLWRAP_RESULT_NAME]);
      return FALSE;
    }
  *stored = clwrap_candidate_new (archive->settings->space, point);
  (*stored)->seconds = clwrap_result_get_seconds (result, CLWRAP_RESULT_SECONDS);
  (*stored)->default_seconds = clwrap_result_get_seconds (result, CLWRAP_RESULT_DEFAULT_SECONDS);
  (*stored)->from_file = TRUE;
  *checked = has_same_size_and_tolerance (result, &archive->result);
  clwrap_archive_log (archive, "found in", shown);
  return TRUE;
}

/* The cache directory comes first, since it holds what was found in place of a shipped result. */
gboolean
clwrap_archive_find (ClwrapArchive *archive, ClwrapCandidate **stored, gboolean *checked,
                     GError **error)
{
  const char *file = archive->settings->file;
  g_autoptr (GError) failure = NULL;

  *stored = NULL;
  if (archive->cache_path != NULL
      && !find_in (archive, archive->cache_path, stored, checked, &failure))
    clwrap_archive_log (archive, "not read", failure->message);
  if (file != NULL && !g_file_test (file, G_FILE_TEST_EXISTS))
    clwrap_archive_log (archive, "no such file", file);
  return *stored != NULL || file == NULL || find_in (archive, file, stored, checked, error);
}

static gboolean
has_own_file (const ClwrapArchive *archive)
{
  return archive->settings->file != NULL && !archive->shipped;
}

gboolean
clwrap_archive_prepare (ClwrapArchive *archive, GError **error)
{
  return !has_own_file (archive) || clwrap_results_prepare (archive->settings->file, error);
}

/* Another process that holds the file's lock costs only the next run a search. */
static gboolean
write_result (ClwrapArchive *archive, GError **error)
{
  const char *path = has_own_file (archive) ? archive->settings->file : archive->cache_path;
  g_autoptr (GError) failure = NULL;

  if (clwrap_results_prepare (path, &failure)
      && clwrap_results_write (path, &archive->result, &failure))
    return TRUE;
  if (has_own_file (archive) && failure->code != CLWRAP_ERROR_BUSY)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  clwrap_archive_log (archive, "not stored", failure->message);
  return TRUE;
}

gboolean
clwrap_archive_store (ClwrapArchive *archive, ClwrapCandidate *best, guint evaluations,
                      guint n_valid, GError **error)
{
  const ClwrapTunerSettings *settings = archive->settings;
  ClwrapResult *result = &archive->result;
  g_auto (ClwrapSourceDigest) now = { 0 };

  if (!clwrap_source_digest_make (&now, settings, error))
    return FALSE;
  /* Each candidate reads the files afresh, so the winner may never have been checked on this text.
   */
  if (!g_str_equal (now.digest, archive->source.digest))
    return clwrap_fail (error, CLWRAP_ERROR_FILE, "the source changed during the search");
  result->fields[CLWRAP_RESULT_VALUES] = clwrap_candidate_format (best);
  result->fields[CLWRAP_RESULT_SEARCH] = g_strdup_printf (
      "%s, %u of %u", clwrap_strategy_name (settings->strategy), evaluations, n_valid);
  clwrap_result_set_seconds (result, CLWRAP_RESULT_SECONDS, best->seconds);
  clwrap_result_set_seconds (result, CLWRAP_RESULT_DEFAULT_SECONDS, best->default_seconds);

  if (settings->context->debug & (CLWRAP_DEBUG_SYNC | CLWRAP_DEBUG_CHECK))
    clwrap_archive_log (archive, "not stored", "sync and check distort the times");
  else if (archive->source.unknown != NULL)
    clwrap_archive_log (archive, "not stored", archive->source.unknown);
  else if (!has_own_file (archive) && !archive->cache_writable)
    clwrap_archive_log (archive, "not stored", "the cache is off or read-only");
  else
    return write_result (archive, error);
  return TRUE;
}
