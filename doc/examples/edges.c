/* Blurs a picture and finds its edges.  Usage: edges [PICTURE.png [OUT.png]] */
#include <clwrap.h>
#include <locale.h>
#include <png.h>

/** [find-edges] */
static gboolean
find_edges (ClwrapProgram *program, const guchar *grey, guchar *edges, gsize width, gsize height,
            GError **error)
{
  ClwrapContext *context = clwrap_program_get_context (program);
  ClwrapRange pixels = clwrap_range_2d (width, height);
  g_autoptr (ClwrapKernel) blur = NULL;
  g_autoptr (ClwrapKernel) sobel = NULL;
  g_autoptr (ClwrapArray) smooth = NULL;

  return (blur = clwrap_kernel_new (program, "blur", error))
         && (sobel = clwrap_kernel_new (program, "sobel", error))
         && (smooth = clwrap_array_new_2d (context, CLWRAP_FLOAT, height, width, error))
         && clwrap_kernel_run (blur, pixels, error, clwrap_host_in (grey, width * height),
                               clwrap_overwrite (smooth), width, height)
         && clwrap_kernel_run (sobel, pixels, error, smooth,
                               clwrap_host_out (edges, width * height), width, height);
}
/** [find-edges] */

/* A device that shares the host's memory works in place on whole pages. */
static guchar *
new_pixels (const png_image *png)
{
  return g_aligned_alloc0 (png->height, png->width, 4096);
}

static gboolean
png_failed (const png_image *png, const char *path, GError **error)
{
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, png->message);
  return FALSE;
}

static gboolean
read_picture (png_image *png, const char *path, guchar **grey, GError **error)
{
  static const png_color white = { 255, 255, 255 };

  if (!png_image_begin_read_from_file (png, path))
    return png_failed (png, path, error);
  if ((guint64) png->width * png->height > 1 << 30)
    {
      png_image_free (png);
      g_strlcpy (png->message, "more than 2^30 pixels", sizeof png->message);
      return png_failed (png, path, error);
    }
  png->format = PNG_FORMAT_GRAY;
  png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  *grey = new_pixels (png);
  return png_image_finish_read (png, &white, *grey, 0, NULL) || png_failed (png, path, error);
}

/* Rings on a chequerboard. */
static gboolean
draw_picture (png_image *png, guchar **grey)
{
  png->width = 640;
  png->height = 480;
  *grey = new_pixels (png);
  for (int y = 0; y < 480; y++)
    for (int x = 0; x < 640; x++)
      (*grey)[y * 640 + x] =
          (guchar) ((x / 80 + y / 80) % 2 * 60
                    + ((x - 320) * (x - 320) + (y - 240) * (y - 240)) / 12000 % 2 * 150);
  return TRUE;
}

static void
report (ClwrapProgram *program, const png_image *png, const char *out, double seconds)
{
  ClwrapContext *context = clwrap_program_get_context (program);

  g_print ("Device:  %s\n",
           clwrap_device_get_text (clwrap_context_get_device (context), CLWRAP_DEVICE_NAME));
  g_print ("Kernels: %s\n", clwrap_program_is_from_cache (program) ? "from the cache" : "compiled");
  g_print ("Time:    %.1f ms for %u x %u pixels, start-up included\n", seconds * 1e3, png->width,
           png->height);
  g_print ("Moved:   %" G_GUINT64_FORMAT " bytes up, %" G_GUINT64_FORMAT " bytes down\n",
           clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE),
           clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_HOST));
  g_print ("Wrote:   %s\n", out);
}

static gboolean
run (png_image *png, const guchar *grey, guchar *edges, const char *out, GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;

  if (!(context = clwrap_context_new (NULL, error))
      || !(program = clwrap_program_new_from_file (context, EXAMPLES_DIR "/edges.cl", NULL, error))
      || !find_edges (program, grey, edges, png->width, png->height, error))
    return FALSE;
  g_timer_stop (timer);
  if (!png_image_write_to_file (png, out, FALSE, edges, 0, NULL))
    return png_failed (png, out, error);
  report (program, png, out, g_timer_elapsed (timer, NULL));
  return TRUE;
}

int
main (int argc, char **argv)
{
  png_image png = { .version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_GRAY };
  g_autoptr (GError) error = NULL;
  guchar *grey = NULL, *edges = NULL;

  setlocale (LC_CTYPE, "");
  if (argc > 3 || (argc > 1 && argv[1][0] == '-'))
    {
      g_printerr ("Usage: edges [PICTURE.png [OUT.png]]\n");
      return 2;
    }
  if (argc > 1 ? read_picture (&png, argv[1], &grey, &error) : draw_picture (&png, &grey))
    run (&png, grey, edges = new_pixels (&png), argc > 2 ? argv[2] : "edges.png", &error);
  if (error != NULL)
    g_printerr ("edges: %s\n", error->message);
  g_aligned_free (grey);
  g_aligned_free (edges);
  return error != NULL;
}
