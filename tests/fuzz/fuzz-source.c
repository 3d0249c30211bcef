/* The include scanner, and all else that reads source text.  An input is a program, then the
 * headers a, b and c, then flags, with a zero byte after each. */
#include "base/error.h"
#include "fuzz/fuzz.h"
#include "source/source-log.h"
#include "source/source.h"
#include "program-cache/file.h"

/* In place of the library's, so that no input reads this machine's files. */
GBytes *
clwrap_file_read (G_GNUC_UNUSED const char *path, G_GNUC_UNUSED gsize limit,
                  G_GNUC_UNUSED struct stat *info, GError **error)
{
  clwrap_set_error (error, CLWRAP_ERROR_FILE, "no files");
  return NULL;
}

/* The cache is sound only if the driver is left nothing to read. */
static void
check_nothing_is_included (const ClwrapSource *source)
{
  ClwrapLexer lexer = { .p = source->text->str, .dialect = source->dialect, .skipping = TRUE };
  ClwrapToken token;

  while (clwrap_lexer_next (&lexer, &token) != CLWRAP_TOKEN_END)
    if (token.kind == CLWRAP_TOKEN_DIRECTIVE && clwrap_lexer_next_on_line (&lexer, &token))
      g_assert_false (clwrap_token_is (&token, "include")
                      || clwrap_token_is (&token, "include_next")
                      || clwrap_token_is (&token, "import"));
}

static void
check_spans (const ClwrapJoinedText *joined)
{
  guint line = 1, next = 0;

  for (const char *p = joined->text->str; *p != '\0'; p = strchr (p, '\n') + 1, line++)
    if (next < joined->spans->len
        && g_array_index (joined->spans, ClwrapSpan, next).text_line == line + 1)
      {
        g_assert_true (strncmp (p, "#line ", 6) == 0);
        next++;
      }
  g_assert_cmpuint (next, ==, joined->spans->len);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GString) input = g_string_new_len ((const char *) data, (gssize) size);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (GPtrArray) signatures = g_ptr_array_new ();
  g_autoptr (ClwrapSource) source = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *log = NULL;
  const char *parts[5] = { input->str };

  for (gsize i = 1; i < G_N_ELEMENTS (parts); i++)
    parts[i] = MIN (parts[i - 1] + strlen (parts[i - 1]) + 1, input->str + size);
  clwrap_build_options_add_header (options, "a", parts[1]);
  clwrap_build_options_add_header (options, "b", parts[2]);
  clwrap_build_options_add_header (options, "c", parts[3]);
  clwrap_build_options_add_flags (options, parts[4]);
  source = clwrap_source_new (
      &(const char *){ "main" }, parts, 1, options,
      &(ClwrapReading){ .trust = size % 4 == 0 ? CLWRAP_TRUST_NOTHING : CLWRAP_TRUST_NAMES },
      &error);
  g_assert_true ((source == NULL) == (error != NULL));
  if (source == NULL)
    return 0;
  if (source->unknown == NULL)
    check_nothing_is_included (source);
  check_spans (source->splice->joined);
  g_ptr_array_add (signatures, &(ClwrapSignature){ .name = "k" });
  clwrap_source_examine_kernels (source, signatures);
  log = g_utf8_make_valid (parts[3], -1);
  g_free (clwrap_map_log (source->splice->joined, log));
  return 0;
}
