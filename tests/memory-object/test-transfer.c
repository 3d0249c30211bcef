/* How many commands and bytes strided views take, as the driver sees them. */
#include "support/kernels.h"
#include "support/proof.h"

static guint64
count_copies (void)
{
  static const char *const functions[] = {
    "clEnqueueReadBuffer",      "clEnqueueReadBufferRect", "clEnqueueWriteBuffer",
    "clEnqueueWriteBufferRect", "clEnqueueCopyBuffer",     "clEnqueueCopyBufferRect",
  };
  guint64 total = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++)
    total += layer_count_calls (functions[i]);
  return total;
}

/* Checks what has happened since the last call. */
#define assert_copies(commands, up, down)                           \
  G_STMT_START                                                      \
  {                                                                 \
    g_assert_cmpuint (count_copies (), ==, commands);               \
    g_assert_cmpuint (layer_count (LAYER_BYTES_TO_DEVICE), ==, up); \
    g_assert_cmpuint (layer_count (LAYER_BYTES_TO_HOST), ==, down); \
    layer_reset ();                                                 \
  }                                                                 \
  G_STMT_END

/* Its elements count from 0, and only the device has them. */
static ClwrapArray *
new_on_device (Rig *rig, gsize planes, gsize rows, gsize cols)
{
  g_autoptr (GError) error = NULL;
  ClwrapArray *grid;

  assert_ok (grid = clwrap_array_new_3d (rig->context, CLWRAP_INT, planes, rows, cols, &error));
  rig_launch (rig, "iota", grid, 0);
  layer_reset ();
  return grid;
}

static void
write_zeros (ClwrapArray *array)
{
  g_autofree int *zeros = g_new0 (int, clwrap_array_get_length (array));
  g_autoptr (GError) error = NULL;

  assert_ok (clwrap_array_write (array, 0, clwrap_array_get_length (array), zeros, &error));
}

static void
test_a_column_is_one_command (void)
{
  const gsize rows = support_is_simulated () ? 500 : 36864, cols = 24;
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) matrix = new_on_device (rig, 1, rows, cols);
  g_autoptr (ClwrapArray) read = new_rectangle (matrix, 0, 3, rows, 1);
  g_autoptr (ClwrapArray) written = new_rectangle (matrix, 0, 20, rows, 1);

  for (int step = 0; step < 3; step++)
    {
      check_series (read, 3 + step, (int) cols);
      assert_copies (1, 0, rows * sizeof (int));
      write_zeros (written);
      rig_launch (rig, "add", matrix, 1);
      assert_copies (1, rows * sizeof (int), 0);
    }
  check_series (written, 1, 0);
}

static void
test_a_face_is_one_command (void)
{
  const gsize side = 20, face_bytes = side * side * sizeof (int);
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) grid = new_on_device (rig, side, side, side);

  for (guint axis = 0; axis < 3; axis++)
    {
      g_autoptr (ClwrapArray) face =
          new_box (grid, axis == 0 ? 5 : 0, axis == 1 ? 5 : 0, axis == 2 ? 5 : 0,
                   axis == 0 ? 1 : side, axis == 1 ? 1 : side, axis == 2 ? 1 : side);

      g_free (read_all (face));
      assert_copies (1, 0, face_bytes);
      write_zeros (face);
      rig_launch (rig, "add", grid, 0);
      assert_copies (1, face_bytes, 0);
      check_series (face, 0, 0);
      rig_launch (rig, "add", grid, 0);
      layer_reset ();
    }
}

static void
test_columns_are_packed_on_the_device (void)
{
  const gsize side = support_is_simulated () ? 48 : 256;
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) matrix = new_on_device (rig, 1, side, side);
  guint64 memory = layer_count (LAYER_DEVICE_MEMORY);

  for (gsize col = 0; col < side; col++)
    {
      g_autoptr (ClwrapArray) column = new_rectangle (matrix, 0, col, side, 1);

      rig_launch (rig, "add", column, 2);
    }
  g_assert_cmpuint (layer_count (LAYER_DEVICE_MEMORY) - memory, <=,
                    40 * MAX (side * sizeof (int), 512));
  rig_launch (rig, "add", matrix, 1);
  assert_copies (2 * side, 0, 0);
  check_series (matrix, 3, 1);
}

/* A mapping of a part keeps the gaps from going along, so each column is a command. */
static void
test_thousands_of_separate_columns (gconstpointer keeps_gaps)
{
  const gsize rows = 3, cols = support_is_simulated () ? 600 : 12000;
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) matrix = new_on_device (rig, 1, rows, cols);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (ClwrapArray) corner = new_view (matrix, 0, 1);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree gboolean *is_zero = g_new0 (gboolean, cols);
  g_autofree int *values = NULL;

  for (gsize col = 0; col < cols; col += (gsize) g_rand_int_range (random, 2, 4))
    {
      g_autoptr (ClwrapArray) column = new_rectangle (matrix, 0, col, rows, 1);

      write_zeros (column);
      is_zero[col] = TRUE;
    }
  if (keeps_gaps != NULL)
    assert_ok (mapping = clwrap_array_map (corner, CLWRAP_READ, &error));
  assert_ok (clwrap_array_fetch (matrix, rig->context, CLWRAP_FETCH_DEFAULT, &error));
  g_assert_cmpuint (count_copies (), <=, cols / 2);
  g_clear_pointer (&mapping, clwrap_mapping_unref);
  rig_launch (rig, "add", matrix, 1);
  values = read_all (matrix);
  for (gsize i = 0; i < rows * cols; i++)
    g_assert_cmpint (values[i], ==, is_zero[i % cols] ? 1 : (int) i + 1);
}

/* A column and a diagonal would cut each other into a piece for each row. */
static void
test_views_of_clashing_pitches (void)
{
  const gsize side = support_is_simulated () ? 1100 : 2000;
  Rig *rig = rig_get ("arrays.cl", FALSE);
  g_autoptr (ClwrapArray) flat = new_on_device (rig, 1, 1, side * 31 * 2);
  g_autoptr (GError) error = NULL;
  g_autofree int *values = NULL;

  for (gsize pitch = 30; pitch <= 31; pitch++)
    {
      g_autoptr (ClwrapArray) part = new_view (flat, 0, 2 * side * pitch);
      g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (part, 2 * side, pitch, &error);
      g_autoptr (ClwrapArray) column = new_rectangle (matrix, 0, 0, 2 * side, 1);

      write_zeros (column);
    }
  rig_launch (rig, "add", flat, 1);
  g_assert_cmpuint (count_copies (), <=, 8);
  values = read_all (flat);
  for (gsize i = 0; i < side * 31 * 2; i++)
    g_assert_cmpint (values[i], ==,
                     (i % 30 == 0 && i < 2 * side * 30) || i % 31 == 0 ? 1 : (int) i + 1);
}

static void
test_released_contexts_leave_no_copies (void)
{
  const gsize length = 1 << 14;
  g_autoptr (ClwrapContext) home = support_context ();
  g_autoptr (ClwrapArray) array = new_array (home, CLWRAP_INT, length);
  g_autoptr (GError) error = NULL;
  guint64 memory = layer_count (LAYER_DEVICE_MEMORY), handles = layer_count (LAYER_LIVE_HANDLES);

  for (int turn = 1; turn <= 12; turn++)
    {
      g_autoptr (ClwrapContext) context = support_context ();

      clwrap_context_set_zero_copy (context, FALSE);
      assert_ok (clwrap_array_fill (array, context, &turn, &error));
      check_series (array, turn, 0);
      g_assert_cmpuint (layer_count (LAYER_DEVICE_MEMORY) - memory, <=, 2 * length * sizeof (int));
      g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES) - handles, <=, 16);
    }
}

/* The kernel is faulty on purpose.  Drivers pad their small buffers, and hide such a fault. */
static void
test_small_shared_blocks_are_padded (void)
{
  Rig *rig = rig_get ("arrays.cl", TRUE);
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_autoptr (GError) error = NULL;

  if (support_lacks (rig->context, "shared-memory"))
    return;
  for (int i = 0; i < 200; i++)
    g_ptr_array_add (arrays, new_iota (rig->context, 8, 0));
  for (guint i = 0; i < arrays->len; i++)
    assert_ok (clwrap_kernel_run (rig_kernel (rig, "iota"), clwrap_range_1d (24), &error,
                                  (ClwrapArray *) arrays->pdata[i], i));
  for (guint i = 0; i < arrays->len; i++)
    check_series (arrays->pdata[i], (int) i, 1);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  layer_install ();
  g_test_add_func ("/transfer/a-column-is-one-command", test_a_column_is_one_command);
  g_test_add_func ("/transfer/a-face-is-one-command", test_a_face_is_one_command);
  g_test_add_func ("/transfer/columns-are-packed-on-the-device",
                   test_columns_are_packed_on_the_device);
  g_test_add_data_func ("/transfer/thousands-of-separate-columns", NULL,
                        test_thousands_of_separate_columns);
  g_test_add_data_func ("/transfer/thousands-of-separate-columns-and-a-mapping", "",
                        test_thousands_of_separate_columns);
  g_test_add_func ("/transfer/views-of-clashing-pitches", test_views_of_clashing_pitches);
  g_test_add_func ("/transfer/released-contexts-leave-no-copies",
                   test_released_contexts_leave_no_copies);
  g_test_add_func ("/transfer/small-shared-blocks-are-padded", test_small_shared_blocks_are_padded);
  return rig_run_tests ();
}
