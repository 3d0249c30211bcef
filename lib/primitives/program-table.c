/* Keeps a context's settings for its primitives, and the kernels that have been built for them. */
#include "primitives/program-table.h"

#include <clwrap/primitives.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/process.h"
#include "primitives/assembly.h"
#include "program/program.h"

/* A program that makes up expressions as it goes must not grow without bound. */
#define MAX_ENTRIES 256

/* How long a context's release may spend on storing better binaries.  Later runs do the rest. */
#define RELEASE_NANOSECONDS 200000000

struct _ClwrapProgramTable
{
  ClwrapContext *context; /* not counted */
  ClwrapPath native_path; /* the device's own path */
  gboolean has_sub_groups;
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
  char *fault; /* why the kernels are not to be used, or NULL; there may then be none */
  guint64 last_use;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS; k++)
    g_clear_pointer (&entry->kernels[k], clwrap_kernel_unref);
  g_free (entry->fault);
  g_free (entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Entry, entry_free)

static void
key_free (gpointer key)
{
  g_string_free (key, TRUE);
}

/* GLib's own functions for a GString take one byte at a time.  Bytes after the last whole word are
 * left to the comparison. */
static guint
key_hash (gconstpointer data)
{
  const GString *key = data;
  guint64 hash = key->len, word;

  for (gsize at = 0; at + sizeof word <= key->len; at += sizeof word)
    {
      memcpy (&word, key->str + at, sizeof word);
      hash = (hash ^ hash >> 32 ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    }
  return (guint) (hash >> 32);
}

static gboolean
key_equal (gconstpointer a, gconstpointer b)
{
  const GString *first = a, *second = b;

  return first->len == second->len && memcmp (first->str, second->str, first->len) == 0;
}

static gpointer
table_new (gpointer context)
{
  ClwrapProgramTable *table = g_new0 (ClwrapProgramTable, 1);

  table->context = context;
  table->native_path = clwrap_path_for (clwrap_context_get_device (context));
  table->has_sub_groups = clwrap_sub_group_flags_for (clwrap_context_get_device (context)) != NULL;
  clwrap_lock_init (&table->lock, CLWRAP_LOCK_INNERMOST);
  memcpy (table->shapes, clwrap_default_shapes, sizeof table->shapes);
  table->entries = g_hash_table_new_full (key_hash, key_equal, key_free, entry_free);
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
      if (clwrap_now () > deadline && ((Entry *) entry)->kernels[0] != NULL)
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

gboolean
clwrap_program_table_has_sub_groups (const ClwrapProgramTable *table)
{
  return table->has_sub_groups;
}

void
clwrap_context_set_portable (ClwrapContext *context, gboolean portable)
{
  ClwrapProgramTable *table;

  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_portable (context->members[i], portable);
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

/* Gives a reference to each of the entry's kernels, or its fault.  Needs the table's lock. */
static gboolean
take_kernels (ClwrapProgramTable *table, Entry *entry,
              ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS], GError **error)
{
  clwrap_assert_locked (&table->lock);
  entry->last_use = ++table->n_uses;
  if (entry->fault != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED, "%s", entry->fault);
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS; k++)
    kernels[k] = entry->kernels[k] != NULL ? clwrap_kernel_ref (entry->kernels[k]) : NULL;
  return TRUE;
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
  key_free (oldest_key);
  return oldest;
}

/* Lends the key's entry.  If there is none, *spare becomes that, and is replaced by any entry that
 * makes room for it.  Needs the table's lock; free *spare after unlocking. */
static Entry *
find_or_add (ClwrapProgramTable *table, const GString *key, Entry **spare)
{
  Entry *entry = g_hash_table_lookup (table->entries, key);

  if (entry != NULL)
    return entry;
  entry = *spare;
  *spare = g_hash_table_size (table->entries) >= MAX_ENTRIES ? steal_oldest (table) : NULL;
  entry->last_use = ++table->n_uses;
  g_hash_table_insert (table->entries, g_string_new_len (key->str, (gssize) key->len), entry);
  return entry;
}

gboolean
clwrap_program_table_get_kernels (ClwrapProgramTable *table, const ClwrapProgramSpec *spec,
                                  ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS],
                                  gboolean *blames_kernels, GError **error)
{
  g_autoptr (GString) key = clwrap_spec_make_key (spec);
  g_autoptr (Entry) spare = NULL;
  Entry *entry;

  *blames_kernels = FALSE;
  clwrap_lock (&table->lock);
  if ((entry = g_hash_table_lookup (table->entries, key)) == NULL)
    {
      /* Other threads go on meanwhile, and one of them may build the same. */
      clwrap_unlock (&table->lock);
      spare = g_new0 (Entry, 1);
      if (!clwrap_assemble (table->context, spec, spare->kernels, blames_kernels, error))
        return FALSE;
      clwrap_lock (&table->lock);
      entry = find_or_add (table, key, &spare);
    }
  *blames_kernels = !take_kernels (table, entry, kernels, error);
  clwrap_unlock (&table->lock);
  return !*blames_kernels;
}

void
clwrap_program_table_note_fault (ClwrapProgramTable *table, const GString *key, const char *fault)
{
  g_autoptr (Entry) spare = g_new0 (Entry, 1);
  Entry *entry;

  clwrap_lock (&table->lock);
  entry = find_or_add (table, key, &spare);
  if (entry->fault == NULL)
    entry->fault = g_strdup (fault);
  clwrap_unlock (&table->lock);
}
