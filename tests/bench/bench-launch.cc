/* What a checked launch costs beside a raw one and Boost.Compute's, and what an awkward size costs.
 * PoCL's basic device runs a launch on the calling thread, which shows the cost best.
 *
 * bench-launch [LIBRARY]: given another release's libclwrap.so, it compares with that instead. */
#include "bench/measure.h"

#include <boost/compute/command_queue.hpp>
#include <cstdio>
#include <dlfcn.h>
#include <unistd.h>

namespace
{

const cl_uint BATCH = 1000;
const guint ROUNDS = 101;
const size_t ONE = 1;

/* A build of the library, through the functions that the launches need. */
struct Library
{
  decltype (&clwrap_kernel_runv) kernel_runv;
  decltype (&clwrap_range_1d) range_1d;
  decltype (&clwrap_context_finish) context_finish;
  ClwrapContext *context;
  ClwrapKernel *kernel;
  ClwrapArray *arrays[2];
};

#define FIND(handle, function) reinterpret_cast<decltype (&function)> (dlsym (handle, #function))

/* Its objects last until the process ends. */
Library
open_library (void *handle)
{
  const char *dir = g_getenv ("G_TEST_SRCDIR");
  g_autofree char *path =
      g_build_filename (dir != nullptr ? dir : "tests", "bench", "bench-core.cl", nullptr);
  Library library = { FIND (handle, clwrap_kernel_runv),
                      FIND (handle, clwrap_range_1d),
                      FIND (handle, clwrap_context_finish),
                      nullptr,
                      nullptr,
                      {} };
  ClwrapProgram *program;

  NEED (library.context = FIND (handle, clwrap_context_new) (nullptr, &error));
  NEED (program =
            FIND (handle, clwrap_program_new_from_file) (library.context, path, nullptr, &error));
  NEED (library.kernel = FIND (handle, clwrap_kernel_new) (program, "step_up", &error));
  for (ClwrapArray *&array : library.arrays)
    NEED (array = FIND (handle, clwrap_array_new) (library.context, CLWRAP_UINT, 1, &error));
  return library;
}

struct Releases
{
  bool swaps;
  Library libraries[2];
};

template <int which>
double
release_launches (gpointer data)
{
  Releases *r = static_cast<Releases *> (data);
  const Library &library = r->libraries[which];
  double start = seconds_now ();

  for (cl_uint i = 0; i < BATCH; i++)
    {
      cl_uint from = r->swaps ? i % 2 : 0;
      const ClwrapArg args[] = { clwrap_arg (i), clwrap_arg (library.arrays[from]),
                                 clwrap_arg (library.arrays[1 - from]), clwrap_arg (1) };

      NEED (library.kernel_runv (library.kernel, library.range_1d (1), args, 4, &error));
    }
  NEED (library.context_finish (library.context, &error));
  return (seconds_now () - start) / BATCH;
}

void
compare_with_release (const char *path)
{
  const Contender contenders[] = { release_launches<0>, release_launches<1> };
  void *other = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  double times[2];

  need (other != nullptr, dlerror ());
  Releases r = { false, { open_library (other), open_library (RTLD_DEFAULT) } };

  printf ("\nLaunches beside those of %s\n", path);
  for (bool swaps : { true, false })
    {
      r.swaps = swaps;
      race (contenders, 2, 5 * ROUNDS, &r, times);
      printf ("  4 arguments, %s of them new: that %.3f us, this %.3f us (%.3f x)\n",
              swaps ? "3" : "1", times[0] * 1e6, times[1] * 1e6, times[1] / times[0]);
    }
}

struct Launches
{
  Sides *sides;
  bool swaps; /* the two buffers take turns, so that only n stays the same */
  ClwrapKernel *kernel;
  ClwrapArray *arrays[2];
  cl_kernel raw;
  cl_mem buffers[2];
};

double
raw_launches (gpointer data)
{
  Launches *l = static_cast<Launches *> (data);
  const cl_uint n = 1;
  double start = seconds_now ();

  for (cl_uint i = 0; i < BATCH; i++)
    {
      cl_uint from = l->swaps ? i % 2 : 0;

      NEED_CL (clSetKernelArg (l->raw, 0, sizeof i, &i)
               | clSetKernelArg (l->raw, 1, sizeof (cl_mem), &l->buffers[from])
               | clSetKernelArg (l->raw, 2, sizeof (cl_mem), &l->buffers[1 - from])
               | clSetKernelArg (l->raw, 3, sizeof n, &n)
               | clEnqueueNDRangeKernel (l->sides->raw_queue, l->raw, 1, nullptr, &ONE, nullptr, 0,
                                         nullptr, nullptr));
    }
  NEED_CL (clFinish (l->sides->raw_queue));
  return (seconds_now () - start) / BATCH;
}

double
clwrap_launches (gpointer data)
{
  Launches *l = static_cast<Launches *> (data);
  double start = seconds_now ();

  for (cl_uint i = 0; i < BATCH; i++)
    {
      cl_uint from = l->swaps ? i % 2 : 0;

      NEED (clwrap_kernel_run (l->kernel, clwrap_range_1d (1), &error, i, l->arrays[from],
                               l->arrays[1 - from], 1));
    }
  NEED (clwrap_context_finish (l->sides->context, &error));
  return (seconds_now () - start) / BATCH;
}

double
boost_launches (gpointer data)
{
  Launches *l = static_cast<Launches *> (data);
  boost::compute::command_queue queue (l->sides->raw_queue);
  boost::compute::kernel kernel (l->raw);
  boost::compute::buffer buffers[] = { boost::compute::buffer (l->buffers[0]),
                                       boost::compute::buffer (l->buffers[1]) };
  double start = seconds_now ();

  for (cl_uint i = 0; i < BATCH; i++)
    {
      cl_uint from = l->swaps ? i % 2 : 0;

      kernel.set_args (i, buffers[from], buffers[1 - from], cl_uint (1));
      queue.enqueue_1d_range_kernel (kernel, 0, 1, 0);
    }
  queue.finish ();
  return (seconds_now () - start) / BATCH;
}

double
resident_mib ()
{
  g_autofree char *text = nullptr;

  NEED (g_file_get_contents ("/proc/self/statm", &text, nullptr, &error));
  return g_ascii_strtod (strchr (text, ' '), nullptr) * double (sysconf (_SC_PAGESIZE)) / (1 << 20);
}

void
measure_growth (Launches *l, guint launches)
{
  double before = 0;

  for (guint i = 0; i < launches; i++)
    {
      if (i == launches / 10)
        before = resident_mib ();
      NEED (clwrap_kernel_run (l->kernel, clwrap_range_1d (1), &error, i, l->arrays[0],
                               l->arrays[1], 1));
    }
  printf ("  %u launches and no wait: %.1f MiB resident after a tenth, %.1f MiB at the end\n",
          launches, before, resident_mib ());
}

void
measure_launches (Sides *sides, bool swaps, guint long_run)
{
  const Contender contenders[] = { raw_launches, clwrap_launches, boost_launches };
  const cl_uint zero = 0, per_batch = BATCH * (BATCH - 1) / 2;
  Launches l = { sides, swaps, nullptr, {}, nullptr, {} };
  cl_uint ours, theirs;
  double times[3];

  NEED (l.kernel = clwrap_kernel_new (sides->program, "step_up", &error));
  NEED (l.raw = clCreateKernel (sides->raw_program, "step_up", nullptr));
  for (int i = 0; i < 2; i++)
    {
      NEED (l.arrays[i] = clwrap_array_new (sides->context, CLWRAP_UINT, 1, &error));
      l.buffers[i] = raw_buffer (sides, 0, sizeof zero);
      NEED_CL (clEnqueueWriteBuffer (sides->raw_queue, l.buffers[i], CL_TRUE, 0, sizeof zero, &zero,
                                     0, nullptr, nullptr));
    }
  race (contenders, 3, ROUNDS, &l, times);
  NEED (clwrap_array_read (l.arrays[!swaps], 0, 1, &ours, &error));
  NEED_CL (clEnqueueReadBuffer (sides->raw_queue, l.buffers[!swaps], CL_TRUE, 0, sizeof theirs,
                                &theirs, 0, nullptr, nullptr));
  NEED (swaps ? ours == ROUNDS * per_batch && theirs == 2 * ours
              : ours == BATCH - 1 && theirs == ours);
  printf (
      "  4 arguments, %s: raw %.3f us, clwrap %.3f us (%.3f x), Boost.Compute %.3f us (%.3f x)\n",
      swaps ? "3 of them new" : "1 of them new", times[0] * 1e6, times[1] * 1e6,
      times[1] / times[0], times[2] * 1e6, times[2] / times[0]);
  if (long_run > 0)
    measure_growth (&l, long_run);
  for (int i = 0; i < 2; i++)
    {
      clwrap_array_unref (l.arrays[i]);
      clReleaseMemObject (l.buffers[i]);
    }
  clReleaseKernel (l.raw);
  clwrap_kernel_unref (l.kernel);
}

struct Sizes
{
  Sides *sides;
  size_t round, prime;
  guint repeats;
  ClwrapKernel *kernel;
  ClwrapArray *array;
  cl_kernel raw;
};

template <size_t Sizes::*size>
double
clwrap_items (gpointer data)
{
  Sizes *s = static_cast<Sizes *> (data);
  double start = 0;

  /* The first launch pays for the device's change of context. */
  for (guint launches : { 1u, s->repeats })
    {
      start = seconds_now ();
      for (guint i = 0; i < launches; i++)
        NEED (clwrap_kernel_run (s->kernel, clwrap_range_1d (s->*size), &error, s->array));
      NEED (clwrap_context_finish (s->sides->context, &error));
    }
  return (seconds_now () - start) / s->repeats;
}

template <size_t Sizes::*size>
double
raw_items (gpointer data)
{
  Sizes *s = static_cast<Sizes *> (data);
  double start = 0;

  for (guint launches : { 1u, s->repeats })
    {
      start = seconds_now ();
      for (guint i = 0; i < launches; i++)
        NEED_CL (clEnqueueNDRangeKernel (s->sides->raw_queue, s->raw, 1, nullptr, &(s->*size),
                                         nullptr, 0, nullptr, nullptr));
      NEED_CL (clFinish (s->sides->raw_queue));
    }
  return (seconds_now () - start) / s->repeats;
}

void
measure_prime (Sides *sides, size_t round, size_t prime, guint repeats)
{
  const Contender contenders[] = { raw_items<&Sizes::round>, clwrap_items<&Sizes::round>,
                                   clwrap_items<&Sizes::prime>, raw_items<&Sizes::prime> };
  const guint rounds = 7;
  Sizes s = { sides, round, prime, repeats, nullptr, nullptr, nullptr };
  cl_mem buffer = raw_buffer (sides, 0, round * sizeof (cl_uint));
  g_autoptr (ClwrapMapping) mapping = nullptr;
  const cl_uint *counts;
  double times[4];

  NEED (s.kernel = clwrap_kernel_new (sides->program, "increment", &error));
  NEED (s.array = clwrap_array_new (sides->context, CLWRAP_UINT, round, &error));
  NEED (s.raw = clCreateKernel (sides->raw_program, "increment", nullptr));
  NEED_CL (clSetKernelArg (s.raw, 0, sizeof buffer, &buffer));
  race (contenders, 4, rounds, &s, times);
  NEED (mapping = clwrap_array_map (s.array, CLWRAP_READ, &error));
  counts = static_cast<const cl_uint *> (clwrap_mapping_get_data (mapping));
  for (size_t i = 0; i < round; i++)
    NEED (counts[i] == (i < prime ? 2 : 1) * rounds * (repeats + 1));
  printf ("  %zu items: raw %.3f ms, clwrap %.3f ms\n", round, times[0] * 1e3, times[1] * 1e3);
  printf ("  %zu items, a prime: raw %.3f ms (%.2f x the round size), clwrap %.3f ms (%.2f x)\n",
          prime, times[3] * 1e3, times[3] / times[0], times[2] * 1e3,
          times[2] / MIN (times[0], times[1]));
  clReleaseKernel (s.raw);
  clReleaseMemObject (buffer);
  clwrap_array_unref (s.array);
  clwrap_kernel_unref (s.kernel);
}

}

int
main (int argc, char **argv)
try
  {
    g_setenv ("POCL_DEVICES", "basic", FALSE);
    if (argc > 1)
      {
        compare_with_release (argv[1]);
        return 0;
      }

    Sides sides = sides_open ("Launches");
    bool cpu = clwrap_device_get_device_type (clwrap_context_get_device (sides.context))
               == CLWRAP_DEVICE_TYPE_CPU;

    measure_launches (&sides, true, 0);
    measure_launches (&sides, false, cpu ? 10000000 : 200000);
    if (cpu)
      measure_prime (&sides, 1 << 22, (1 << 22) - 3, 1);
    else
      measure_prime (&sides, 1 << 26, (1 << 26) - 5, 5);
    sides_close (&sides);
    return 0;
  }
catch (const std::exception &failure)
  {
    fprintf (stderr, "failed: %s\n", failure.what ());
    return 1;
  }
