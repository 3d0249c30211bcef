#include "kernel/program.h"

#include "base/process.h"
#include "kernel/build-options.h"
#include "kernel/driver.h"
#include "kernel/probe.h"
#include "profiling/counters.h"

struct _ClwrapProgram
{
  gatomicrefcount refs;
  ClwrapContext *context;
  gboolean owns_context;
  cl_program handle;
  GPtrArray *signatures;
  GHashTable *by_name;
  const char **names;
  char *log;
  ClwrapAttachments attachments;
};

ClwrapProgram *
clwrap_program_new_from_sources (ClwrapContext *context, const char *const *names,
                                 const char *const *sources, gsize n_sources,
                                 ClwrapBuildOptions *options, GError **error)
{
  g_autoptr (ClwrapBuildOptions) snapshot = clwrap_build_options_copy (options);
  g_autoptr (GString) text = g_string_new (snapshot->prelude->str);
  g_autoptr (GArray) open_types = clwrap_open_types_new ();
  g_autoptr (GPtrArray) signatures = NULL;
  g_autoptr (GVariant) packed = NULL;
  g_auto (cl_program) handle = NULL;
  g_autofree char *log = NULL;
  g_autofree char *file = g_path_get_basename (names[n_sources - 1]);
  ClwrapProgram *program;

  if (!clwrap_process_check (error))
    return NULL;
  for (gsize i = 0; i < n_sources; i++)
    {
      g_autofree char *contents = sources != NULL ? g_strdup (sources[i]) : NULL;
      g_autofree char *dir = g_path_get_dirname (names[i]);

      if (contents == NULL && !g_file_get_contents (names[i], &contents, NULL, error))
        return NULL;
      g_string_append_printf (text, "#line 1 \"%s\"\n%s\n", names[i], contents);
      g_string_append_printf (snapshot->flags, "-I%s ", dir);
    }
  g_string_append (snapshot->flags, "-cl-kernel-arg-info");
  if ((handle =
           clwrap_driver_compile (context->family, text->str, snapshot->flags->str, &log, error))
          == NULL
      || (signatures = clwrap_signatures_read (handle, open_types, error)) == NULL
      || !clwrap_probe_types (context->family, text->str, snapshot->flags->str, open_types, error))
    return NULL;
  clwrap_count (context, CLWRAP_COUNTER_CACHE_MISSES, 1);
  packed = g_variant_ref_sink (clwrap_signatures_pack (signatures));
  program = g_new0 (ClwrapProgram, 1);
  g_atomic_ref_count_init (&program->refs);
  program->context = clwrap_context_ref (context);
  program->owns_context = TRUE;
  program->handle = g_steal_pointer (&handle);
  program->log = g_steal_pointer (&log);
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

void
clwrap_program_unref (ClwrapProgram *program)
{
  g_return_if_fail (program != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&program->refs))
    return;
  clwrap_attachments_clear (&program->attachments);
  clReleaseProgram (program->handle);
  g_hash_table_unref (program->by_name);
  g_ptr_array_unref (program->signatures);
  g_free (program->names);
  g_free (program->log);
  if (program->owns_context)
    clwrap_context_unref (program->context);
  g_free (program);
}

gboolean
clwrap_program_is_from_cache (G_GNUC_UNUSED ClwrapProgram *program)
{
  return FALSE;
}

gboolean
clwrap_program_store (G_GNUC_UNUSED ClwrapProgram *program, GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "there is no disk cache");
}

cl_program
clwrap_program_get_handle (ClwrapProgram *program)
{
  return program->handle;
}

void
clwrap_program_note_launch (G_GNUC_UNUSED ClwrapProgram *program)
{
}

ClwrapProgram *
clwrap_program_new_from_file (ClwrapContext *context, const char *path, ClwrapBuildOptions *options,
                              GError **error)
{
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
