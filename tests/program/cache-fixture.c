#include "program/cache-fixture.h"

void
set_value (Fixture *fixture, int value)
{
  g_autofree char *text = g_strdup_printf ("#define VALUE %d", value);

  g_free (support_write_file (fixture->tree, "a b/value.h", text, -1));
}

void
set_source (Fixture *fixture, const char *text)
{
  g_free (fixture->path);
  fixture->path = support_write_file (fixture->tree, "k.cl", text, -1);
}

void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *headers = NULL;

  fixture->tree = support_make_dir ();
  fixture->cache = g_build_filename (fixture->tree, "é中", NULL);
  fixture->options = clwrap_build_options_new ();
  headers = g_build_filename (fixture->tree, "a b", NULL);
  clwrap_build_options_add_include_dir (fixture->options, headers);
  set_source (fixture, HEADER_KERNEL);
  set_value (fixture, 1);
}

void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  clwrap_build_options_unref (fixture->options);
  g_free (fixture->cache);
  g_free (fixture->tree);
  g_free (fixture->path);
  g_free (fixture->log);
}

ClwrapContext *
new_context (const Fixture *fixture)
{
  ClwrapContext *context = support_context ();

  clwrap_context_set_cache_dir (context, fixture->cache);
  clwrap_context_set_cache_mode (context, fixture->mode);
  return context;
}

ClwrapProgram *
build (const Fixture *fixture, ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  ClwrapProgram *program;

  assert_ok (program =
                 clwrap_program_new_from_file (context, fixture->path, fixture->options, &error));
  return program;
}

void
run_on (Fixture *fixture, ClwrapContext *context, int value, const char *pattern)
{
  guint64 hits = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS);
  guint64 misses = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES);
  guint64 stores = clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_STORES);
  ClwrapProgram *program;
  gboolean hit;

  clwrap_context_set_debug (context, CLWRAP_DEBUG_CACHE);
  support_log_begin ();
  program = build (fixture, context);
  hit = clwrap_program_is_from_cache (program);
  if (value != NO_LAUNCH)
    g_assert_cmpint (support_run_value (program), ==, value);
  clwrap_program_unref (program);
  g_free (fixture->log);
  assert_matches (fixture->log = support_log_end (), pattern);
  g_assert_cmpint (hit, ==, strstr (fixture->log, ": hit: ") != NULL);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_HITS) - hits, ==,
                    hit ? 1 : 0);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_MISSES) - misses, ==,
                    hit ? 0 : 1);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_CACHE_STORES) - stores, ==,
                    strstr (fixture->log, ": stored ") != NULL);
}

void
run (Fixture *fixture, int value, const char *pattern)
{
  g_autoptr (ClwrapContext) context = new_context (fixture);

  run_on (fixture, context, value, pattern);
}
