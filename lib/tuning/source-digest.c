/* Identifies a tuner's source by the joined text that the cache's keys come from.  It reads the
 * source's files, and needs no device.
 *
 * The text is joined with the tuned macros unknown, so that it holds every header which any
 * candidate can reach.  Where they decide a header's name, it is joined for each of their values.
 */
#include "tuning/source-digest.h"

#include "source/source.h"

/* The most combinations of the parameters that name headers. */
#define MAX_JOINS 1024

/* A bit for each parameter of a space. */
typedef guint64 Parameters;

void
clwrap_source_digest_clear (ClwrapSourceDigest *digest)
{
  g_clear_pointer (&digest->digest, g_free);
  g_clear_pointer (&digest->unknown, g_free);
  g_clear_pointer (&digest->paths, g_hash_table_unref);
  g_clear_pointer (&digest->remarks, g_ptr_array_unref);
}

static Parameters
bit (guint index)
{
  return (Parameters) 1 << index;
}

static Parameters
list_macros (const ClwrapSpace *space)
{
  Parameters macros = 0;

  for (guint i = 0; i < space->n_parameters; i++)
    macros |= space->parameters[i].roles & CLWRAP_ROLE_DEFINE ? bit (i) : 0;
  return macros;
}

/* Joins the source with the open parameters unknown, and the fixed ones as they are at point. */
static ClwrapSource *
join (const ClwrapTunerSettings *settings, ClwrapTrust trust, Parameters open, Parameters fixed,
      guint32 point, GError **error)
{
  const char *name = settings->name, *text = settings->source;
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_copy (settings->options);
  const char *open_macros[CLWRAP_MAX_PARAMETERS + 1] = { NULL };
  guint n_open = 0;

  /* A mode's header is the library's, and changes with it.  It stays only where its macros would
   * otherwise be assumed to be undefined. */
  if (trust != CLWRAP_TRUST_NAMES)
    clwrap_build_options_set_precision (options, CLWRAP_PRECISION_NONE);
  for (guint i = 0; i < settings->space->n_parameters; i++)
    {
      const ClwrapParameter *parameter = &settings->space->parameters[i];

      if (open & bit (i))
        open_macros[n_open++] = parameter->name;
      else if (fixed & bit (i))
        clwrap_build_options_define_int (options, parameter->name,
                                         clwrap_parameter_value (parameter, point));
    }
  return clwrap_source_new (&name, &text, 1, options, &(ClwrapReading){ trust, TRUE, open_macros },
                            error);
}

static GChecksum *
begin_checksum (const ClwrapTunerSettings *settings)
{
  GChecksum *checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guchar precision = (guchar) settings->options->precision;

  if (precision != CLWRAP_PRECISION_NONE)
    g_checksum_update (checksum, &precision, 1);
  return checksum;
}

static void
add_source (ClwrapSourceDigest *digest, GChecksum *checksum, const ClwrapSource *source)
{
  const GPtrArray *inputs = source->splice->finder->inputs;

  g_checksum_update (checksum, (const guchar *) source->digest, -1);
  for (guint i = 0; i < inputs->len; i++)
    g_hash_table_add (digest->paths, g_strdup (((ClwrapInput *) inputs->pdata[i])->path));
}

/* Whether a macro's name, or a missing header, may hide a file. */
static gboolean
has_doubts (const ClwrapSource *source)
{
  return source->splice->doubts->len > 0;
}

/* The macros that must have their values for the headers' names to be known. */
static Parameters
find_naming_macros (const ClwrapTunerSettings *settings)
{
  const ClwrapSpace *space = settings->space;
  Parameters macros = list_macros (space), naming = 0;

  for (guint i = 0; i < space->n_parameters; i++)
    if (macros & bit (i))
      {
        g_autoptr (ClwrapSource) source =
            join (settings, CLWRAP_TRUST_NAMES, bit (i), macros, space->default_point, NULL);

        naming |= source == NULL || source->incomplete ? bit (i) : 0;
      }
  return naming;
}

/* Moves to the next combination of the values of some parameters.  FALSE is for the last. */
static gboolean
advance (const ClwrapSpace *space, Parameters some, guint32 *point)
{
  for (guint i = 0; i < space->n_parameters; i++)
    if (some & bit (i))
      {
        const ClwrapParameter *parameter = &space->parameters[i];

        if (clwrap_parameter_index (parameter, *point) + 1 < parameter->n_values)
          {
            *point += parameter->stride;
            return TRUE;
          }
        *point -= (parameter->n_values - 1) * parameter->stride;
      }
  return FALSE;
}

/* Adds the texts in which macros name their headers as they will in the builds.  A combination
 * whose files cannot be joined makes only candidates that are dropped. */
static void
add_named_headers (ClwrapSourceDigest *digest, GChecksum *checksum,
                   const ClwrapTunerSettings *settings)
{
  Parameters naming = find_naming_macros (settings);
  guint32 point = 0;
  guint n_joins = 0;

  do
    {
      g_autoptr (ClwrapSource) source =
          join (settings, CLWRAP_TRUST_NAMES, list_macros (settings->space) & ~naming, naming,
                point, NULL);

      if (source != NULL && source->incomplete)
        digest->unknown = g_strdup (source->unknown);
      else if (++n_joins > MAX_JOINS)
        digest->unknown = g_strdup_printf (
            "the parameters that name its headers have more than %u combinations", MAX_JOINS);
      else if (source != NULL)
        add_source (digest, checksum, source);
    }
  while (digest->unknown == NULL && advance (settings->space, naming, &point));
}

/* Whether the joined text can use the macro's value before `end`. */
static gboolean
is_used_before (const ClwrapSource *source, const char *macro, gsize end)
{
  static const char *const indifferent[] = { "define", "undef", "ifdef", "ifndef", "defined" };
  ClwrapLexer lexer = { .p = source->text->str, .dialect = source->dialect, .skipping = TRUE };
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  gboolean needs_value = TRUE, pastes = FALSE;
  ClwrapToken token;

  while (clwrap_lexer_next (&lexer, &token) != CLWRAP_TOKEN_END
         && token.start < source->text->str + end)
    {
      if (needs_value && clwrap_token_is (&token, macro))
        return TRUE;
      pastes |= clwrap_token_is (&token, "##");
      needs_value = needs_value || !clwrap_token_is (&token, "(");
      for (gsize i = 0; i < G_N_ELEMENTS (indifferent); i++)
        needs_value &= !clwrap_token_is (&token, indifferent[i]);
    }
  g_ptr_array_add (texts, source->text->str);
  return pastes && clwrap_can_be_pasted (macro, texts, source->dialect);
}

static char *
explain_no_effect (const ClwrapSource *source, const ClwrapParameter *parameter)
{
  const GArray *overrides = source->splice->overrides;

  for (guint i = 0; i < overrides->len; i++)
    {
      const ClwrapOverride *override = &g_array_index (overrides, ClwrapOverride, i);

      if (g_str_equal (override->macro, parameter->name))
        return is_used_before (source, parameter->name, override->offset)
                   ? NULL
                   : g_strdup_printf ("the macro %s has no effect, since %s:%u replaces it; put "
                                      "#ifndef %s around that",
                                      parameter->name, override->input->file->name, override->line,
                                      parameter->name);
    }
  return parameter->roles != CLWRAP_ROLE_DEFINE || has_doubts (source)
                 || is_used_before (source, parameter->name, source->text->len)
             ? NULL
             : g_strdup_printf ("the macro %s has no effect, since %s never uses it",
                                parameter->name, source->name);
}

gboolean
clwrap_source_digest_make (ClwrapSourceDigest *digest, const ClwrapTunerSettings *settings,
                           GError **error)
{
  const ClwrapSpace *space = settings->space;
  g_autoptr (ClwrapSource) source =
      join (settings, CLWRAP_TRUST_GUARDS, list_macros (space), 0, 0, error);
  g_autoptr (GChecksum) checksum = begin_checksum (settings);

  if (source == NULL)
    return FALSE;
  digest->paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  digest->remarks = g_ptr_array_new_with_free_func (g_free);
  add_source (digest, checksum, source);
  if (source->incomplete || has_doubts (source))
    add_named_headers (digest, checksum, settings);
  digest->digest = g_strdup (g_checksum_get_string (checksum));
  for (guint i = 0; i < space->n_parameters; i++)
    {
      char *remark = (list_macros (space) & bit (i)) && space->parameters[i].n_values > 1
                         ? explain_no_effect (source, &space->parameters[i])
                         : NULL;

      if (remark != NULL)
        g_ptr_array_add (digest->remarks, remark);
    }
  return TRUE;
}

char *
clwrap_source_digest_make_old (const ClwrapSourceDigest *digest,
                               const ClwrapTunerSettings *settings)
{
  g_autoptr (ClwrapSource) source = join (settings, CLWRAP_TRUST_NOTHING, 0, 0, 0, NULL);
  g_autoptr (GChecksum) checksum = begin_checksum (settings);
  g_autoptr (GHashTable) covered = g_hash_table_new (g_str_hash, g_str_equal);
  const GString *flags;

  if (source == NULL)
    return NULL;
  flags = source->options->flags;
  g_checksum_update (checksum, (const guchar *) flags->str, (gssize) flags->len + 1);
  for (guint i = 0; i < source->splice->finder->inputs->len; i++)
    {
      const ClwrapInput *input = source->splice->finder->inputs->pdata[i];

      g_checksum_update (checksum, (const guchar *) input->file->text,
                         (gssize) input->file->length + 1);
      if (g_hash_table_contains (digest->paths, input->path))
        g_hash_table_add (covered, input->path);
    }
  return g_hash_table_size (covered) == g_hash_table_size (digest->paths)
             ? g_strdup (g_checksum_get_string (checksum))
             : NULL;
}
