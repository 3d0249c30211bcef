/* Streams video frames through a kernel while a GLib main loop stays responsive.
 *
 * pipeline.c does the streaming.  Here a timer stands for the rest of an application, and measures
 * how long the loop ever keeps it waiting.
 *
 * Run it beside stream.cl:  stream [WIDTH HEIGHT] */
#include "pipeline.h"

#define N_FRAMES 60

typedef struct
{
  gsize n_pixels;
  gsize n_wrong;
  guint n_ticks;
  gint64 last_tick, longest_gap; /* in microseconds */
} Application;

static guint32
pixel_of (guint frame, gsize index)
{
  return (guint32) index * 2654435761u + frame;
}

static void
produce (guint32 *pixels, guint frame, gpointer data)
{
  for (gsize i = 0, n = ((Application *) data)->n_pixels; i < n; i++)
    pixels[i] = pixel_of (frame, i);
}

static void
consume (guint32 *grey, guint frame, gpointer data)
{
  Application *application = data;

  for (gsize i = 0; i < application->n_pixels; i++)
    {
      guint32 pixel = pixel_of (frame, i);

      application->n_wrong +=
          grey[i]
          != (77 * (pixel & 0xff) + 150 * (pixel >> 8 & 0xff) + 29 * (pixel >> 16 & 0xff)) >> 8;
    }
}

static gboolean
on_tick (gpointer data)
{
  Application *application = data;
  gint64 now = g_get_monotonic_time ();

  if (application->n_ticks++ > 0)
    application->longest_gap = MAX (application->longest_gap, now - application->last_tick);
  application->last_tick = now;
  return G_SOURCE_CONTINUE;
}

static gboolean
stream (Application *application, GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (Pipeline) pipeline = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (program = clwrap_program_new_from_file (context, "stream.cl", NULL, error))
         && (kernel = clwrap_kernel_new (program, "to_grey", error))
         && (pipeline = pipeline_new (kernel, application->n_pixels, error))
         && pipeline_run (pipeline, N_FRAMES, produce, consume, application, error);
}

int
main (int argc, char **argv)
{
  Application application = { 0 };
  g_autoptr (GError) error = NULL;
  guint64 width = 1280, height = 720;

  if (argc != 1
      && (argc != 3 || !g_ascii_string_to_unsigned (argv[1], 10, 1, 16384, &width, NULL)
          || !g_ascii_string_to_unsigned (argv[2], 10, 1, 16384, &height, NULL)))
    {
      g_printerr ("Usage: stream [WIDTH HEIGHT], each from 1 to 16384\n");
      return 2;
    }
  application.n_pixels = (gsize) (width * height);
  g_timeout_add (1, on_tick, &application);
  if (!stream (&application, &error))
    {
      g_printerr ("stream: %s\n", error->message);
      return 1;
    }
  g_print ("%zu pixels of %d frames differ from plain C.\n", application.n_wrong, N_FRAMES);
  g_print ("The timer ran %u times meanwhile, at most %.1f ms apart.\n", application.n_ticks,
           (double) application.longest_gap / 1e3);
  return application.n_wrong > 0;
}
