/* Assembles a primitive's program from the files of kernels/, builds it, and keeps its kernels in
 * the context's table. */
#include "primitives/program-table.h"

#include <clwrap/primitives.h>

#include "base/lock.h"
#include "base/process.h"
#include "program/program.h"
#include "source/build-options.h"

/* A program that makes up expressions as it goes must not grow without bound. */
#define MAX_ENTRIES 256

/* How long a context's release may spend on storing better binaries.  Later runs do the rest. */
#define RELEASE_NANOSECONDS 200000000

struct _ClwrapProgramTable
{
  ClwrapContext *context; /* not counted */
  ClwrapPath native_path; /* the device's own path */
  ClwrapShape shapes[CLWRAP_N_PATHS][CLWRAP_N_PRIMITIVES];

  ClwrapLock lock;         /* guards the rest */
  gboolean portable_known; /* it has been set, or read from the environment */
  gboolean portable;
  GHashTable *entries;
  guint64 n_uses;
};

typedef struct
{
  ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS];
  guint64 last_use;
} Entry;

static const struct
{
  const char *name;
  const char *text;
} files[] = {
#include "lib/primitives/kernels.inc"
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS; k++)
    g_clear_pointer (&entry->kernels[k], clwrap_kernel_unref);
  g_free (entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Entry, entry_free)

static gpointer
table_new (gpointer context)
{
  ClwrapProgramTable *table = g_new0 (ClwrapProgramTable, 1);

  table->context = context;
  table->native_path = clwrap_path_for (clwrap_context_get_device (context));
  clwrap_lock_init (&table->lock, CLWRAP_LOCK_INNERMOST);
  memcpy (table->shapes, clwrap_default_shapes, sizeof table->shapes);
  table->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free);
  return table;
}

static void
table_free (gpointer data)
{
  ClwrapProgramTable *table = data;
  guint64 deadline = clwrap_now () + RELEASE_NANOSECONDS;
  GHashTableIter iter;
  gpointer entry;

  g_hash_table_iter_init (&iter, table->entries);
  while (g_hash_table_iter_next (&iter, NULL, &entry))
    {
      if (clwrap_now () > deadline)
        clwrap_program_skip_improvement (clwrap_kernel_get_program (((Entry *) entry)->kernels[0]));
      g_hash_table_iter_remove (&iter);
    }
  g_hash_table_unref (table->entries);
  clwrap_lock_clear (&table->lock);
  g_free (table);
}

ClwrapProgramTable *
clwrap_program_table_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { .create = table_new, .destroy = table_free };

  return clwrap_context_attached (context, &key);
}

ClwrapShape *
clwrap_program_table_get_shapes (ClwrapProgramTable *table, ClwrapPath path)
{
  return table->shapes[path];
}

void
clwrap_context_set_portable (ClwrapContext *context, gboolean portable)
{
  ClwrapProgramTable *table;

  g_return_if_fail (context != NULL);

  if (clwrap_forked)
    return;
  table = clwrap_program_table_of (context);
  clwrap_lock (&table->lock);
  table->portable_known = TRUE;
  table->portable = portable;
  clwrap_unlock (&table->lock);
}

gboolean
clwrap_program_table_choose_path (ClwrapProgramTable *table, ClwrapPath *path, GError **error)
{
  gboolean chosen;

  clwrap_lock (&table->lock);
  if (!table->portable_known)
    table->portable_known =
        clwrap_settings_read_switch ("CLWRAP_PORTABLE", &table->portable, error);
  chosen = table->portable_known;
  *path = table->portable ? CLWRAP_PATH_PORTABLE : table->native_path;
  clwrap_unlock (&table->lock);
  return chosen;
}

static void
add_source (GPtrArray *names, GPtrArray *texts, const char *name, const char *text)
{
  g_ptr_array_add (names, (gpointer) name);
  g_ptr_array_add (texts, (gpointer) text);
}

static void
add_file (GPtrArray *names, GPtrArray *texts, const char *name)
{
  for (gsize k = 0; k < G_N_ELEMENTS (files); k++)
    if (g_str_equal (files[k].name, name))
      add_source (names, texts, name, files[k].text);
}

/* The compiler's log gives places within a snippet; this says whose text they are in. */
static void
name_snippets_in_error (const ClwrapProgramSpec *spec, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (error == NULL || !g_error_matches (*error, CLWRAP_ERROR, CLWRAP_ERROR_BUILD))
    return;
  for (guint k = 0; k < spec->n_snippets && spec->snippets[k].role != NULL; k++)
    {
      g_autofree char *subject = clwrap_snippet_describe (&spec->snippets[k]);

      g_string_append_printf (names, "%s%s", k > 0 ? " or " : "", subject);
    }
  if (names->len > 0)
    g_prefix_error (error, "%s does not compile: ", names->str);
}

/* A caller's text may call any built-in function. */
static gboolean
can_omit_declarations (ClwrapContext *context, const ClwrapProgramSpec *spec)
{
  gboolean can = (context->device->quirks & CLWRAP_QUIRK_COSTLY_DECLARATIONS)
                 && spec->path == CLWRAP_PATH_CPU && spec->kernel_set->few_builtins;

  for (guint k = 0; k < spec->n_snippets; k++)
    can &= spec->snippets[k].role == NULL;
  return can;
}

static Entry *
build (ClwrapContext *context, const ClwrapProgramSpec *spec, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (Entry) entry = g_new0 (Entry, 1);
  g_autoptr (GString) hidden = g_string_new (NULL);

  add_source (names, texts, "settings", spec->defines->str);
  add_file (names, texts, "common.cl");
  if (can_omit_declarations (context, spec))
    {
      /* As a flag, since the driver reads its header before the program's own defines. */
      g_string_append (options->flags, "-D_OPENCL_H_ ");
      add_file (names, texts, "builtins.cl");
    }
  for (const char *const *name = spec->kernel_set->files; *name != NULL; name++)
    add_file (names, texts, *name);
  for (guint k = 0; k < texts->len && spec->snippets[0].role != NULL; k++)
    clwrap_snippet_hide_macros (hidden, texts->pdata[k]);
  add_source (names, texts, "settings", hidden->str);

  /* Each snippet is a source of its own, so that the log counts lines and columns within it. */
  for (guint k = 0; k < spec->n_snippets; k++)
    {
      const char *role = spec->snippets[k].role;

      if (!clwrap_snippet_check (&spec->snippets[k], error))
        return NULL;
      add_source (names, texts, "operands", spec->snippets[k].signature);
      add_source (names, texts, "operands", "{ return (");
      add_source (names, texts, role != NULL ? role : "element", spec->snippets[k].text);
      add_source (names, texts, "end of text", "); }");
    }

  /* Nobody could read the warnings, and some drivers print their number. */
  clwrap_build_options_add_flags (options, "-w");
  options->store_at_once = TRUE;

  /* A program is named after its last source. */
  add_source (names, texts, CLWRAP_PRIMITIVE_NAME, "");
  program = clwrap_program_new_from_sources (context, (const char *const *) names->pdata,
                                             (const char *const *) texts->pdata, names->len,
                                             options, error);
  if (program == NULL)
    {
      name_snippets_in_error (spec, error);
      return NULL;
    }
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS && spec->kernel_set->kernels[k] != NULL; k++)
    if ((entry->kernels[k] = clwrap_kernel_new (program, spec->kernel_set->kernels[k], error))
        == NULL)
      return NULL;
  clwrap_program_disown_context (program);
  return g_steal_pointer (&entry);
}

static char *
key_for (const ClwrapProgramSpec *spec)
{
  GString *key = g_string_sized_new (1024);
  char number[32];

  g_snprintf (number, sizeof number, "%p", (gconstpointer) spec->kernel_set);
  g_string_append (g_string_append (key, number), spec->defines->str);
  for (guint k = 0; k < spec->n_snippets; k++)
    {
      g_snprintf (number, sizeof number, "%zu:", strlen (spec->snippets[k].text));
      g_string_append (key, spec->snippets[k].signature);
      g_string_append (g_string_append (key, number), spec->snippets[k].text);
    }
  return g_string_free (key, FALSE);
}

/* Gives a reference to each of the entry's kernels.  Needs the table's lock. */
static void
take_kernels (ClwrapProgramTable *table, Entry *entry,
              ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS])
{
  clwrap_assert_locked (&table->lock);
  entry->last_use = ++table->n_uses;
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS; k++)
    kernels[k] = entry->kernels[k] != NULL ? clwrap_kernel_ref (entry->kernels[k]) : NULL;
}

/* Removes the least recently used entry.  Needs the table's lock.  Free the result after
 * unlocking, since releasing a program can wait. */
static Entry *
steal_oldest (ClwrapProgramTable *table)
{
  GHashTableIter iter;
  gpointer key, value, oldest_key = NULL;
  Entry *oldest = NULL;

  clwrap_assert_locked (&table->lock);
  g_hash_table_iter_init (&iter, table->entries);
  while (g_hash_table_iter_next (&iter, &key, &value))
    if (oldest == NULL || ((Entry *) value)->last_use < oldest->last_use)
      {
        oldest = value;
        oldest_key = key;
      }
  g_hash_table_steal (table->entries, oldest_key);
  g_free (oldest_key);
  return oldest;
}

gboolean
clwrap_program_table_get_kernels (ClwrapProgramTable *table, const ClwrapProgramSpec *spec,
                                  ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS], GError **error)
{
  g_autofree char *key = key_for (spec);
  g_autoptr (Entry) unused = NULL;
  Entry *entry, *oldest = NULL;

  clwrap_lock (&table->lock);
  if ((entry = g_hash_table_lookup (table->entries, key)) != NULL)
    take_kernels (table, entry, kernels);
  clwrap_unlock (&table->lock);
  if (entry != NULL)
    return TRUE;

  /* Other threads go on meanwhile, and one of them may build the same. */
  if ((unused = build (table->context, spec, error)) == NULL)
    return FALSE;
  clwrap_lock (&table->lock);
  if ((entry = g_hash_table_lookup (table->entries, key)) == NULL)
    {
      entry = g_steal_pointer (&unused);
      if (g_hash_table_size (table->entries) >= MAX_ENTRIES)
        oldest = steal_oldest (table);
      g_hash_table_insert (table->entries, g_steal_pointer (&key), entry);
    }
  take_kernels (table, entry, kernels);
  clwrap_unlock (&table->lock);
  g_clear_pointer (&oldest, entry_free);
  return TRUE;
}
