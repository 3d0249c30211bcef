/* Keeps each family's table of builds, and the details that go with a cl_program.  It does not
 * touch the disk cache. */
#include "program/build.h"

#include "program/compiler.h"
#include "program/identity.h"
#include "source/call-graph.h"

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
  g_clear_pointer (&build->types, g_hash_table_unref);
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
clwrap_build_acquire (ClwrapFamily *family, const char *key, gboolean is_link)
{
  Table *table = clwrap_family_attached (family, &table_key);
  ClwrapBuild *build;

  clwrap_lock (&table->lock);
  if (key == NULL || (build = g_hash_table_lookup (table->builds, key)) == NULL)
    {
      build = g_new0 (ClwrapBuild, 1);
      clwrap_lock_init (&build->lock, is_link ? CLWRAP_LOCK_LINK : CLWRAP_LOCK_BUILD);
      build->idle.data = build;
      build->key = g_strdup (key);
      if ((build->listed = key != NULL))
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
  else if (keep && build->listed && build->handle != NULL)
    {
      g_queue_push_tail_link (&table->idle, &build->idle);
      dropped = table->idle.length > MAX_IDLE ? g_queue_pop_head_link (&table->idle)->data : NULL;
    }
  if (dropped != NULL && dropped->listed)
    g_hash_table_steal (table->builds, dropped->key);
  clwrap_unlock (&table->lock);
  if (dropped != NULL)
    build_free (dropped);
}

static GPtrArray *
unpack_signatures (const ClwrapBuild *build)
{
  g_autoptr (GVariant) packed = g_variant_get_child_value (build->details, 1);

  return clwrap_signatures_unpack (packed, "");
}

static void
set_details (ClwrapBuild *build, const char *log, GPtrArray *signatures)
{
  g_autoptr (GVariant) old = build->details;

  build->details = g_variant_ref_sink (
      g_variant_new ("(s@" CLWRAP_SIGNATURES_FORMAT ")", log, clwrap_signatures_pack (signatures)));
}

/* Through the stored form, so that the kernels have the same names cold and warm. */
static void
draw_conclusions (ClwrapBuild *build, const ClwrapSource *source)
{
  g_autoptr (GPtrArray) signatures = unpack_signatures (build);
  g_autofree char *log = NULL;

  if (signatures->len > 0 && !clwrap_identity_has_hidden_macros ())
    clwrap_source_examine_kernels (source, signatures);
  g_variant_get_child (build->details, 0, "s", &log);
  set_details (build, log, signatures);
}

void
clwrap_build_fill (ClwrapBuild *build, cl_program program, const char *log, GPtrArray *signatures,
                   const ClwrapSource *source)
{
  g_autoptr (GPtrArray) none = clwrap_signatures_new ();

  clwrap_assert_locked (&build->lock);
  set_details (build, log, signatures != NULL ? signatures : none);
  draw_conclusions (build, source);
  build->handle = program;
}

gboolean
clwrap_build_update_conclusions (ClwrapBuild *build, const ClwrapSource *source)
{
  g_autoptr (GVariant) packed = g_variant_get_child_value (build->details, 1);
  guint version = clwrap_signatures_get_version (packed);

  clwrap_assert_locked (&build->lock);
  if (version != CLWRAP_CALL_GRAPH_VERSION)
    draw_conclusions (build, source);
  return version < CLWRAP_CALL_GRAPH_VERSION;
}

void
clwrap_build_claim_if_stateful (ClwrapFamily *family, ClwrapBuild *build,
                                const ClwrapSource *source)
{
  g_autoptr (GVariant) packed = g_variant_get_child_value (build->details, 1);
  Table *table = clwrap_family_attached (family, &table_key);

  clwrap_assert_locked (&build->lock);
  /* A primitive is shared by all its callers, and keeps nothing between launches. */
  if (source->options->store_at_once)
    return;
  /* A driver that takes OpenCL C 2.0 without claiming it may not count such variables. */
  if (!clwrap_signatures_have_variables (packed)
      || !(clwrap_source_asks_for_c_2 (source)
           || clwrap_compiler_has_variables (family, build->handle)))
    return;
  build->claimed = TRUE;
  clwrap_lock (&table->lock);
  if (build->listed)
    g_hash_table_steal (table->builds, build->key);
  build->listed = FALSE;
  clwrap_unlock (&table->lock);
}
