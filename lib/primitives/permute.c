/* The primitives that only move elements: gather, scatter and transpose. */
#include "primitives/permute.h"

#include "primitives/arguments.h"

/* A transposition takes larger elements straight from where they are, with no tiles. */
#define LARGEST_TILED 64

/* The values of KIND in kernels/permute.cl. */
typedef enum
{
  GATHER,
  SCATTER,
  TRANSPOSE
} Kind;

static const ClwrapKernelSet permute_kernels = {
  .files = { "permute.cl" },
  .kernels = { "permute" },
  .few_builtins = TRUE,
};
static const ClwrapKernelSet transpose_kernels = {
  .files = { "transpose.cl" },
  .kernels = { "transpose" },
  .few_builtins = TRUE,
};

/* Returns the number of words in an element. */
static gsize
define_words (ClwrapJob *job, ClwrapArray *in)
{
  ClwrapType word = clwrap_word_type_for (CLWRAP_TYPE_SIZE (in->type));
  gsize words = CLWRAP_TYPE_SIZE (in->type) / CLWRAP_TYPE_SIZE (word);

  clwrap_job_define (job, "WORD", clwrap_type_get_name (word));
  clwrap_job_define_number (job, "WORDS", words);
  return words;
}

/* indices is NULL for a transposition. */
static gboolean
move_words (ClwrapJob *job, Kind kind, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
            gsize limit, GError **error)
{
  gsize words = define_words (job, in), chunk;
  gsize shares = clwrap_array_get_length (kind == SCATTER ? in : out)
                 * (job->path == CLWRAP_PATH_CPU ? 1 : words);

  clwrap_job_define (job, "INDEX",
                     indices != NULL ? clwrap_type_get_name (clwrap_type_of (indices)) : "int");
  clwrap_job_define_number (job, "KIND", kind);
  if (!clwrap_job_build (job, &permute_kernels, 0, error)
      || (in = clwrap_job_input (job, "in", in, out, error)) == NULL
      || (indices != NULL
          && (indices = clwrap_job_input (job, "indices", indices, out, error)) == NULL))
    return FALSE;
  chunk = clwrap_job_chunk (job, shares);
  return clwrap_job_run (
      job, 0, clwrap_divide_up (shares, chunk), error, in, clwrap_optional (indices, CLWRAP_READ),
      kind == SCATTER ? clwrap_inout (out) : clwrap_overwrite (out), shares, chunk, limit);
}

static gboolean
permute (const char *name, ClwrapContext *context, Kind kind, ClwrapArray *in, ClwrapArray *indices,
         ClwrapArray *out, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  gsize n = clwrap_array_get_length (kind == SCATTER ? in : out);

  if (!clwrap_job_start (&job, context,
                         kind == SCATTER ? CLWRAP_PRIMITIVE_SCATTER : CLWRAP_PRIMITIVE_GATHER, name,
                         error)
      || !clwrap_job_check_same_type (&job, in, out, error)
      || !clwrap_job_check_integer (&job, "indices", indices, 0, error)
      || !clwrap_job_check_length (&job, "indices", indices, n, error))
    return FALSE;
  clwrap_job_label (&job, out, "out");
  return n == 0
         || move_words (&job, kind, in, indices, out,
                        clwrap_array_get_length (kind == SCATTER ? out : in), error);
}

gboolean
clwrap_gather_as (const char *name, ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices,
                  ClwrapArray *out, GError **error)
{
  return permute (name, context, GATHER, in, indices, out, error);
}

gboolean
clwrap_gather (ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
               GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && indices != NULL && out != NULL, FALSE);

  return permute ("gather", context, GATHER, in, indices, out, error);
}

gboolean
clwrap_scatter (ClwrapContext *context, ClwrapArray *in, ClwrapArray *indices, ClwrapArray *out,
                GError **error)
{
  g_return_val_if_fail (context != NULL && in != NULL && indices != NULL && out != NULL, FALSE);

  return permute ("scatter", context, SCATTER, in, indices, out, error);
}

/* The side of a tile that fits the device.  It may lower the shape's group. */
static gsize
choose_side (ClwrapJob *job, gsize element_size)
{
  gsize side = job->shape.tile_side;
  gsize group = MIN (job->shape.group, clwrap_job_max_group_size (job));

  /* Off a CPU, a work-item's cells are unrolled, so there must not be many. */
  while (side * (side + 1) * element_size > clwrap_job_local_memory (job)
         || (job->path != CLWRAP_PATH_CPU && side * side > 32 * group))
    side /= 2;
  job->shape.group = MIN (job->shape.group, side * side);
  return side;
}

gboolean
clwrap_transpose (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  gsize rows, cols, side, tiles;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL, FALSE);

  rows = clwrap_array_get_rows (in);
  cols = clwrap_array_get_cols (in);
  if (!clwrap_job_start (&job, context, CLWRAP_PRIMITIVE_TRANSPOSE, "transpose", error)
      || !clwrap_job_check_same_type (&job, in, out, error)
      || !clwrap_job_check_shape (&job, out, cols, rows, error))
    return FALSE;
  if (rows == 0 || cols == 0)
    return TRUE;
  clwrap_job_label (&job, out, "out");
  if (CLWRAP_TYPE_SIZE (in->type) > LARGEST_TILED)
    return move_words (&job, TRANSPOSE, in, NULL, out, rows, error);
  define_words (&job, in);
  side = choose_side (&job, CLWRAP_TYPE_SIZE (clwrap_type_of (in)));
  tiles = clwrap_divide_up (rows, side) * clwrap_divide_up (cols, side);
  clwrap_job_define_number (&job, "SIDE", side);
  return clwrap_job_build (&job, &transpose_kernels, 0, error)
         && (in = clwrap_job_input (&job, "in", in, out, error))
         && clwrap_job_run (&job, 0, MIN (tiles, clwrap_job_groups_for (&job, rows * cols)), error,
                            in, clwrap_overwrite (out), rows, cols);
}
