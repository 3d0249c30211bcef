/* The histogram: works out how values map to bins, and launches kernels/histogram.cl. */
#include <float.h>
#include <math.h>

#include "primitives/arguments.h"
#include "primitives/cut-running.h"
#include "primitives/expression.h"
#include "primitives/places.h"

#define MAX_BINS (1 << 30)

/* Several copies of the counters pay only while they all stay in a CPU's first cache, or leave room
 * for several work-groups on a GPU's compute unit. */
#define COPIES_BYTES (20 * 1024)

static const ClwrapKernelSet kernel_set = {
  .files = { "operands.cl", "histogram.cl" },
  .kernels = { "histogram", "histogram_merge" },
  .few_builtins = TRUE,
};

/* The arguments of the first kernel: its own, and then BINNING_PARAMS. */
#define N_OWN_ARGS 6

typedef struct
{
  ClwrapArg args[N_OWN_ARGS + 7];
  gsize n_args;
  cl_float2 pairs[2]; /* what the last two point to on a device without fp64 */
} Binning;

static void
add_binning_argument (Binning *binning, ClwrapArg arg)
{
  binning->args[binning->n_args++] = arg;
}

/* Passes a double, or two floats that add up to it. */
static void
add_exact_argument (ClwrapJob *job, Binning *binning, cl_float2 *pair, double number)
{
  pair->s[0] = (float) CLAMP (number, -FLT_MAX, FLT_MAX);
  pair->s[1] = (float) CLAMP (number - pair->s[0], -FLT_MAX, FLT_MAX);
  add_binning_argument (binning,
                        job->spec.has_fp64 ? clwrap_arg_real (number) : clwrap_value (*pair));
}

static gboolean
set_float_binning (ClwrapJob *job, Binning *binning, ClwrapType type, gsize bins, double lower,
                   double upper, GError **error)
{
  gboolean is_single = type == CLWRAP_FLOAT;
  double most = is_single ? FLT_MAX : DBL_MAX, farthest = MAX (fabs (lower), fabs (upper));
  double first = is_single && farthest <= most ? (float) lower : lower;
  double last = is_single && farthest <= most ? (float) upper : upper;
  double scale = (double) bins / (last - first), margin;
  double least = is_single ? FLT_MIN : DBL_MIN, magnification = 1;
  int exponent;

  if (farthest > most || last - first > most || last == first || scale > most)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "the bounds are too far apart, or too close, for %s",
                            clwrap_type_get_name (type));

  /* An estimate takes three roundings, and an edge a few of the size of the bounds. */
  margin = 4 * (is_single ? FLT_EPSILON : DBL_EPSILON) * ((double) bins + farthest * scale)
           + least * scale;

  /* A device may take a subnormal number for 0.  Such a scale gives no estimate, and the pairs of
   * floats that stand for doubles are kept well above those numbers. */
  if (scale < least)
    margin = 1;
  if (!job->spec.has_fp64 && farthest < 0x1p-32)
    magnification = 0x1p96;
  clwrap_job_define (job, "SHRINK", magnification == 1 ? "1.0f" : "0x1p-96f");

  /* Multiplying by a power of two rounds nothing. */
  if (lower == 0 && last == upper && frexp (scale, &exponent) == 0.5
      && scale * upper == (double) bins && scale >= FLT_MIN && margin < 0.25)
    clwrap_job_define (job, "ESTIMATE", "ESTIMATE_EXACT");
  else
    clwrap_job_define (job, "ESTIMATE", margin < 0.25 ? "ESTIMATE_CLOSE" : "ESTIMATE_ROUGH");
  add_binning_argument (binning, clwrap_arg_real (first));
  add_binning_argument (binning, clwrap_arg_real (last));
  add_binning_argument (binning, clwrap_arg_real (scale));
  add_binning_argument (binning, clwrap_arg_real (MIN (margin, 1)));
  add_exact_argument (job, binning, &binning->pairs[0], lower * magnification);
  add_exact_argument (job, binning, &binning->pairs[1],
                      (upper - lower) / (double) bins * magnification);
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
set_integer_binning (ClwrapJob *job, Binning *binning, ClwrapType type, gsize bins, double lower,
                     double upper, GError **error)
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
  add_binning_argument (binning,
                        clwrap_arg_unsigned (is_narrow ? (guint32) wrap (lower) : wrap (lower)));
  add_binning_argument (binning, clwrap_arg_unsigned (last));
  add_binning_argument (
      binning, clwrap_arg_unsigned (by_shift ? (guint64) __builtin_popcountll (width) : whole));
  add_binning_argument (binning, clwrap_arg_unsigned (high));
  add_binning_argument (binning, clwrap_arg_unsigned (low));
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
launch (ClwrapJob *job, Binning *binning, gsize n, gsize bins, gsize copies, GError **error)
{
  gboolean on_cpu = job->path == CLWRAP_PATH_CPU;
  gsize pitch = clwrap_divide_up (bins + 1, 16) * 16;

  /* A work-group should have more elements to count than counters to clear and add up. */
  gsize chunk = MAX (clwrap_job_countable_chunk (job, n), MAX (copies * pitch, 1));
  gsize groups = clwrap_divide_up (n, chunk), groups_per_row = G_MAXUINT32 / chunk;
  gsize n_rows = on_cpu ? groups * copies : clwrap_divide_up (groups, groups_per_row);
  ClwrapArray *rows = clwrap_job_temporary (job, CLWRAP_UINT, n_rows * pitch, error);
  const ClwrapArg own[N_OWN_ARGS] = {
    clwrap_optional (rows, on_cpu ? CLWRAP_OVERWRITE : CLWRAP_READ_WRITE),
    clwrap_arg (n),
    clwrap_arg (chunk),
    clwrap_arg (pitch),
    clwrap_arg (groups_per_row),
    clwrap_local (CLWRAP_UINT, on_cpu || copies == 0 ? 1 : copies * (bins + 1))
  };

  memcpy (binning->args, own, sizeof own);
  if (rows == NULL || !clwrap_job_runv (job, 0, groups, 0, binning->args, binning->n_args, error))
    return FALSE;
  chunk = clwrap_job_chunk (job, bins);
  return clwrap_job_run_into (job, 1, clwrap_divide_up (bins, chunk), CLWRAP_OVERWRITE, error, rows,
                              bins, chunk, n_rows, pitch);
}

/* `bounds` has the lower and the upper. */
static gboolean
count_places (ClwrapJob *job, ClwrapExtents shape, gconstpointer bounds, GError **error)
{
  ClwrapType type = job->spec.formulas[0].value.type;
  gsize bins = clwrap_array_get_length (job->targets[0].array), copies;
  Binning binning = { .n_args = N_OWN_ARGS };

  add_binning_argument (&binning, clwrap_arg_unsigned (bins));
  if (!(clwrap_type_is_float (type) ? set_float_binning : set_integer_binning) (
          job, &binning, type, bins, ((const double *) bounds)[0], ((const double *) bounds)[1],
          error)
      || !clwrap_job_place (job, &(ClwrapPlaces){ .shape = shape }, error))
    return FALSE;
  copies = choose_copies (job, bins);
  clwrap_job_define_number (job, "COPIES", copies);
  return clwrap_job_build (job, &kernel_set, 0, error)
         && launch (job, &binning, clwrap_extents_count (shape), bins, copies, error);
}

/* For arrays of real numbers. */
static gboolean
count (ClwrapContext *context, ClwrapArray *in, ClwrapArray *counts, double lower, double upper,
       GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapType type = in->type == CLWRAP_BOOL ? CLWRAP_UCHAR
                                            : clwrap_element_as_value (clwrap_element_of (in)).type;
  ClwrapOutput result = { counts, "x", NULL };
  ClwrapExpressions expressions = {
    .results = &result, .n_results = 1, .value = type, .out_name = "counts", .x = in
  };
  const ClwrapPlaces places = { .shape = in->shape };
  const double bounds[] = { lower, upper };
  gsize bins = clwrap_array_get_length (counts);

  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_HISTOGRAM, "histogram", error)
      || !clwrap_job_set_expressions (&job, &expressions, error))
    return FALSE;
  if (!isfinite (lower) || !isfinite (upper) || lower >= upper)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "histogram: the bounds must be finite, and 'lower' less than 'upper'");
  if (bins > MAX_BINS)
    return clwrap_fail (error, CLWRAP_ERROR_LIMIT,
                        "histogram: %zu bins are more than the %d allowed", bins, MAX_BINS);
  if (bins == 0)
    return TRUE;
  return clwrap_job_may_need_pieces (&job, &places)
             ? clwrap_cut_histogram_run (&job, &places, count_places, bounds, error)
             : count_places (&job, places.shape, bounds, error);
}

/* A view with gaps has no views of its lanes.  A copy that may have to stream is made on the host.
 */
static ClwrapArray *
pack (ClwrapJob *job, ClwrapArray *in, GError **error)
{
  gboolean fits = clwrap_work_surely_fits (job->context, clwrap_box_size (&in->box));

  return clwrap_job_copy_to (job, fits ? job->context : CLWRAP_HOST, "in", in, error);
}

/* Each lane of the counts is the histogram of that lane.  They are gathered in a temporary array,
 * so that a failure changes nothing and the input may overlap the counts. */
static gboolean
count_lanes (ClwrapContext *context, ClwrapArray *in, ClwrapArray *counts, double lower,
             double upper, GError **error)
{
  g_auto (ClwrapJob) job = { .context = context, .name = "histogram" };
  ClwrapType lane = clwrap_type_scalar (in->type), count_lane = clwrap_type_scalar (counts->type);
  ClwrapArray *all =
      clwrap_job_temporary (&job, counts->type, clwrap_array_get_length (counts), error);

  if (all == NULL || (clwrap_array_has_gaps (in) && (in = pack (&job, in, error)) == NULL))
    return FALSE;
  for (guint k = 0; k < CLWRAP_TYPE_LANES (in->type); k++)
    {
      g_autoptr (ClwrapArray) from =
          clwrap_array_view_field (in, k * CLWRAP_TYPE_SIZE (lane), lane, error);
      g_autoptr (ClwrapArray) to =
          from != NULL
              ? clwrap_array_view_field (all, k * CLWRAP_TYPE_SIZE (count_lane), count_lane, error)
              : NULL;

      if (to == NULL || !count (context, from, to, lower, upper, error))
        return FALSE;
    }
  if (clwrap_array_copy_from (counts, context, all, error))
    return TRUE;
  g_prefix_error (error, "histogram: argument 'counts': ");
  return FALSE;
}

gboolean
clwrap_histogram (ClwrapContext *context, ClwrapArray *in, ClwrapArray *counts, double lower,
                  double upper, GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && counts != NULL, FALSE);

  if (clwrap_type_is_real (in->type) && clwrap_type_is_real (counts->type))
    return count (context, in, counts, lower, upper, error);
  if (clwrap_type_is_vector (in->type)
      && CLWRAP_TYPE_LANES (in->type) == CLWRAP_TYPE_LANES (counts->type))
    return count_lanes (context, in, counts, lower, upper, error);
  return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                      "histogram: 'in' is of %s and 'counts' of %s, but both need to be real "
                      "numbers, or vectors of as many lanes; a view of a field can be counted",
                      clwrap_element_name (clwrap_element_of (in)),
                      clwrap_element_name (clwrap_element_of (counts)));
}
