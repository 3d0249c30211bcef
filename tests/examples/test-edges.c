/* The edges example against plain C.  Usage: test-edges [PICTURE.png] */
#include <math.h>
#include <png.h>

#include "support/support.h"

static const char *given_picture;

typedef struct
{
  int width, height;
  guchar *grey;
} Picture;

static Picture
read_png (const char *path)
{
  png_image png = { .version = PNG_IMAGE_VERSION };
  Picture picture;

  g_assert_true (png_image_begin_read_from_file (&png, path));
  png.format = PNG_FORMAT_GRAY;
  picture = (Picture){ (int) png.width, (int) png.height, g_malloc0_n (png.width, png.height) };
  g_assert_true (png_image_finish_read (&png, NULL, picture.grey, 0, NULL));
  return picture;
}

/* Noisy stripes in colour. */
static char *
draw_png (const char *dir)
{
  png_image png = {
    .version = PNG_IMAGE_VERSION, .width = 211, .height = 97, .format = PNG_FORMAT_RGB
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  char *path = g_build_filename (dir, "a picture é.png", NULL);
  static guchar pixels[97 * 211 * 3];

  for (gsize i = 0; i < sizeof pixels; i++)
    pixels[i] = (guchar) (i / 50 % 3 * 70 + (gsize) g_rand_int_range (random, 0, 100));
  g_assert_true (png_image_write_to_file (&png, path, FALSE, pixels, 0, NULL));
  return path;
}

static double
blurred (const Picture *picture, int x, int y)
{
  static const double weights[] = { 1 / 16., 4 / 16., 6 / 16., 4 / 16., 1 / 16. };
  double sum = 0;

  x = CLAMP (x, 0, picture->width - 1);
  y = CLAMP (y, 0, picture->height - 1);
  for (int k = 0; k < 25; k++)
    sum += weights[k / 5] * weights[k % 5]
           * picture->grey[CLAMP (y + k / 5 - 2, 0, picture->height - 1) * picture->width
                           + CLAMP (x + k % 5 - 2, 0, picture->width - 1)];
  return sum;
}

static void
check_edges (const Picture *in, const char *path)
{
  Picture out = read_png (path);

  g_assert_cmpint (out.width, ==, in->width);
  g_assert_cmpint (out.height, ==, in->height);
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      {
        double across = 0, down = 0;

        for (int k = -1; k <= 1; k++)
          {
            across += (k == 0 ? 2 : 1) * (blurred (in, x + 1, y + k) - blurred (in, x - 1, y + k));
            down += (k == 0 ? 2 : 1) * (blurred (in, x + k, y + 1) - blurred (in, x + k, y - 1));
          }
        g_assert_cmpfloat_with_epsilon (out.grey[y * in->width + x],
                                        fmin (hypot (across, down), 255), 1);
      }
  g_free (out.grey);
}

/* Returns all that it printed. */
static char *
run_example (const char *dir, const char *picture, const char *zero_copy, gboolean succeeds)
{
  g_autofree char *relative =
      g_test_build_filename (G_TEST_BUILT, "..", "doc", "examples", "edges", NULL);
  g_autofree char *program = g_canonicalize_filename (relative, NULL);
  g_auto (GStrv) environment =
      g_environ_setenv (g_get_environ (), "CLWRAP_ZERO_COPY", zero_copy, TRUE);
  const char *argv[] = { program, picture, NULL };
  g_autofree char *out = NULL, *err = NULL;
  g_autoptr (GError) error = NULL;
  int status;

  assert_ok (g_spawn_sync (dir, (char **) argv, environment, G_SPAWN_DEFAULT, NULL, NULL, &out,
                           &err, &status, &error));
  g_test_message ("%s%s", out, err);
  g_assert_cmpint (g_spawn_check_wait_status (status, NULL), ==, succeeds);
  return g_strconcat (out, err, NULL);
}

static void
test_edges_match_plain_c (void)
{
  g_autoptr (ClwrapContext) context = support_context ();
  gboolean shares = clwrap_device_has (clwrap_context_get_device (context), "shared-memory");
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path =
      given_picture != NULL ? g_canonicalize_filename (given_picture, NULL) : draw_png (dir);
  g_autofree char *written = g_build_filename (dir, "edges.png", NULL);
  Picture picture = read_png (path);

  for (int second = 0; second < 2; second++)
    {
      int moved = shares && !second ? 0 : picture.width * picture.height;
      g_autofree char *output = run_example (dir, path, second ? "0" : "1", TRUE);
      g_autofree char *pattern =
          g_strdup_printf ("*Kernels: %s\n*Moved:   %d bytes up, %d bytes down\n*",
                           second ? "from the cache" : "compiled", moved, moved);

      assert_matches (output, pattern);
      check_edges (&picture, written);
    }
  g_free (picture.grey);
}

static void
test_no_picture_and_a_bad_one (void)
{
  g_autofree char *dir = support_make_dir ();
  g_autofree char *path = support_write_file (dir, "text.png", "This is no picture.", -1);
  g_autofree char *refusal = run_example (dir, path, "1", FALSE);
  g_autofree char *report = run_example (dir, NULL, "1", TRUE);

  assert_matches (refusal, "edges: *text.png: Not a PNG file\n");
  assert_matches (report, "*640 x 480 pixels*Wrote:   edges.png\n");
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  given_picture = argv[1];
  g_test_add_func ("/edges/match-plain-c", test_edges_match_plain_c);
  g_test_add_func ("/edges/no-picture-and-a-bad-one", test_no_picture_and_a_bad_one);
  return support_run ();
}
