#include "support/kernels.h"

static Rig *shared[2];

/* One context is followed at a time. */
static guint64 counts[CLWRAP_COUNTER_EVICTIONS + 1];

Rig *
rig_new (ClwrapContext *context, const char *file)
{
  g_autofree char *name = g_build_filename ("kernels", file, NULL);
  g_autofree char *path = support_data_path (name);
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new (Rig, 1);

  rig->context = context;
  rig->kernels =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) clwrap_kernel_unref);
  /* Storing would make PoCL compile every kernel. */
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_READ_ONLY);
  assert_ok (rig->program = clwrap_program_new_from_file (context, path, NULL, &error));
  count_from_now (context);
  return rig;
}

void
rig_free (Rig *rig)
{
  g_hash_table_unref (rig->kernels);
  clwrap_program_unref (rig->program);
  clwrap_context_unref (rig->context);
  g_free (rig);
}

Rig *
rig_get (const char *file, gboolean zero_copy)
{
  if (shared[zero_copy] == NULL)
    {
      shared[zero_copy] = rig_new (support_context (), file);
      clwrap_context_set_zero_copy (shared[zero_copy]->context, zero_copy);
    }
  count_from_now (shared[zero_copy]->context);
  return shared[zero_copy];
}

int
rig_run_tests (void)
{
  int status = support_run ();

  g_clear_pointer (&shared[0], rig_free);
  g_clear_pointer (&shared[1], rig_free);
  return status;
}

ClwrapKernel *
rig_kernel (Rig *rig, const char *name)
{
  ClwrapKernel *kernel = g_hash_table_lookup (rig->kernels, name);
  g_autoptr (GError) error = NULL;

  if (kernel == NULL)
    {
      assert_ok (kernel = clwrap_kernel_new (rig->program, name, &error));
      g_hash_table_insert (rig->kernels, g_strdup (name), kernel);
    }
  return kernel;
}

void
rig_launch (Rig *rig, const char *name, ClwrapArray *array, int number)
{
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_kernel_run (rig_kernel (rig, name),
                                clwrap_range_1d (clwrap_array_get_length (array)), &error, array,
                                number));
}

static void
run_with_zero_copy (gconstpointer test)
{
  ((void (*) (gboolean)) test) (TRUE);
}

static void
run_with_copies (gconstpointer test)
{
  ((void (*) (gboolean)) test) (FALSE);
}

void
rig_add_both_ways (const char *path, void (*test) (gboolean zero_copy))
{
  g_autofree char *sharing = g_strconcat (path, "/zero-copy", NULL);
  g_autofree char *copying = g_strconcat (path, "/own-memory", NULL);

  g_test_add_data_func (sharing, (gconstpointer) test, run_with_zero_copy);
  g_test_add_data_func (copying, (gconstpointer) test, run_with_copies);
}

ClwrapArray *
new_array (ClwrapContext *context, ClwrapType type, gsize length)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *array;

  assert_ok (array = clwrap_array_new (context, type, length, &error));
  return array;
}

ClwrapArray *
new_iota (ClwrapContext *context, gsize length, int first)
{
  g_autofree int *values = g_new (int, length);
  g_autoptr (GError) error = NULL;
  ClwrapArray *array;

  for (gsize i = 0; i < length; i++)
    values[i] = first + (int) i;
  assert_ok (array = clwrap_array_new_copy (context, CLWRAP_INT, length, values, &error));
  return array;
}

ClwrapArray *
new_view (ClwrapArray *array, gsize offset, gsize length)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *view;

  assert_ok (view = clwrap_array_view (array, offset, length, &error));
  return view;
}

ClwrapArray *
new_rectangle (ClwrapArray *array, gsize row, gsize col, gsize rows, gsize cols)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *view;

  assert_ok (view = clwrap_array_view_2d (array, row, col, rows, cols, &error));
  return view;
}

ClwrapArray *
new_box (ClwrapArray *array, gsize plane, gsize row, gsize col, gsize planes, gsize rows,
         gsize cols)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *view;

  assert_ok (view = clwrap_array_view_3d (array, plane, row, col, planes, rows, cols, &error));
  return view;
}

gpointer
read_all (ClwrapArray *array)
{
  gsize length = clwrap_array_get_length (array);
  gpointer data = g_malloc_n (length, clwrap_type_get_size (clwrap_array_get_element_type (array)));
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_array_read (array, 0, length, data, &error));
  return data;
}

int
read_int (ClwrapArray *array, gsize index)
{
  g_autoptr (GError) error = NULL;
  int value = 0;

  assert_ok (clwrap_array_read (array, index, 1, &value, &error));
  return value;
}

void
check_series (ClwrapArray *array, int first, int step)
{
  g_autofree int *values = read_all (array);
  gsize length = clwrap_array_get_length (array);

  for (gsize i = 0; i < length; i++)
    if (values[i] != first + (int) i * step)
      g_error ("element %zu is %d, not %d", i, values[i], first + (int) i * step);
}

guint64
counted (ClwrapContext *context, ClwrapCounter counter)
{
  guint64 before = counts[counter];

  counts[counter] = clwrap_context_get_counter (context, counter);
  return counts[counter] - before;
}

void
count_from_now (ClwrapContext *context)
{
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    counted (context, i);
}
