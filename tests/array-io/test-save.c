/* Saving and loading through the API.  tests/tools/test-run.py checks the files against NumPy. */
#include <unistd.h>

#include "support/kernels.h"

static ClwrapArray *
save_and_load (ClwrapArray *array, ClwrapType type, GError **error)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = g_build_filename (dir, "é è.npy", NULL);

  return clwrap_array_save (array, path, error)
             ? clwrap_array_load (clwrap_array_get_context (array), path, type, error)
             : NULL;
}

static void
test_a_view_on_a_device (gboolean zero_copy)
{
  Rig *rig = rig_get ("arrays.cl", zero_copy);
  g_autoptr (ClwrapArray) grid = clwrap_array_new_3d (rig->context, CLWRAP_INT, 3, 4, 5, NULL);
  g_autoptr (ClwrapArray) box = new_box (grid, 1, 1, 1, 2, 3, 2);
  g_autoptr (ClwrapArray) loaded = NULL;
  g_autoptr (GError) error = NULL;
  gsize rows;

  rig_launch (rig, "iota", box, 250);
  assert_ok (loaded = save_and_load (box, 0, &error));
  g_assert_cmpuint (clwrap_array_get_shape (loaded, NULL, &rows, NULL), ==, 3);
  g_assert_cmpuint (rows, ==, 3);
  check_series (loaded, 250, 1);
  assert_fails (save_and_load (box, CLWRAP_UCHAR, &error), CLWRAP_ERROR_INVALID,
                "cannot read *é è.npy: its int 256, at index 6, does not fit the type uchar");
  assert_fails (save_and_load (box, CLWRAP_VECTOR (CLWRAP_INT, 4), &error), CLWRAP_ERROR_INVALID,
                "*its last axis has 2 numbers*");
}

static void
test_a_grid_of_vectors (void)
{
  const ClwrapType type = CLWRAP_VECTOR (CLWRAP_INT, 2);
  g_autoptr (ClwrapArray) flat = new_iota (rig_get ("arrays.cl", FALSE)->context, 16, 0);
  g_autoptr (ClwrapArray) pairs = clwrap_array_reinterpret (flat, type, NULL);
  g_autoptr (ClwrapArray) grid = clwrap_array_reshape_3d (pairs, 2, 2, 2, NULL);
  g_autoptr (ClwrapArray) loaded = NULL;
  g_autoptr (ClwrapArray) numbers = NULL;
  g_autoptr (GError) error = NULL;

  assert_fails (save_and_load (grid, 0, &error), CLWRAP_ERROR_LIMIT, "*4 dimensions*");
  assert_ok (loaded = save_and_load (grid, type, &error));
  numbers = clwrap_array_reinterpret (loaded, CLWRAP_INT, NULL);
  check_series (numbers, 0, 1);
}

typedef struct
{
  guint8 tag;
  double mass;
  _Alignas(16) float position[4];
} Body;

static void
test_a_described_struct (void)
{
  const Body body = { 7, 0.5, { 1, 2, 3, 0 } };
  const ClwrapField fields[] = {
    { "tag", offsetof (Body, tag), 1, { 0 }, CLWRAP_UCHAR, NULL },
    { "mass", offsetof (Body, mass), 8, { 0 }, CLWRAP_DOUBLE, NULL },
    { "position", offsetof (Body, position), 16, { 0 }, CLWRAP_VECTOR (CLWRAP_FLOAT, 3), NULL },
  };
  g_autoptr (ClwrapArray) array = clwrap_array_new_copy (rig_get ("arrays.cl", FALSE)->context,
                                                         CLWRAP_STRUCT (Body), 1, &body, NULL);
  g_autoptr (ClwrapArray) loaded = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  assert_ok (clwrap_array_set_description (
      array, clwrap_describev ("Body", sizeof body, fields, 3, NULL), &error));
  assert_ok (loaded = save_and_load (array, CLWRAP_STRUCT (Body), &error));
  g_assert_cmpstr (text = clwrap_array_format (loaded, NULL), ==,
                   "[{tag=7, mass=0.5, position=[1 2 3]}]");
  assert_ok (clwrap_array_set_description (loaded, clwrap_array_get_description (array), &error));
  g_assert_true (clwrap_array_get_description (loaded) == clwrap_array_get_description (array));
}

static void
test_a_link_stays_a_link (void)
{
  ClwrapContext *context = rig_get ("arrays.cl", FALSE)->context;
  g_autofree char *dir = support_make_dir ();
  g_autofree char *target = support_write_file (dir, "target.npy", "old", -1);
  g_autofree char *link = g_build_filename (dir, "link.npy", NULL);
  g_autoptr (ClwrapArray) array = new_iota (context, 5, 3);
  g_autoptr (ClwrapArray) loaded = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (symlink (target, link));
  assert_ok (clwrap_array_save (array, link, &error));
  assert_ok (loaded = clwrap_array_load (context, target, 0, &error));
  check_series (loaded, 3, 1);
  assert_fails (clwrap_array_save (array, dir, &error), CLWRAP_ERROR_FILE, "*not a regular file");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  rig_add_both_ways ("/save/a-view-on-a-device", test_a_view_on_a_device);
  g_test_add_func ("/save/a-grid-of-vectors", test_a_grid_of_vectors);
  g_test_add_func ("/save/a-described-struct", test_a_described_struct);
  g_test_add_func ("/save/a-link-stays-a-link", test_a_link_stays_a_link);
  return rig_run_tests ();
}
