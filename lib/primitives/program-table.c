#include "primitives/program-table.h"

#include <clwrap/primitives.h>

#include "base/process.h"
#include "program/program.h"

/* A program that makes up expressions as it goes must not grow without bound. */
#define MAX_BUILT 256

typedef struct
{
  ClwrapKernel *kernels[CLWRAP_MODULE_KERNELS];
  guint64 last_use;
} Built;

static const struct
{
  const char *name;
  const char *text;
} files[] = {
#include "lib/primitives/kernels.inc"
};

static void
built_free (gpointer data)
{
  Built *built = data;

  for (guint k = 0; k < CLWRAP_MODULE_KERNELS; k++)
    g_clear_pointer (&built->kernels[k], clwrap_kernel_unref);
  g_free (built);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Built, built_free)

static gpointer
shelf_new (gpointer context)
{
  ClwrapShelf *shelf = g_new0 (ClwrapShelf, 1);

  shelf->context = context;
  shelf->native = clwrap_path_for (clwrap_context_get_device (context));
  shelf->quirks = clwrap_quirks_for (clwrap_context_get_device (context));
  clwrap_lock_init (&shelf->lock, CLWRAP_LOCK_INNERMOST);
  memcpy (shelf->shapes, clwrap_default_shapes, sizeof shelf->shapes);
  shelf->built = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, built_free);
  return shelf;
}

static void
shelf_free (gpointer data)
{
  ClwrapShelf *shelf = data;

  g_hash_table_unref (shelf->built);
  clwrap_lock_clear (&shelf->lock);
  g_free (shelf);
}

ClwrapShelf *
clwrap_shelf_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { .create = shelf_new, .destroy = shelf_free };

  return clwrap_context_attached (context, &key);
}

void
clwrap_context_set_portable (ClwrapContext *context, gboolean portable)
{
  ClwrapShelf *shelf;

  g_return_if_fail (context != NULL);

  if (clwrap_forked)
    return;
  shelf = clwrap_shelf_of (context);
  clwrap_lock (&shelf->lock);
  shelf->chosen = TRUE;
  shelf->portable = portable;
  clwrap_unlock (&shelf->lock);
}

gboolean
clwrap_shelf_choose_path (ClwrapShelf *shelf, ClwrapPath *path, GError **error)
{
  gboolean chosen;

  clwrap_lock (&shelf->lock);
  if (!shelf->chosen)
    shelf->chosen = clwrap_settings_read_switch ("CLWRAP_PORTABLE", &shelf->portable, error);
  chosen = shelf->chosen;
  *path = shelf->portable ? CLWRAP_PATH_PORTABLE : shelf->native;
  clwrap_unlock (&shelf->lock);
  return chosen;
}

static void
add_piece (GPtrArray *names, GPtrArray *texts, const char *name, const char *text)
{
  g_ptr_array_add (names, (gpointer) name);
  g_ptr_array_add (texts, (gpointer) text);
}

static void
add_file (GPtrArray *names, GPtrArray *texts, const char *name)
{
  for (gsize k = 0; k < G_N_ELEMENTS (files); k++)
    if (g_str_equal (files[k].name, name))
      add_piece (names, texts, name, files[k].text);
}

/* The compiler's log gives places within a snippet; this says whose text they are in. */
static void
blame_snippets (const ClwrapRecipe *recipe, GError **error)
{
  g_autoptr (GString) culprits = g_string_new (NULL);

  if (error == NULL || !g_error_matches (*error, CLWRAP_ERROR, CLWRAP_ERROR_BUILD))
    return;
  for (guint k = 0; k < recipe->n_snippets && recipe->snippets[k].role != NULL; k++)
    {
      g_autofree char *subject = clwrap_snippet_describe (&recipe->snippets[k]);

      g_string_append_printf (culprits, "%s%s", k > 0 ? " or " : "", subject);
    }
  if (culprits->len > 0)
    g_prefix_error (error, "%s does not compile: ", culprits->str);
}

static Built *
build (ClwrapContext *context, const ClwrapRecipe *recipe, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (Built) built = g_new0 (Built, 1);
  g_autoptr (GString) hidden = g_string_new (NULL);

  add_piece (names, texts, "settings", recipe->defines->str);
  add_file (names, texts, "common.cl");
  for (const char *const *name = recipe->module->files; *name != NULL; name++)
    add_file (names, texts, *name);
  for (guint k = 0; k < texts->len && recipe->snippets[0].role != NULL; k++)
    clwrap_snippet_hide_macros (hidden, texts->pdata[k]);
  add_piece (names, texts, "settings", hidden->str);

  /* Each snippet is a source of its own, so that the log counts lines and columns within it. */
  for (guint k = 0; k < recipe->n_snippets; k++)
    {
      const char *role = recipe->snippets[k].role;

      if (!clwrap_snippet_check (&recipe->snippets[k], error))
        return NULL;
      add_piece (names, texts, "operands", recipe->snippets[k].signature);
      add_piece (names, texts, "operands", "{ return (");
      add_piece (names, texts, role != NULL ? role : "element", recipe->snippets[k].text);
      add_piece (names, texts, "end of text", "); }");
    }

  /* Nobody could read the warnings, and some drivers print their number. */
  clwrap_build_options_add_flags (options, "-w");

  /* A program is named after its last source. */
  add_piece (names, texts, CLWRAP_PRIMITIVE_NAME, "");
  program = clwrap_program_new_from_sources (context, (const char *const *) names->pdata,
                                             (const char *const *) texts->pdata, names->len,
                                             options, error);
  if (program == NULL)
    {
      blame_snippets (recipe, error);
      return NULL;
    }
  for (guint k = 0; k < CLWRAP_MODULE_KERNELS && recipe->module->kernels[k] != NULL; k++)
    if ((built->kernels[k] = clwrap_kernel_new (program, recipe->module->kernels[k], error))
        == NULL)
      return NULL;
  clwrap_program_disown_context (program);
  return g_steal_pointer (&built);
}

static char *
key_for (const ClwrapRecipe *recipe)
{
  GString *key = g_string_sized_new (1024);
  char number[32];

  g_snprintf (number, sizeof number, "%p", (gconstpointer) recipe->module);
  g_string_append (g_string_append (key, number), recipe->defines->str);
  for (guint k = 0; k < recipe->n_snippets; k++)
    {
      g_snprintf (number, sizeof number, "%zu:", strlen (recipe->snippets[k].text));
      g_string_append (key, recipe->snippets[k].signature);
      g_string_append (g_string_append (key, number), recipe->snippets[k].text);
    }
  return g_string_free (key, FALSE);
}

/* Call with the lock held. */
static void
take_kernels (ClwrapShelf *shelf, Built *built, ClwrapKernel *kernels[CLWRAP_MODULE_KERNELS])
{
  built->last_use = ++shelf->clock;
  for (guint k = 0; k < CLWRAP_MODULE_KERNELS; k++)
    kernels[k] = built->kernels[k] != NULL ? clwrap_kernel_ref (built->kernels[k]) : NULL;
}

/* Call with the lock held, and free the result after dropping it: a release can wait. */
static Built *
steal_oldest (ClwrapShelf *shelf)
{
  GHashTableIter iter;
  gpointer key, value, oldest_key = NULL;
  Built *oldest = NULL;

  g_hash_table_iter_init (&iter, shelf->built);
  while (g_hash_table_iter_next (&iter, &key, &value))
    if (oldest == NULL || ((Built *) value)->last_use < oldest->last_use)
      {
        oldest = value;
        oldest_key = key;
      }
  g_hash_table_steal (shelf->built, oldest_key);
  g_free (oldest_key);
  return oldest;
}

gboolean
clwrap_shelf_get (ClwrapShelf *shelf, const ClwrapRecipe *recipe,
                  ClwrapKernel *kernels[CLWRAP_MODULE_KERNELS], GError **error)
{
  g_autofree char *key = key_for (recipe);
  g_autoptr (Built) spare = NULL;
  Built *built, *oldest = NULL;

  clwrap_lock (&shelf->lock);
  if ((built = g_hash_table_lookup (shelf->built, key)) != NULL)
    take_kernels (shelf, built, kernels);
  clwrap_unlock (&shelf->lock);
  if (built != NULL)
    return TRUE;

  /* Other threads go on meanwhile, and one of them may build the same. */
  if ((spare = build (shelf->context, recipe, error)) == NULL)
    return FALSE;
  clwrap_lock (&shelf->lock);
  if ((built = g_hash_table_lookup (shelf->built, key)) == NULL)
    {
      built = g_steal_pointer (&spare);
      if (g_hash_table_size (shelf->built) >= MAX_BUILT)
        oldest = steal_oldest (shelf);
      g_hash_table_insert (shelf->built, g_steal_pointer (&key), built);
    }
  take_kernels (shelf, built, kernels);
  clwrap_unlock (&shelf->lock);
  g_clear_pointer (&oldest, built_free);
  return TRUE;
}
