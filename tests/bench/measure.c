#include "bench/measure.h"

#include <stdlib.h>
#include <time.h>

GError *error;

void
need (gboolean succeeded, const char *what)
{
  if (succeeded)
    return;
  g_printerr ("failed: %s\n", error != NULL ? error->message : what);
  exit (1);
}

Sides
sides_open (const char *title)
{
  const char *dir = g_getenv ("G_TEST_SRCDIR");
  g_autofree char *path =
      g_build_filename (dir != NULL ? dir : "tests", "bench", "bench-core.cl", NULL);
  g_autofree char *source = NULL;
  ClwrapDevice *device;
  cl_device_id id;
  Sides sides;

  NEED (sides.context = clwrap_context_new (NULL, &error));
  NEED (sides.program = clwrap_program_new_from_file (sides.context, path, NULL, &error));
  NEED (g_file_get_contents (path, &source, NULL, &error));
  id = clwrap_device_get_cl_device (device = clwrap_context_get_device (sides.context));
  NEED (sides.raw_context = clCreateContext (NULL, 1, &id, NULL, NULL, NULL));
  NEED (sides.raw_queue = clCreateCommandQueue (sides.raw_context, id, 0, NULL));
  NEED (sides.raw_program =
            clCreateProgramWithSource (sides.raw_context, 1, (const char **) &source, NULL, NULL));
  NEED_CL (clBuildProgram (sides.raw_program, 1, &id, "", NULL, NULL));
  g_print ("\n%s, on %s\n", title, clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  return sides;
}

void
sides_close (Sides *sides)
{
  clReleaseProgram (sides->raw_program);
  clReleaseCommandQueue (sides->raw_queue);
  clReleaseContext (sides->raw_context);
  clwrap_program_unref (sides->program);
  clwrap_context_unref (sides->context);
}

cl_mem
raw_buffer (const Sides *sides, cl_mem_flags flags, gsize bytes)
{
  cl_mem buffer;

  NEED (buffer = clCreateBuffer (sides->raw_context, flags, bytes, NULL, NULL));
  return buffer;
}

double
seconds_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

void
race (const Contender *contenders, guint count, guint rounds, gpointer data, double *medians)
{
  g_autofree double *times = g_new (double, (gsize) count *rounds);

  for (guint round = 0; round < rounds; round++)
    for (guint turn = 0; turn < count; turn++)
      {
        guint who = (round + turn) % count;

        times[who * rounds + round] = contenders[who](data);
      }
  for (gsize who = 0; who < count; who++)
    {
      qsort (times + who * rounds, rounds, sizeof *times, compare_times);
      medians[who] = times[who * rounds + rounds / 2];
    }
}
