#include "profiling/profile-fixture.h"

GError *error;

ClwrapKernel *
load_kernel (ClwrapContext *context, const char *name)
{
  g_autofree char *path = support_data_path ("profiling/profile.cl");
  g_autoptr (ClwrapProgram) program = NULL;
  ClwrapKernel *kernel;

  assert_ok (program = clwrap_program_new_from_file (context, path, NULL, &error));
  assert_ok (kernel = clwrap_kernel_new (program, name, &error));
  return kernel;
}

void
set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *dir = support_make_dir ();

  fixture->context = support_context ();
  clwrap_context_set_zero_copy (fixture->context, FALSE);
  fixture->bump = load_kernel (fixture->context, "bump");
  assert_ok (fixture->x =
                 clwrap_array_new_copy (fixture->context, CLWRAP_INT, N, (int[N]){ 0 }, &error));
  fixture->path = g_build_filename (dir, "a trace é.json", NULL);
}

void
tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
  clwrap_array_unref (fixture->x);
  clwrap_kernel_unref (fixture->bump);
  clwrap_context_unref (fixture->context);
  g_free (fixture->path);
}

void
bump (Fixture *fixture, int times)
{
  for (int i = 0; i < times; i++)
    assert_ok (clwrap_kernel_run (
        fixture->bump, clwrap_range_with_local (clwrap_range_1d (N), 1, 1, 1), &error, fixture->x));
}

void
assert_bumped (Fixture *fixture, int times)
{
  int values[N];

  assert_ok (clwrap_array_read (fixture->x, 0, N, values, &error));
  g_assert_cmpint (values[N - 1], ==, times);
}

ClwrapProfile *
start (const char *path)
{
  ClwrapProfile *profile;

  assert_ok (profile = clwrap_profile_start (path, &error));
  return profile;
}

void
make_regions (int first, int count)
{
  for (int i = first; i < first + count; i++)
    {
      char name[32];

      g_snprintf (name, sizeof name, "region %d", i);
      clwrap_profile_begin_region (name);
      clwrap_profile_end_region ();
    }
}
