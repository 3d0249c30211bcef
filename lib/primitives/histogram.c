/* The histogram: works out how values map to bins, and launches kernels/histogram.cl. */
#include <float.h>
#include <math.h>

#include "primitives/job.h"

#define MAX_BINS (1 << 30)

/* Several copies of the counters pay only while they all stay in a CPU's first cache, or leave room
 * for several work-groups on a GPU's compute unit. */
#define COPIES_BYTES (20 * 1024)

static const ClwrapKernelSet kernel_set = {
  .files = { "histogram.cl" },
  .kernels = { "histogram", "histogram_merge" },
  .few_builtins = TRUE,
};

static void
add_binning_argument (ClwrapJob *job, ClwrapArg arg)
{
  job->operands[job->n_operands++] = arg;
}

static gboolean
set_float_binning (ClwrapJob *job, ClwrapType type, gsize bins, double lower, double upper,
                   GError **error)
{
  double most = type == CLWRAP_FLOAT ? FLT_MAX : DBL_MAX;

  if (type == CLWRAP_FLOAT && MAX (fabs (lower), fabs (upper)) <= most)
    {
      lower = (float) lower;
      upper = (float) upper;
    }
  if (MAX (fabs (lower), fabs (upper)) > most || upper - lower > most || upper == lower
      || (double) bins / (upper - lower) > most)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "the bounds are too far apart, or too close, for %s",
                            clwrap_type_get_name (type));
  add_binning_argument (job, clwrap_arg_real (lower));
  add_binning_argument (job, clwrap_arg_real (upper));
  add_binning_argument (job, clwrap_arg_real ((double) bins / (upper - lower)));
  return TRUE;
}

/* A whole number from -2^63 to 2^64, modulo 2^64. */
static guint64
wrap (double whole)
{
  return whole < 0 ? (guint64) (gint64) whole : whole < 0x1p64 ? (guint64) whole : 0;
}

/* The next 64 binary places of *rest / (last + 1), where *rest is at most last. */
static guint64
next_quotient_bits (guint64 *rest, guint64 last)
{
  guint64 places = 0;

  for (guint k = 0; k < 64; k++)
    {
      gboolean fits = *rest > last - *rest;

      *rest = 2 * *rest - (fits ? last + 1 : 0);
      places = 2 * places + (fits ? 1 : 0);
    }
  return places;
}

static gboolean
set_integer_binning (ClwrapJob *job, ClwrapType type, gsize bins, double lower, double upper,
                     GError **error)
{
  gboolean is_narrow = CLWRAP_TYPE_SIZE (type) <= 4
                       && (type == CLWRAP_UINT ? lower >= 0 && upper <= 0x1p32
                                               : lower >= -0x1p31 && upper <= 0x1p31);
  guint64 last, whole, rest, high, low, width;
  gboolean by_shift;

  if (lower != floor (lower) || upper != floor (upper))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "the bounds for %s must be whole numbers", clwrap_type_get_name (type));
  if (type == CLWRAP_ULONG ? lower < 0 || upper > 0x1p64 : lower < -0x1p63 || upper > 0x1p63)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "the bounds are outside the range of %s",
                            type == CLWRAP_ULONG ? "ulong" : "long");

  last = wrap (upper) - wrap (lower) - 1;
  whole = bins > last ? bins / (last + 1) : 0;
  rest = bins > last ? bins % (last + 1) : bins;
  high = next_quotient_bits (&rest, last);
  low = next_quotient_bits (&rest, last);
  if (rest != 0 && ++low == 0)
    high++;

  /* One less than the width of a bin, if they all have one whole width. */
  width = last / bins;
  by_shift = bins > 1 && last % bins == bins - 1 && (width & (width + 1)) == 0;
  clwrap_job_define (job, "OFFSET", is_narrow ? "uint" : "ulong");
  clwrap_job_define (job, "BY_SHIFT", by_shift ? "1" : "0");
  add_binning_argument (job,
                        clwrap_arg_unsigned (is_narrow ? (guint32) wrap (lower) : wrap (lower)));
  add_binning_argument (job, clwrap_arg_unsigned (last));
  add_binning_argument (
      job, clwrap_arg_unsigned (by_shift ? (guint64) __builtin_popcountll (width) : whole));
  add_binning_argument (job, clwrap_arg_unsigned (high));
  add_binning_argument (job, clwrap_arg_unsigned (low));
  return TRUE;
}

/* How many copies of the counters a work-group keeps.  With 0, it counts in global memory. */
static gsize
choose_copies (ClwrapJob *job, gsize bins)
{
  gsize room = clwrap_job_local_memory (job) / sizeof (guint32);
  gsize copies = job->shape.counter_copies;

  while (copies > 1 && copies * (bins + 1) > MIN (room, COPIES_BYTES / sizeof (guint32)))
    copies /= 2;
  return job->path == CLWRAP_PATH_CPU || bins < room ? copies : 0;
}

static gboolean
launch (ClwrapJob *job, ClwrapArray *in, ClwrapArray *counts, gsize copies, GError **error)
{
  gboolean on_cpu = job->path == CLWRAP_PATH_CPU;
  gsize n = clwrap_array_get_length (in);
  gsize bins = clwrap_array_get_length (counts);
  gsize pitch = clwrap_divide_up (bins + 1, 16) * 16;
  gsize chunk = clwrap_job_countable_chunk (job, n);
  gsize groups, groups_per_row, n_rows;
  ClwrapArray *rows;

  /* A work-group should have more elements to count than counters to clear and add up. */
  chunk = MAX (chunk, copies * pitch);
  groups = clwrap_divide_up (n, chunk);
  groups_per_row = G_MAXUINT32 / chunk;
  n_rows = on_cpu ? groups * copies : clwrap_divide_up (groups, groups_per_row);
  if ((rows = clwrap_job_temporary (job, CLWRAP_UINT, n_rows * pitch, error)) == NULL
      || !clwrap_job_run (
          job, 0, groups, error, in, on_cpu ? clwrap_overwrite (rows) : clwrap_inout (rows), n,
          chunk, pitch, groups_per_row,
          clwrap_local (CLWRAP_UINT, on_cpu || copies == 0 ? 1 : copies * (bins + 1))))
    return FALSE;
  chunk = clwrap_job_chunk (job, bins);
  return clwrap_job_run (job, 1, clwrap_divide_up (bins, chunk), error, clwrap_overwrite (counts),
                         rows, bins, chunk, n_rows, pitch);
}

gboolean
clwrap_histogram (ClwrapContext *context, ClwrapArray *in, ClwrapArray *counts, double lower,
                  double upper, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapType type;
  gsize bins, copies;

  g_return_val_if_fail (context != NULL && in != NULL && counts != NULL, FALSE);

  type = clwrap_type_of (in);
  bins = clwrap_array_get_length (counts);
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_HISTOGRAM, "histogram", error)
      || !clwrap_job_check_number (&job, "in", type, error)
      || !clwrap_job_check_number (&job, "counts", clwrap_type_of (counts), error))
    return FALSE;
  if (!isfinite (lower) || !isfinite (upper) || lower >= upper)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "histogram: the bounds must be finite, and 'lower' less than 'upper'");
  if (bins > MAX_BINS)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "histogram: %zu bins are more than the %d allowed", bins, MAX_BINS);
  if (bins == 0)
    return TRUE;

  add_binning_argument (&job, clwrap_arg_unsigned (bins));
  if (!(clwrap_type_is_float (type) ? set_float_binning
                                    : set_integer_binning) (&job, type, bins, lower, upper, error))
    return FALSE;
  copies = choose_copies (&job, bins);
  clwrap_job_define_type (&job, "IN", type);
  clwrap_job_define_type (&job, "OUT", clwrap_type_of (counts));
  clwrap_job_define_number (&job, "COPIES", copies);
  return clwrap_job_build (&job, &kernel_set, 0, error) && launch (&job, in, counts, copies, error);
}
