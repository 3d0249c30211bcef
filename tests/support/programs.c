#include "support/programs.h"

#include <sys/wait.h>

void
support_run_kernel (ClwrapProgram *program, const char *name, ClwrapArg results)
{
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;

  assert_ok (kernel = clwrap_kernel_new (program, name, &error));
  assert_ok (clwrap_kernel_runv (kernel, clwrap_range_1d (1), &results, 1, &error));
}

int
support_run_value (ClwrapProgram *program)
{
  int value = -1;

  support_run_kernel (program, "value", clwrap_host_inout (&value, 1));
  return value;
}

gboolean
support_lacks_variables (ClwrapContext *context)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  ClwrapDevice *device = clwrap_context_get_device (context);

  clwrap_build_options_add_flags (options, "-cl-std=CL2.0");
  clwrap_build_options_set_transient (options, TRUE);
  /* Rusticl aborts on such a program. */
  if (!g_str_equal (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME), "rusticl"))
    program = clwrap_program_new_from_source (
        context, NULL, "global int n;\n#define VALUE n++\n" VALUE_KERNEL, options, NULL);
  if (program == NULL)
    g_test_skip ("the device lacks program-scope variables");
  return program == NULL;
}

static GPtrArray *
list_paths (const char *dir, ClwrapStoreKind kind)
{
  ClwrapCacheSettings settings = { .dir = (char *) dir };
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) files = NULL;
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  assert_ok (files = clwrap_store_list (&settings, &error));
  for (guint i = 0; i < files->len; i++)
    if (g_array_index (files, ClwrapStoreFile, i).kind == kind)
      g_ptr_array_add (
          paths,
          g_build_filename (dir, "programs", g_array_index (files, ClwrapStoreFile, i).name, NULL));
  return paths;
}

guint
support_count_files (const char *dir, ClwrapStoreKind kind)
{
  g_autoptr (GPtrArray) paths = list_paths (dir, kind);

  return paths->len;
}

char *
support_only_entry (const char *dir)
{
  g_autoptr (GPtrArray) paths = list_paths (dir, CLWRAP_STORE_PROGRAM);

  g_assert_cmpuint (paths->len, ==, 1);
  return g_ptr_array_steal_index (paths, 0);
}

GPid
support_spawn_self (const char *first, ...)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GError) error = NULL;
  va_list args;
  GPid pid;

  g_ptr_array_add (argv, g_file_read_link ("/proc/self/exe", NULL));
  va_start (args, first);
  for (const char *word = first; word != NULL; word = va_arg (args, const char *))
    g_ptr_array_add (argv, g_strdup (word));
  va_end (args);
  assert_ok (g_spawn_async (NULL, (char **) argv->pdata, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                            &pid, &error));
  return pid;
}

int
support_wait (GPid pid)
{
  int status;

  g_assert_cmpint (waitpid (pid, &status, 0), ==, pid);
  return status;
}
