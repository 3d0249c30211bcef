/* Primitives on vectors, halves, broadcast rows and grids, and several results from one pass.  On a
 * GPU each is set beside the driver's buffer copy, and on a CPU beside an OpenMP loop.  The loop
 * also checks each result. */
#include <CL/cl_half.h>
#include <algorithm>
#include <cmath>
#include <functional>
#include <sys/mman.h>
#include <vector>

#include "bench/measure.h"

namespace
{

const guint ROUNDS = 9;

#ifdef __FLT16_MAX__
typedef _Float16 Half;
#else
/* Without the type, the loop converts in software. */
struct Half
{
  cl_half bits;
  Half (float value) : bits (cl_half_from_float (value, CL_HALF_RTE)) {}
  operator float () const { return cl_half_to_float (bits); }
};
#endif

/* An array, and the same elements in plain memory with the huge pages that the library's have. */
template <typename T> struct Data
{
  size_t n;
  T *plain;
  ClwrapArray *array;

  /* T is the type of a lane.  Its values are small whole numbers, so every result is exact. */
  Data (const Sides &sides, ClwrapType type, size_t planes, size_t rows, size_t cols)
      : n (planes * rows * cols * CLWRAP_TYPE_LANES (type)),
        plain (static_cast<T *> (g_aligned_alloc (n, sizeof (T), 2 << 20)))
  {
    guint32 state = g_random_int ();

    madvise (plain, n * sizeof (T), MADV_HUGEPAGE);
    for (size_t i = 0; i < n; i++)
      plain[i] = T (float ((state = state * 1664525 + 1013904223) >> 24));
    NEED (array = clwrap_array_new_3d (sides.context, type, planes, rows, cols, &error));
    NEED (clwrap_array_write (array, 0, clwrap_array_get_length (array), plain, &error));
  }
  Data (const Data &) = delete;
  ~Data ()
  {
    g_aligned_free (plain);
    clwrap_array_unref (array);
  }

  void
  check () const
  {
    g_autoptr (ClwrapMapping) mapping = nullptr;

    NEED (mapping = clwrap_array_map (array, CLWRAP_READ, &error));
    NEED (memcmp (clwrap_mapping_get_data (mapping), plain, n * sizeof (T)) == 0);
  }
};

struct Contest
{
  const Sides &sides;
  bool on_cpu;
  size_t n; /* of floats in each array */
  cl_mem copied[2];
  std::function<bool ()> call;
  std::function<void ()> loop;
};

/* A batch is long enough to hide the cost of the wait. */
template <typename Start, typename Finish>
double
time_batch (const Contest *contest, Start start, Finish finish)
{
  int calls = contest->on_cpu ? 2 : 10;
  double begun;

  /* OpenMP's threads spin for a while after a loop. */
  g_usleep (contest->on_cpu ? 20000 : 0);
  begun = seconds_now ();
  for (int k = 0; k < calls; k++)
    start ();
  finish ();
  return (seconds_now () - begun) / calls;
}

double
time_library (gpointer data)
{
  const Contest *contest = static_cast<Contest *> (data);

  return time_batch (
      contest, [=] { NEED (contest->call ()); },
      [=] { NEED (clwrap_context_finish (contest->sides.context, &error)); });
}

double
time_peer (gpointer data)
{
  const Contest *contest = static_cast<Contest *> (data);
  cl_command_queue queue = contest->sides.raw_queue;

  if (contest->on_cpu)
    return time_batch (contest, contest->loop, [] {});
  return time_batch (
      contest,
      [=] {
        NEED_CL (clEnqueueCopyBuffer (queue, contest->copied[0], contest->copied[1], 0, 0,
                                      4 * contest->n, 0, nullptr, nullptr));
      },
      [=] { NEED_CL (clFinish (queue)); });
}

/* `bytes` is the least that must be read and written. */
void
run (Contest &contest, const char *name, size_t bytes)
{
  const Contender contenders[] = { time_library, time_peer };
  double times[2];

  NEED (contest.call ());
  contest.loop ();
  race (contenders, 2, ROUNDS, &contest, times);
  if (contest.on_cpu)
    g_print ("  %-22s %8.3f ms, OpenMP %8.3f ms: %.2f times that\n", name, times[0] * 1e3,
             times[1] * 1e3, times[0] / times[1]);
  else
    g_print ("  %-22s %8.4f ms: %.0f%% of the copy's bandwidth, %.2f TB/s\n", name, times[0] * 1e3,
             100 * (double (bytes) / times[0]) / (8 * double (contest.n) / times[1]),
             8e-12 * double (contest.n) / times[1]);
}

template <typename T, typename Function>
void
map_two (Contest &contest, const char *name, ClwrapType type, const char *expression,
         Function function)
{
  size_t length = 4 * contest.n / CLWRAP_TYPE_SIZE (type);
  Data<T> a (contest.sides, type, 1, 1, length), b (contest.sides, type, 1, 1, length),
      out (contest.sides, type, 1, 1, length);

  contest.call = [&] {
    return clwrap_map (contest.sides.context, out.array, expression, &error, a.array, b.array);
  };
  contest.loop = [&] {
    const T *__restrict x = a.plain, *__restrict y = b.plain;
    T *__restrict z = out.plain;
    size_t n = out.n;

#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++)
      z[i] = function (x[i], y[i]);
  };
  run (contest, name, 12 * contest.n);
  out.check ();
}

void
subtract_row (Contest &contest)
{
  const size_t cols = 4096, rows = contest.n / cols;
  Data<float> a (contest.sides, CLWRAP_FLOAT, 1, rows, cols),
      row (contest.sides, CLWRAP_FLOAT, 1, 1, cols),
      out (contest.sides, CLWRAP_FLOAT, 1, rows, cols);

  contest.call = [&] {
    return clwrap_map (contest.sides.context, out.array, "a - b", &error, a.array, row.array);
  };
  contest.loop = [&] {
#pragma omp parallel for
    for (size_t j = 0; j < rows; j++)
      for (size_t k = 0; k < cols; k++)
        out.plain[j * cols + k] = a.plain[j * cols + k] - row.plain[k];
  };
  run (contest, "map with a row", 8 * contest.n);
  out.check ();
}

void
find_extremes (Contest &contest)
{
  Data<float> a (contest.sides, CLWRAP_FLOAT, 1, 1, contest.n),
      least (contest.sides, CLWRAP_FLOAT, 1, 1, 1), most (contest.sides, CLWRAP_FLOAT, 1, 1, 1);
  const ClwrapOutput results[] = { { least.array, "a", CLWRAP_OP_MIN },
                                   { most.array, "a", CLWRAP_OP_MAX } };

  contest.call = [&] {
    return clwrap_reduce_many (contest.sides.context, results, 2, CLWRAP_OVER_ALL, &error, a.array);
  };
  contest.loop = [&] {
    const float *x = a.plain;
    float low = INFINITY, high = -INFINITY;
    size_t n = a.n;

#pragma omp parallel for simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < n; i++)
      {
        low = x[i] < low ? x[i] : low;
        high = x[i] > high ? x[i] : high;
      }
    *least.plain = low;
    *most.plain = high;
  };
  run (contest, "minimum and maximum", 4 * contest.n);
  least.check ();
  most.check ();
}

void
step_row (const float *__restrict here, const float *const around[4], float *__restrict out,
          size_t side)
{
  const float *__restrict up = around[0], *__restrict down = around[1],
                          *__restrict front = around[2], *__restrict back = around[3];
  auto cell = [=] (size_t k, size_t left, size_t right) {
    return here[k]
           + 0.125f
                 * (here[left] + here[right] + up[k] + down[k] + front[k] + back[k] - 6 * here[k]);
  };

  out[0] = cell (0, 0, 1);
#pragma omp simd
  for (size_t k = 1; k < side - 1; k++)
    out[k] = cell (k, k - 1, k + 1);
  out[side - 1] = cell (side - 1, side - 2, side - 1);
}

void
step_heat (Contest &contest, size_t side)
{
  Data<float> u (contest.sides, CLWRAP_FLOAT, side, side, side),
      next (contest.sides, CLWRAP_FLOAT, side, side, side);
  g_autofree char *name = g_strdup_printf ("7-point stencil, %zu^3", side);

  contest.call = [&] {
    return clwrap_stencil (contest.sides.context, u.array, next.array, CLWRAP_EDGE_CLAMP, 0,
                           "x + a * (at (-1) + at (1) + at2 (-1, 0) + at2 (1, 0) + at3 (-1, 0, 0) "
                           "+ at3 (1, 0, 0) - 6 * x)",
                           &error, 0.125);
  };
  contest.loop = [&] {
#pragma omp parallel for collapse(2)
    for (size_t plane = 0; plane < side; plane++)
      for (size_t row = 0; row < side; row++)
        {
          size_t line = plane * side + row;
          const float *here = u.plain + line * side;
          const float *const around[] = { here - (row > 0) * side, here + (row + 1 < side) * side,
                                          here - (plane > 0) * side * side,
                                          here + (plane + 1 < side) * side * side };

          step_row (here, around, next.plain + line * side, side);
        }
  };
  run (contest, name, 8 * u.n);
  next.check ();
}

} // namespace

int
main ()
{
  Sides sides = sides_open ("Elements and expressions");
  bool on_cpu = clwrap_device_get_device_type (clwrap_context_get_device (sides.context))
                == CLWRAP_DEVICE_TYPE_CPU;
  Contest contest = { sides, on_cpu, size_t (1) << (on_cpu ? 24 : 28), {}, {}, {} };
  const float zero = 0;

  for (cl_mem &buffer : contest.copied)
    {
      buffer = raw_buffer (&sides, 0, 4 * contest.n);
      NEED_CL (clEnqueueFillBuffer (sides.raw_queue, buffer, &zero, sizeof zero, 0, 4 * contest.n,
                                    0, nullptr, nullptr));
    }
  NEED_CL (clFinish (sides.raw_queue));
  map_two<guint8> (contest, "map over uchar4", CLWRAP_VECTOR (CLWRAP_UCHAR, 4), "(a + b) / 2",
                   [] (guint8 a, guint8 b) { return guint8 ((a + b) / 2); });
  map_two<Half> (contest, "map over half", CLWRAP_HALF, "2 * a + b",
                 [] (Half a, Half b) { return Half (2 * float (a) + float (b)); });
  subtract_row (contest);
  find_extremes (contest);
  step_heat (contest, 512);
  for (cl_mem buffer : contest.copied)
    clReleaseMemObject (buffer);
  sides_close (&sides);
  return 0;
}
