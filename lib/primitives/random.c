/* Fills arrays with random numbers.  It launches kernels/random.cl. */
#include "primitives/arguments.h"
#include "source/own-headers.h"

#define BLOCK_BYTES 16

static const ClwrapKernelSet kernel_set = {
  .files = { CLWRAP_RANDOM_HEADER, "random.cl" },
  .kernels = { "random_fill" },
};

static gboolean
check_type (ClwrapJob *job, ClwrapElement element, ClwrapDistribution distribution, GError **error)
{
  ClwrapType lane = clwrap_type_lane (element.type);

  if (distribution == CLWRAP_RANDOM_BITS && !clwrap_type_is_integer (lane))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "'out' is of %s, but random bits are integers",
                            clwrap_element_name (element));
  if (distribution != CLWRAP_RANDOM_BITS && lane != CLWRAP_FLOAT && lane != CLWRAP_DOUBLE)
    return clwrap_job_fail (
        job, error, CLWRAP_ERROR_INVALID, "'out' is of %s, but %s values are float or double",
        clwrap_element_name (element), distribution == CLWRAP_RANDOM_NORMAL ? "normal" : "uniform");
  return clwrap_job_check_element (job, "out", element, error);
}

/* n and first count numbers of the type `lane`. */
static gboolean
fill (ClwrapJob *job, ClwrapArray *out, ClwrapType lane, gsize n, guint64 seed, guint64 first,
      GError **error)
{
  gsize per_block = BLOCK_BYTES / CLWRAP_TYPE_SIZE (lane), skipped = (gsize) (first % per_block);
  gsize blocks = clwrap_divide_up (skipped + n, per_block), chunk;

  clwrap_job_define (
      job, "SCALAR",
      clwrap_type_get_name (
          clwrap_type_is_float (lane) ? lane : clwrap_type_with_kind (lane, CLWRAP_KIND_UNSIGNED)));
  clwrap_job_define_number (job, "PER_BLOCK", per_block);
  clwrap_job_define_number (job, "IS_FLOAT", clwrap_type_is_float (lane) != FALSE);
  clwrap_job_label (job, out, "out");
  if (!clwrap_job_build (job, &kernel_set, 0, error))
    return FALSE;
  chunk = clwrap_job_chunk (job, blocks);
  return clwrap_job_run (job, 0, n > 0 ? clwrap_divide_up (blocks, chunk) : 0, error,
                         clwrap_overwrite (out), n, chunk, seed, first / per_block, skipped);
}

gboolean
clwrap_random (ClwrapContext *context, ClwrapArray *out, ClwrapDistribution distribution,
               guint64 seed, guint64 first, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapType lane;
  gsize lanes, length;

  g_return_val_if_fail (context != NULL && out != NULL, FALSE);
  g_return_val_if_fail (distribution >= CLWRAP_RANDOM_BITS && distribution <= CLWRAP_RANDOM_NORMAL,
                        FALSE);

  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_RANDOM, "random", error)
      || !check_type (&job, clwrap_element_of (out), distribution, error))
    return FALSE;
  lane = clwrap_type_lane (clwrap_type_of (out));
  lanes = clwrap_divide_up (CLWRAP_TYPE_SIZE (out->type), CLWRAP_TYPE_SIZE (lane));
  length = clwrap_array_get_length (out);
  if (length > 0 && first > G_MAXUINT64 / lanes - (length - 1))
    return clwrap_job_fail (&job, error, CLWRAP_ERROR_RANGE,
                            "%zu elements from element %" G_GUINT64_FORMAT
                            " on pass the 2^64 numbers of a stream",
                            length, first);
  clwrap_job_define_number (&job, "IS_NORMAL", distribution == CLWRAP_RANDOM_NORMAL);
  return fill (&job, out, lane, length * lanes, seed, first * lanes, error);
}
