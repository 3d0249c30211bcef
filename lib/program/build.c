/* Compiles a source and learns its signatures, and keeps each family's table of builds.  It does
 * not touch the disk cache. */
#include "program/build.h"

#include "base/error.h"
#include "program/compiler.h"
#include "source/call-graph.h"
#include "program/identity.h"
#include "program/precision-types.h"
#include "program/probe.h"

#define MAX_IDLE 32

typedef struct
{
  ClwrapLock lock;
  GHashTable *builds; /* by key */
  GQueue idle;        /* those without users, the oldest first */
} Table;

static void
build_free (gpointer data)
{
  ClwrapBuild *build = data;

  g_clear_pointer (&build->handle, clReleaseProgram);
  g_clear_pointer (&build->details, g_variant_unref);
  clwrap_lock_clear (&build->lock);
  g_free (build->key);
  g_free (build);
}

static gpointer
table_new (G_GNUC_UNUSED gpointer family)
{
  Table *table = g_new0 (Table, 1);

  clwrap_lock_init (&table->lock, CLWRAP_LOCK_INNERMOST);
  table->builds = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, build_free);
  return table;
}

static void
table_free (gpointer data)
{
  Table *table = data;

  g_hash_table_unref (table->builds);
  clwrap_lock_clear (&table->lock);
  g_free (table);
}

static ClwrapAttachmentKey table_key = { .create = table_new, .destroy = table_free };

ClwrapBuild *
clwrap_build_acquire (ClwrapFamily *family, const char *key)
{
  Table *table = clwrap_family_attached (family, &table_key);
  ClwrapBuild *build;

  clwrap_lock (&table->lock);
  if (key == NULL || (build = g_hash_table_lookup (table->builds, key)) == NULL)
    {
      build = g_new0 (ClwrapBuild, 1);
      clwrap_lock_init (&build->lock, CLWRAP_LOCK_BUILD);
      build->idle.data = build;
      build->key = g_strdup (key);
      if (key != NULL)
        g_hash_table_insert (table->builds, build->key, build);
    }
  else if (build->users == 0)
    g_queue_unlink (&table->idle, &build->idle);
  build->users++;
  clwrap_unlock (&table->lock);
  return build;
}

void
clwrap_build_release (ClwrapFamily *family, ClwrapBuild *build, gboolean keep)
{
  Table *table = clwrap_family_attached (family, &table_key);
  ClwrapBuild *dropped = build;

  clwrap_lock (&table->lock);
  if (--build->users > 0)
    dropped = NULL;
  else if (keep && build->key != NULL && build->handle != NULL)
    {
      g_queue_push_tail_link (&table->idle, &build->idle);
      dropped = table->idle.length > MAX_IDLE ? g_queue_pop_head_link (&table->idle)->data : NULL;
    }
  if (dropped != NULL && dropped->key != NULL)
    g_hash_table_steal (table->builds, dropped->key);
  clwrap_unlock (&table->lock);
  if (dropped != NULL)
    build_free (dropped);
}

cl_program
clwrap_build_compile_text (ClwrapFamily *family, const char *text, const char *flags, char **log,
                           GError **error)
{
  g_autofree char *all_flags = g_strconcat (flags, "-cl-kernel-arg-info", NULL);

  return clwrap_compiler_build (family, text, all_flags, log, error);
}

GPtrArray *
clwrap_build_read_padded_signatures (ClwrapFamily *family, const ClwrapSource *source,
                                     cl_program program, GArray *unresolved, GError **error)
{
  g_autoptr (GPtrArray) plain = clwrap_signatures_read (program, unresolved, error);
  g_autoptr (GPtrArray) full = NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;
  g_auto (cl_program) padded_program = NULL;

  if (plain == NULL)
    return NULL;
  for (guint i = 0; i < plain->len; i++)
    {
      const ClwrapSignature *signature = plain->pdata[i];

      if (signature->n_params == 0)
        g_string_append_printf (text, "#define %s(clwrap_void) %s (int clwrap_unused)\n",
                                signature->name, signature->name);
    }
  g_string_append (text, source->text->str);
  if ((padded_program =
           clwrap_build_compile_text (family, text->str, source->flags->str, NULL, &failure))
      == NULL)
    {
      if (failure->code == CLWRAP_ERROR_BUILD)
        return g_steal_pointer (&plain);
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  g_array_set_size (unresolved, 0);
  if ((full = clwrap_signatures_read (padded_program, unresolved, error)) == NULL)
    return NULL;
  /* Both are sorted by name. */
  for (guint i = 0; i < MIN (plain->len, full->len); i++)
    if (((ClwrapSignature *) plain->pdata[i])->n_params == 0)
      {
        gpointer padded = full->pdata[i];

        full->pdata[i] = plain->pdata[i];
        plain->pdata[i] = padded;
      }
  return g_steal_pointer (&full);
}

static gboolean
fill (ClwrapBuild *build, cl_program program, const char *log, GPtrArray *signatures)
{
  build->details = g_variant_ref_sink (
      g_variant_new ("(s@" CLWRAP_SIGNATURES_FORMAT ")", log, clwrap_signatures_pack (signatures)));
  build->handle = program;
  return TRUE;
}

static gboolean
compile_module (ClwrapBuild *build, ClwrapFamily *family, const ClwrapSource *source,
                GError **error)
{
  ClwrapSpirvTarget target;
  g_autoptr (GPtrArray) signatures = clwrap_spirv_read (source->module, &target, error);
  g_autofree char *log = NULL;
  cl_program program;

  if (signatures == NULL || !clwrap_compiler_check_spirv (family->device, &target, error))
    return FALSE;
  program = clwrap_compiler_build_spirv (family, source->module, source->flags->str, &log, error);
  return program != NULL && fill (build, program, log, signatures);
}

static gboolean
compile_source (ClwrapBuild *build, ClwrapFamily *family, const ClwrapSource *source,
                GError **error)
{
  const char *text = source->text->str, *flags = source->flags->str;
  g_autoptr (GArray) unresolved = clwrap_unresolved_types_new ();
  g_autoptr (GPtrArray) signatures = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *log = NULL;
  g_auto (cl_program) program = clwrap_build_compile_text (family, text, flags, &log, &failure);

  if (program != NULL)
    signatures = clwrap_signatures_read (program, unresolved, error);
  else if (failure->code != CLWRAP_ERROR_BUILD
           || !(family->device->quirks & CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS))
    g_propagate_error (error, g_steal_pointer (&failure));
  else if ((program = clwrap_compiler_build (family, text, flags, &log, error)) != NULL)
    signatures = clwrap_build_read_padded_signatures (family, source, program, unresolved, error);
  if (signatures == NULL)
    return FALSE;
  clwrap_precision_resolve (source->finder->options, unresolved);
  if (!clwrap_probe_types (family, text, flags, unresolved, error))
    return FALSE;

  if (source->unknown == NULL && !clwrap_identity_has_hidden_macros ())
    clwrap_grid_analyse (text, signatures);
  return fill (build, g_steal_pointer (&program), log, signatures);
}

gboolean
clwrap_build_compile (ClwrapBuild *build, ClwrapFamily *family, const ClwrapSource *source,
                      GError **error)
{
  return source->module != NULL ? compile_module (build, family, source, error)
                                : compile_source (build, family, source, error);
}
