/* Grids, their views, and views of fields. */
#include "support/kernels.h"

#define PLANES ((gsize) 4)
#define ROWS ((gsize) 5)
#define COLS ((gsize) 6)

/* Its elements count from 0. */
static ClwrapArray *
new_grid (ClwrapContext *context)
{
  g_autoptr (ClwrapArray) flat = new_iota (context, PLANES * ROWS * COLS, 0);
  g_autoptr (GError) error = NULL;
  ClwrapArray *grid;

  assert_ok (grid = clwrap_array_reshape_3d (flat, PLANES, ROWS, COLS, &error));
  return grid;
}

static int
index_of (gsize plane, gsize row, gsize col)
{
  return (int) ((plane * ROWS + row) * COLS + col);
}

static void
check_shape (ClwrapArray *array, const char *expected)
{
  gsize planes, rows, cols;
  guint dimensions = clwrap_array_get_shape (array, &planes, &rows, &cols);
  g_autofree char *shape = g_strdup_printf ("%u: %zu %zu %zu", dimensions, planes, rows, cols);

  g_assert_cmpstr (shape, ==, expected);
  g_assert_cmpuint (clwrap_array_get_rows (array), ==, planes * rows);
  g_assert_cmpuint (clwrap_array_get_cols (array), ==, cols);
  g_assert_cmpuint (clwrap_array_get_length (array), ==, planes * rows * cols);
  g_assert_cmpuint (clwrap_array_get_shape (array, NULL, NULL, NULL), ==, dimensions);
}

static void
test_shapes (void)
{
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  g_autoptr (ClwrapArray) grid = new_grid (context);
  g_autoptr (ClwrapArray) box = new_box (grid, 1, 1, 1, 3, 2, 4);
  g_autoptr (ClwrapArray) across_planes = new_rectangle (grid, 3, 2, 9, 1);
  g_autoptr (ClwrapArray) in_a_plane = new_rectangle (box, 2, 0, 2, 3);
  g_autoptr (ClwrapArray) whole_planes = new_rectangle (box, 2, 1, 4, 1);
  g_autoptr (ClwrapArray) in_a_row = new_view (box, 9, 3);
  g_autoptr (ClwrapArray) nothing = new_box (grid, PLANES, 0, 0, 0, ROWS, COLS);

  check_shape (grid, "3: 4 5 6");
  check_shape (box, "3: 3 2 4");
  check_shape (across_planes, "2: 1 9 1");
  check_series (across_planes, index_of (0, 3, 2), (int) COLS);
  check_shape (in_a_plane, "2: 1 2 3");
  g_assert_cmpint (read_int (in_a_plane, 4), ==, index_of (2, 2, 2));
  check_shape (whole_planes, "3: 2 2 1");
  g_assert_cmpint (read_int (whole_planes, 3), ==, index_of (3, 2, 2));
  check_shape (in_a_row, "1: 1 1 3");
  check_series (in_a_row, index_of (2, 1, 2), 1);
  check_shape (nothing, "3: 0 5 6");
  g_assert_true (clwrap_array_fill (nothing, context, &(int){ 1 }, NULL));
}

static void
test_what_is_no_box_is_refused (void)
{
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  g_autoptr (ClwrapArray) grid = new_grid (context);
  g_autoptr (ClwrapArray) box = new_box (grid, 1, 1, 1, 3, 2, 4);
  g_autoptr (GError) error = NULL;
  int data[1];

  assert_fails (clwrap_array_view_3d (grid, 3, 0, 0, 2, 1, 1, &error), CLWRAP_ERROR_RANGE,
                "a view of 2 x 1 x 1 from plane 3, row 0, column 0 * an array of 4 x 5 x 6");
  assert_fails (clwrap_array_view_3d (grid, 0, 1, 0, 1, G_MAXSIZE, 1, &error), CLWRAP_ERROR_RANGE,
                "*does not fit*");
  assert_fails (clwrap_array_view_2d (box, 1, 0, 2, 4, &error), CLWRAP_ERROR_RANGE,
                "*parts of several planes*");
  assert_fails (clwrap_array_reshape_3d (box, 2, 3, 4, &error), CLWRAP_ERROR_RANGE, "*lie apart*");
  assert_fails (clwrap_array_reshape_3d (grid, 2, 3, 4, &error), CLWRAP_ERROR_RANGE,
                "*120 elements*2 x 3 x 4");
  assert_fails (clwrap_array_view_field (box, 0, CLWRAP_SHORT, &error), CLWRAP_ERROR_RANGE,
                "*lie apart*");
  assert_fails (clwrap_array_view_field (grid, 3, CLWRAP_SHORT, &error), CLWRAP_ERROR_RANGE,
                "a field of short at byte 3 does not fit*");
  assert_fails (clwrap_array_new_3d (context, CLWRAP_INT, G_MAXSIZE / 2, 3, 1, &error),
                CLWRAP_ERROR_NO_MEMORY, "*");
  assert_fails (clwrap_array_wrap_3d (context, CLWRAP_INT, 2, 3, 4, 0, 3, data, NULL, NULL, &error),
                CLWRAP_ERROR_INVALID, "*pitch*");
  assert_fails (
      clwrap_array_wrap_3d (context, CLWRAP_INT, 2, 3, 4, 14, 5, data, NULL, NULL, &error),
      CLWRAP_ERROR_INVALID, "*pitch*");
}

static void
test_a_kernel_sees_a_packed_grid (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) grid = new_grid (rig->context);
  g_autoptr (ClwrapArray) box = new_box (grid, 1, 1, 2, 2, 3, 4);
  g_autoptr (ClwrapMapping) mapping = NULL;
  g_autoptr (GError) error = NULL;
  const int *data;

  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "coordinates"), clwrap_range_for (box), &error, box));
  assert_ok (mapping = clwrap_array_map (box, CLWRAP_READ, &error));
  data = clwrap_mapping_get_data (mapping);
  for (gsize i = 0; i < PLANES * ROWS * COLS; i++)
    {
      gsize plane = i / COLS / ROWS - 1, row = i / COLS % ROWS - 1, col = i % COLS - 2;
      gboolean is_inside = plane < 2 && row < 3 && col < 4;
      int expected = is_inside ? -(int) (100 * plane + 10 * row + col) : (int) i;

      g_assert_cmpint (read_int (grid, i), ==, expected);
      if (is_inside)
        g_assert_cmpint (data[plane * clwrap_mapping_get_plane_pitch (mapping)
                              + row * clwrap_mapping_get_pitch (mapping) + col],
                         ==, expected);
    }
}

static void
test_wrapping_with_two_pitches (gboolean zero_copy)
{
  const gsize row_pitch = COLS + 1, plane_pitch = ROWS * row_pitch + 3;
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autofree int *data = g_new (int, PLANES *plane_pitch);
  g_autoptr (GError) error = NULL;
  ClwrapArray *grid;

  memset (data, 0xff, PLANES * plane_pitch * sizeof *data);
  assert_ok (grid = clwrap_array_wrap_3d (rig->context, CLWRAP_INT, PLANES, ROWS, COLS, plane_pitch,
                                          row_pitch, data, NULL, NULL, &error));
  rig_launch (rig, "iota", grid, 0);
  clwrap_array_unref (grid);
  assert_moved (rig->context, PLANES * ROWS * COLS * sizeof (int),
                PLANES * ROWS * COLS * sizeof (int));
  for (gsize i = 0; i < PLANES * plane_pitch; i++)
    {
      gsize row = i % plane_pitch / row_pitch, col = i % plane_pitch % row_pitch;

      g_assert_cmpint (data[i], ==,
                       row < ROWS && col < COLS ? index_of (i / plane_pitch, row, col) : -1);
    }
}

static void
test_copy_between_shapes (gboolean zero_copy)
{
  ClwrapContext *context = rig_get ("arrays.cl", zero_copy)->context;
  ClwrapContext *const places[] = { CLWRAP_HOST, context };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autoptr (ClwrapArray) grid = new_grid (context);
      g_autoptr (ClwrapArray) from = new_box (grid, 0, 0, 0, 2, 3, 2);
      g_autoptr (ClwrapArray) to = new_box (grid, 1, 1, 4, 3, 4, 1);
      g_autofree int *expected = read_all (from);
      g_autofree int *copied = NULL;

      assert_ok (clwrap_array_copy_from (to, places[i], from, &error));
      assert_ok (clwrap_array_fill (from, places[i], &(int){ -1 }, &error));
      copied = read_all (to);
      assert_bytes (copied, expected, 12 * sizeof (int));
      check_series (from, -1, 0);
      g_assert_cmpint (read_int (grid, 2), ==, 2);
    }
}

/* Ten bytes, so the pitch of `count` is no whole number of ints. */
typedef struct __attribute__ ((packed))
{
  gint32 count;
  gint16 tag;
  gint32 other;
} Record;

static void
test_a_field (gboolean zero_copy)
{
  enum
  {
    LENGTH = 50
  };
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  Record records[LENGTH];
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (ClwrapArray) field = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapMapping *mapping;

  for (int i = 0; i < LENGTH; i++)
    records[i] = (Record){ -1, -2, i };
  assert_ok (array = clwrap_array_new_copy (rig->context, CLWRAP_STRUCT (Record), LENGTH, records,
                                            &error));
  assert_ok (field = clwrap_array_view_field (array, offsetof (Record, other), CLWRAP_INT, &error));
  check_shape (field, "2: 1 50 1");
  rig_launch (rig, "add", field, 100);
  assert_ok (mapping = clwrap_array_map (field, CLWRAP_READ_WRITE, &error));
  g_assert_cmpuint (clwrap_mapping_get_pitch (mapping), ==, 1);
  for (int i = 0; i < LENGTH; i++)
    ((int *) clwrap_mapping_get_data (mapping))[i] *= 2;
  clwrap_mapping_unref (mapping);
  if (!zero_copy)
    assert_moved (rig->context, LENGTH * sizeof (int), LENGTH * sizeof (int));
  assert_ok (clwrap_array_read (array, 0, LENGTH, records, &error));
  for (int i = 0; i < LENGTH; i++)
    assert_bytes (&records[i], (&(Record){ -1, -2, 2 * (100 + i) }), sizeof (Record));
}

static void
test_logs_show_the_shape (void)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) grid = new_grid (rig->context);
  g_autoptr (GError) error = NULL;
  g_autofree char *log = NULL;

  clwrap_context_set_debug (rig->context, CLWRAP_DEBUG_LAUNCHES);
  support_log_begin ();
  assert_ok (
      clwrap_kernel_run (rig_kernel (rig, "coordinates"), clwrap_range_for (grid), &error, grid));
  log = support_log_end ();
  assert_matches (log, "*grid = int[4][5][6] inout), 6 x 5 x 4 items*");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/views/shapes", test_shapes);
  g_test_add_func ("/views/what-is-no-box-is-refused", test_what_is_no_box_is_refused);
  rig_add_both_ways ("/views/a-kernel-sees-a-packed-grid", test_a_kernel_sees_a_packed_grid);
  rig_add_both_ways ("/views/wrapping-with-two-pitches", test_wrapping_with_two_pitches);
  rig_add_both_ways ("/views/copy-between-shapes", test_copy_between_shapes);
  rig_add_both_ways ("/views/a-field", test_a_field);
  g_test_add_func ("/views/logs-show-the-shape", test_logs_show_the_shape);
  return rig_run_tests ();
}
