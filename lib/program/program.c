/* The public calls on programs.  A program never changes once it is made, so it has no lock. */
#include "program/program.h"

#include "base/process.h"
#include "program/caching.h"
#include "program/precision-types.h"
#include "program/spirv.h"
#include "program-cache/file.h"

struct _ClwrapProgram
{
  gatomicrefcount refs;
  ClwrapContext *context;
  gboolean owns_context;
  ClwrapCaching *caching;
  GPtrArray *signatures;
  GHashTable *by_name;
  const char **names;
  char *log;
  ClwrapAttachments attachments;
};

static ClwrapProgram *
program_new (ClwrapContext *context, const ClwrapSource *source, ClwrapCaching *caching)
{
  ClwrapProgram *program = g_new0 (ClwrapProgram, 1);
  g_autofree char *file = g_path_get_basename (source->name);
  g_autoptr (GVariant) packed = NULL;
  g_autofree char *log = NULL;

  g_variant_get (caching->build->details, "(s@" CLWRAP_SIGNATURES_FORMAT ")", &log, &packed);
  g_atomic_ref_count_init (&program->refs);
  program->context = clwrap_context_ref (context);
  program->owns_context = TRUE;
  program->caching = caching;
  program->log = clwrap_source_map_log (source, log);
  program->signatures = clwrap_signatures_unpack (packed, file);
  program->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  program->names = g_new0 (const char *, program->signatures->len + 1);
  for (guint i = 0; i < program->signatures->len; i++)
    {
      ClwrapSignature *signature = program->signatures->pdata[i];

      program->names[i] = signature->name;
      g_hash_table_insert (program->by_name, signature->name, signature);
    }
  return program;
}

static void
report_failure (const ClwrapSource *source, const GError *failure, GError **error)
{
  g_autofree char *log = NULL;

  if (failure->code != CLWRAP_ERROR_BUILD)
    {
      clwrap_set_error (error, (ClwrapError) failure->code, "cannot build %s: %s", source->name,
                        failure->message);
      return;
    }
  log = clwrap_source_map_log (source, failure->message);
  clwrap_set_error (error, CLWRAP_ERROR_BUILD, "cannot build %s: %s\n%s", source->name,
                    clwrap_cl_status_name (CL_BUILD_PROGRAM_FAILURE), log);
}

ClwrapProgram *
clwrap_program_new_from_sources (ClwrapContext *context, const char *const *names,
                                 const char *const *sources, gsize n_sources,
                                 ClwrapBuildOptions *options, GError **error)
{
  g_return_val_if_fail (context != NULL && (names != NULL || n_sources == 0), NULL);
  for (gsize i = 0; i < n_sources; i++)
    g_return_val_if_fail (names[i] != NULL, NULL);

  if (!clwrap_process_check (error))
    return NULL;
  for (gboolean cautious = FALSE;; cautious = TRUE)
    {
      g_autoptr (ClwrapSource) source =
          clwrap_source_new (names, sources, n_sources, options, cautious, error);
      g_autoptr (GError) failure = NULL;
      ClwrapCaching *caching;

      if (source == NULL)
        return NULL;
      if (clwrap_precision_check (source->finder->options, context->device, &failure)
          && (caching = clwrap_caching_begin (context, source, &failure)) != NULL)
        return program_new (context, source, caching);
      if (cautious || strstr (failure->message, CLWRAP_MISJUDGED) == NULL)
        {
          report_failure (source, failure, error);
          return NULL;
        }
    }
}

static ClwrapProgram *
program_new_from_module (ClwrapContext *context, const char *name, GBytes *module,
                         ClwrapBuildOptions *options, GError **error)
{
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) failure = NULL;
  ClwrapCaching *caching;

  if (!clwrap_process_check (error)
      || (source = clwrap_source_new_module (name, module, options, error)) == NULL)
    return NULL;
  if ((caching = clwrap_caching_begin (context, source, &failure)) != NULL)
    return program_new (context, source, caching);
  report_failure (source, failure, error);
  return NULL;
}

ClwrapProgram *
clwrap_program_new_from_spirv (ClwrapContext *context, const char *name, gconstpointer data,
                               gsize size, ClwrapBuildOptions *options, GError **error)
{
  g_autoptr (GBytes) module = NULL;

  g_return_val_if_fail (context != NULL && (data != NULL || size == 0), NULL);

  if (size > CLWRAP_MAX_SOURCE_SIZE)
    {
      clwrap_set_error (error, CLWRAP_ERROR_LIMIT,
                        "a SPIR-V module of %zu bytes is larger than the limit of %zu MiB", size,
                        CLWRAP_MAX_SOURCE_SIZE >> 20);
      return NULL;
    }
  module = g_bytes_new (data, size);
  return program_new_from_module (context, name != NULL ? name : "<module>", module, options,
                                  error);
}

ClwrapProgram *
clwrap_program_new_from_file (ClwrapContext *context, const char *path, ClwrapBuildOptions *options,
                              GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  g_return_val_if_fail (context != NULL && path != NULL, NULL);

  if ((bytes = clwrap_file_read (path, CLWRAP_MAX_SOURCE_SIZE, NULL, error)) == NULL)
    return NULL;
  if (clwrap_spirv_detect (bytes))
    return program_new_from_module (context, path, bytes, options, error);
  return clwrap_program_new_from_sources (context, &path, NULL, 1, options, error);
}

ClwrapProgram *
clwrap_program_new_from_source (ClwrapContext *context, const char *name, const char *source,
                                ClwrapBuildOptions *options, GError **error)
{
  g_return_val_if_fail (source != NULL, NULL);

  name = name != NULL ? name : "<source>";
  return clwrap_program_new_from_sources (context, &name, &source, 1, options, error);
}

ClwrapProgram *
clwrap_program_ref (ClwrapProgram *program)
{
  g_return_val_if_fail (program != NULL, NULL);

  g_atomic_ref_count_inc (&program->refs);
  return program;
}

ClwrapContext *
clwrap_program_get_context (ClwrapProgram *program)
{
  g_return_val_if_fail (program != NULL, NULL);

  return program->context;
}

const char *const *
clwrap_program_get_kernel_names (ClwrapProgram *program)
{
  g_return_val_if_fail (program != NULL, NULL);

  return program->names;
}

const ClwrapSignature *
clwrap_program_find_signature (ClwrapProgram *program, const char *name)
{
  return g_hash_table_lookup (program->by_name, name);
}

const char *
clwrap_program_get_signature (ClwrapProgram *program, const char *name)
{
  const ClwrapSignature *signature;

  g_return_val_if_fail (program != NULL && name != NULL, NULL);

  signature = clwrap_program_find_signature (program, name);
  return signature != NULL ? signature->text : NULL;
}

const char *
clwrap_program_get_log (ClwrapProgram *program)
{
  g_return_val_if_fail (program != NULL, NULL);

  return program->log;
}

ClwrapAttachments *
clwrap_program_get_attachments (ClwrapProgram *program)
{
  return &program->attachments;
}

void
clwrap_program_disown_context (ClwrapProgram *program)
{
  g_return_if_fail (program->owns_context);

  program->owns_context = FALSE;
  clwrap_context_unref (program->context);
}

void
clwrap_program_unref (ClwrapProgram *program)
{
  g_return_if_fail (program != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&program->refs))
    return;
  clwrap_attachments_clear (&program->attachments);
  clwrap_caching_end (program->caching);
  g_hash_table_unref (program->by_name);
  g_ptr_array_unref (program->signatures);
  g_free (program->names);
  g_free (program->log);
  if (program->owns_context)
    clwrap_context_unref (program->context);
  g_free (program);
}

gboolean
clwrap_program_is_from_cache (ClwrapProgram *program)
{
  g_return_val_if_fail (program != NULL, FALSE);

  return program->caching->hit;
}

gboolean
clwrap_program_store (ClwrapProgram *program, GError **error)
{
  g_return_val_if_fail (program != NULL, FALSE);

  return clwrap_process_check (error) && clwrap_caching_store (program->caching, error);
}

cl_program
clwrap_program_get_handle (ClwrapProgram *program)
{
  return program->caching->build->handle;
}

void
clwrap_program_note_launch (ClwrapProgram *program)
{
  program->caching->build->launched = TRUE;
}
