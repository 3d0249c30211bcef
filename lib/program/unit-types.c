/* Probes type names in the units of a link, since a name may mean something else in each.  The
 * answers are kept with a unit's build and in a note beside its entry, so that linking it again
 * compiles nothing. */
#include "program/unit-types.h"

#include "base/type.h"
#include "program-cache/store.h"
#include "program/precision-types.h"
#include "program/probe.h"
#include "source/call-graph.h"

#define NOTE_DETAILS "a(su)"

/* A shorter name could occur in a binary by chance. */
#define SHORTEST_TELLING_NAME 4

typedef struct
{
  ClwrapCaching *caching;
  ClwrapCallGraph *graph; /* NULL if it has no text */
  GBytes *binary;         /* fetched at its first use */
  GPtrArray *asked;       /* the ClwrapUnresolvedType whose kernels it may have */
} Unit;

static void
unit_clear (gpointer data)
{
  Unit *unit = data;

  g_clear_pointer (&unit->graph, clwrap_call_graph_free);
  g_bytes_unref (unit->binary);
  g_ptr_array_unref (unit->asked);
}

static gboolean
binary_mentions (Unit *unit, const char *symbol)
{
  const ClwrapCaching *caching = unit->caching;

  if (unit->binary == NULL)
    unit->binary =
        clwrap_compiler_get_binary (caching->context->family, caching->build->handle, NULL);
  return unit->binary == NULL
         || memmem (g_bytes_get_data (unit->binary, NULL), g_bytes_get_size (unit->binary), symbol,
                    strlen (symbol))
                != NULL;
}

static ClwrapTruth
defines (const Unit *unit, const char *kernel)
{
  return unit->graph != NULL ? clwrap_call_graph_defines (unit->graph, kernel) : CLWRAP_MAYBE;
}

/* The units that may have the kernel.  Where macros leave several, their binaries usually tell. */
static GPtrArray *
find_owners (GArray *units, const char *symbol)
{
  const char *kernel = clwrap_name_as_written (symbol);
  g_autoptr (GPtrArray) possible = g_ptr_array_new ();
  g_autoptr (GPtrArray) mentioning = g_ptr_array_new ();
  g_autoptr (GPtrArray) plain = g_ptr_array_new ();
  GPtrArray *owners;

  for (guint i = 0; i < units->len; i++)
    if (defines (&g_array_index (units, Unit, i), kernel) != CLWRAP_NO)
      g_ptr_array_add (possible, &g_array_index (units, Unit, i));
  for (guint i = 0; i < possible->len; i++)
    if (possible->len > 1 && strlen (symbol) >= SHORTEST_TELLING_NAME
        && binary_mentions (possible->pdata[i], symbol))
      g_ptr_array_add (mentioning, possible->pdata[i]);
  owners = mentioning->len > 0 ? mentioning : possible;
  for (guint i = 0; i < owners->len; i++)
    if (defines (owners->pdata[i], kernel) == CLWRAP_YES)
      g_ptr_array_add (plain, owners->pdata[i]);
  return g_ptr_array_ref (plain->len > 0 ? plain : owners);
}

static void
read_note (const ClwrapCaching *caching, GHashTable *types)
{
  g_auto (ClwrapEntry) note = { 0 };
  g_autoptr (GVariant) details = NULL;
  GVariantIter iter;
  guint32 type;
  char *name;

  if (caching->build->key == NULL || clwrap_store_why_unusable (&caching->settings, FALSE) != NULL
      || !clwrap_store_read (&caching->settings, CLWRAP_STORE_TYPES, caching->build->key, &note,
                             NULL))
    return;
  details = clwrap_entry_get_details (&note, NOTE_DETAILS);
  for (g_variant_iter_init (&iter, details); g_variant_iter_next (&iter, "(su)", &name, &type);)
    g_hash_table_insert (types, name, GUINT_TO_POINTER (clwrap_type_is_valid (type) ? type : 0));
}

static void
write_note (const ClwrapCaching *caching, GHashTable *types)
{
  g_autoptr (GVariant) details = NULL;
  g_autoptr (GBytes) bytes = NULL;
  GVariantBuilder builder;
  GHashTableIter iter;
  gpointer name, type;

  if (caching->build->key == NULL || caching->source->options->transient)
    return;
  g_variant_builder_init (&builder, G_VARIANT_TYPE (NOTE_DETAILS));
  for (g_hash_table_iter_init (&iter, types); g_hash_table_iter_next (&iter, &name, &type);)
    g_variant_builder_add (&builder, "(su)", name, GPOINTER_TO_UINT (type));
  details = g_variant_ref_sink (g_variant_builder_end (&builder));
  bytes = g_variant_get_data_as_bytes (details);
  clwrap_store_write (&caching->settings, CLWRAP_STORE_TYPES, caching->build->key,
                      &(ClwrapEntry){ .label = caching->label, .details = bytes }, NULL);
}

/* Adds what the unit is asked, and does not know yet, to its build's types.  Needs that's lock. */
static gboolean
probe_unit (const Unit *unit, GError **error)
{
  const ClwrapSource *source = unit->caching->source;
  ClwrapBuild *build = unit->caching->build;
  g_autoptr (GArray) unknown = clwrap_unresolved_types_new ();
  g_autofree ClwrapParam *answers = g_new0 (ClwrapParam, unit->asked->len);

  clwrap_assert_locked (&build->lock);
  if (build->types == NULL)
    read_note (unit->caching,
               build->types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL));
  for (guint i = 0; i < unit->asked->len; i++)
    {
      const ClwrapUnresolvedType *item = unit->asked->pdata[i];

      if (!g_hash_table_contains (build->types, item->type))
        g_array_append_vals (
            unknown, &(ClwrapUnresolvedType){ &answers[i], g_strdup (item->type), item->kernel },
            1);
    }
  if (unknown->len == 0)
    return TRUE;
  clwrap_precision_resolve (source->options, unknown);
  if (source->text != NULL
      && !clwrap_probe_types (unit->caching->context->family, source->text->str, source->flags->str,
                              unknown, error))
    return FALSE;
  for (guint i = 0; i < unit->asked->len; i++)
    {
      const ClwrapUnresolvedType *item = unit->asked->pdata[i];

      if (!g_hash_table_contains (build->types, item->type))
        g_hash_table_insert (build->types, g_strdup (item->type),
                             GUINT_TO_POINTER (answers[i].type));
    }
  write_note (unit->caching, build->types);
  return TRUE;
}

/* A parameter stays unchecked unless all the units that may have its kernel agree on its type. */
static gboolean
answer_from (const Unit *unit, GHashTable *answered, GError **error)
{
  ClwrapBuild *build = unit->caching->build;
  CLWRAP_LOCK_SCOPE (&build->lock);

  if (!probe_unit (unit, error))
    return FALSE;
  for (guint i = 0; i < unit->asked->len; i++)
    {
      const ClwrapUnresolvedType *item = unit->asked->pdata[i];
      ClwrapType type = GPOINTER_TO_UINT (g_hash_table_lookup (build->types, item->type));

      item->param->type =
          g_hash_table_add (answered, item->param) || item->param->type == type ? type : 0;
    }
  return TRUE;
}

gboolean
clwrap_unit_types_resolve (GPtrArray *cachings, GArray *unresolved, GError **error)
{
  g_autoptr (GArray) units = g_array_new (FALSE, FALSE, sizeof (Unit));
  g_autoptr (GHashTable) answered = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) owners = NULL;

  g_array_set_clear_func (units, unit_clear);
  for (guint i = 0; i < cachings->len && unresolved->len > 0; i++)
    {
      Unit unit = { cachings->pdata[i], .asked = g_ptr_array_new () };
      const ClwrapSource *source = unit.caching->source;

      if (source->text != NULL)
        clwrap_call_graph_add (unit.graph = clwrap_call_graph_new (), source->text->str,
                               source->dialect);
      g_array_append_val (units, unit);
    }
  for (guint i = 0; i < unresolved->len; i++)
    {
      ClwrapUnresolvedType *item = &g_array_index (unresolved, ClwrapUnresolvedType, i);

      if (i == 0 || item->kernel != item[-1].kernel)
        {
          g_clear_pointer (&owners, g_ptr_array_unref);
          owners = find_owners (units, item->kernel);
        }
      for (guint j = 0; j < owners->len; j++)
        g_ptr_array_add (((Unit *) owners->pdata[j])->asked, item);
    }
  for (guint i = 0; i < units->len; i++)
    {
      const Unit *unit = &g_array_index (units, Unit, i);

      if (unit->asked->len > 0 && !answer_from (unit, answered, error))
        return FALSE;
    }
  return TRUE;
}
