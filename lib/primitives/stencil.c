/* The stencil: an expression over each element's neighbours, in one, two or three dimensions. */
#include "launch/argument.h"
#include "launch/describe.h"
#include "primitives/arguments.h"
#include "primitives/cut-stencil.h"
#include "primitives/expression.h"
#include "primitives/snippet.h"

/* An offset past this is rare, and would leave few places far enough from the edges. */
#define MAX_REACH 64

static const ClwrapKernelSet kernel_set = {
  .files = { "window.cl", "operands.cl", "stream.cl", "stencil.cl" },
  .kernels = { "stencil" },
};

/* Puts a number into every lane of an element, which starts as zeros, or into its real part.  Only
 * 0 fits a struct. */
static gboolean
spread_number (const ClwrapArg *number, ClwrapType type, guchar *element)
{
  ClwrapType lane =
      clwrap_type_is_struct (type) || type == CLWRAP_BOOL ? CLWRAP_UCHAR : clwrap_type_lane (type);
  ClwrapNumber converted;

  if (!clwrap_number_convert (number, lane, &converted)
      || (clwrap_type_is_struct (type) && converted.u8 > 0)
      || (type == CLWRAP_BOOL && converted.u8 > 1))
    return FALSE;
  for (guint k = 0; k < CLWRAP_TYPE_LANES (type); k++)
    memcpy (element + k * CLWRAP_TYPE_SIZE (lane), &converted, CLWRAP_TYPE_SIZE (lane));
  return TRUE;
}

static gboolean
is_element (const ClwrapArg *value, ClwrapElement element)
{
  ClwrapType type = clwrap_arg_get_element_type (value);
  const ClwrapDescription *description = clwrap_arg_get_description (value);

  if (value->tag != CLWRAP_ARG_VALUE || value->value.pointer == NULL
      || CLWRAP_TYPE_SIZE (type) != CLWRAP_TYPE_SIZE (element.type))
    return FALSE;
  if (clwrap_type_is_struct (type))
    return !clwrap_type_is_real (element.type)
           && (description == NULL || element.description == NULL
               || description == element.description);
  return clwrap_type_stands_for (type, element.type)
         || clwrap_type_lane (type) == clwrap_type_lane (element.type)
         || (type == CLWRAP_USHORT && element.type == CLWRAP_HALF);
}

/* `room` is for an element that is made from a number, and must outlast the launch. */
static gboolean
set_outside (ClwrapJob *job, const ClwrapArg *outside, guchar *room, GError **error)
{
  ClwrapElement element = job->spec.operands[0].element;
  gboolean is_number = clwrap_arg_is_number (outside);
  const char *malformation = clwrap_arg_find_malformation (outside);
  g_autofree char *given = NULL;
  char macro[32];

  if (malformation != NULL)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_ARGUMENT, "'outside' %s", malformation);
  if (is_number ? !spread_number (outside, element.type, room) : !is_element (outside, element))
    return clwrap_job_fail (
        job, error, CLWRAP_ERROR_ARGUMENT, "'outside' was given %s, which does not fit %s",
        given = clwrap_describe_argument (outside), clwrap_element_name (element));
  g_snprintf (macro, sizeof macro, "OPERAND_%u (place)", job->spec.n_operands);
  clwrap_job_define (job, "OUTSIDE", macro);
  return clwrap_job_add_value (job, "clwrap_outside", element,
                               is_number ? room : outside->value.pointer, error);
}

static gboolean
check_shape (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  g_autofree char *wanted = NULL;
  g_autofree char *given = NULL;

  if (in->shape.planes == 1 && out->shape.planes == 1)
    return clwrap_job_check_shape (job, out, in->shape.rows, in->shape.cols, error);
  return (in->shape.planes == out->shape.planes && in->shape.rows == out->shape.rows
          && in->shape.cols == out->shape.cols)
         || clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE, "'out' is %s, but needs to be %s",
                             given = clwrap_extents_format (out->shape),
                             wanted = clwrap_extents_format (in->shape));
}

static gboolean
launch (ClwrapJob *job, ClwrapExtents shape, GError **error)
{
  gboolean tall = job->path != CLWRAP_PATH_CPU && shape.rows >= job->shape.items;
  gsize n = clwrap_extents_count (shape), depth = job->shape.depth, work, groups;

  /* A thin grid would have no whole block. */
  while (depth > 1 && (depth > shape.planes || depth > job->shape.items))
    depth /= 2;
  clwrap_job_define_number (job, job->spec.is_grid ? "DEPTH" : "TALL",
                            job->spec.is_grid ? depth : tall != FALSE);
  if (!clwrap_job_build (job, &kernel_set, 0, error))
    return FALSE;

  /* A CPU's kernel is told the length of a chunk, and the others the number of tiles. */
  if (job->path == CLWRAP_PATH_CPU)
    work = clwrap_job_chunk (job, n);
  else if (job->spec.is_grid)
    work = clwrap_divide_up (clwrap_divide_up (shape.planes, depth)
                                 * clwrap_divide_up (shape.rows, job->shape.items / depth)
                                 * shape.cols,
                             job->shape.group);
  else if (tall)
    work = shape.planes * clwrap_divide_up (shape.rows, job->shape.items)
           * clwrap_divide_up (shape.cols, job->shape.group);
  else
    work = shape.planes * shape.rows * clwrap_divide_up (shape.cols, clwrap_job_tile (job));
  groups = job->path == CLWRAP_PATH_CPU ? clwrap_divide_up (n, work)
                                        : MIN (work, clwrap_job_groups_for (job, G_MAXSIZE));
  return clwrap_job_run_into (job, 0, groups, CLWRAP_OVERWRITE, error, shape.planes, work,
                              clwrap_job_wants_streaming_stores (job));
}

typedef struct
{
  ClwrapEdge edge;
  const ClwrapArg *outside;
  gboolean is_grid; /* the whole input, of which a piece may have just one plane */
} Stencil;

static gboolean
stencil_places (ClwrapJob *job, ClwrapExtents shape, gconstpointer data, GError **error)
{
  static const char *const edges[] = { [CLWRAP_EDGE_CLAMP] = "EDGE_CLAMP",
                                       [CLWRAP_EDGE_CYCLIC] = "EDGE_CYCLIC",
                                       [CLWRAP_EDGE_CONSTANT] = "EDGE_CONSTANT" };
  static const char *const reaches[] = { "REACH_PLANES", "REACH_ROWS", "REACH_COLS" };
  const Stencil *stencil = data;
  gboolean is_constant = stencil->edge == CLWRAP_EDGE_CONSTANT;
  g_autofree guchar *room =
      is_constant ? g_malloc0 (CLWRAP_TYPE_SIZE (job->spec.operands[0].element.type)) : NULL;
  gsize reach[G_N_ELEMENTS (reaches)];

  if ((is_constant && !set_outside (job, stencil->outside, room, error))
      || !clwrap_job_place (job, &(ClwrapPlaces){ .shape = shape, .writes_places = TRUE }, error))
    return FALSE;
  job->spec.is_grid = stencil->is_grid;
  clwrap_snippet_find_reach (job->spec.formulas[0].text, MAX_REACH, reach);
  clwrap_job_define (job, edges[stencil->edge], "1");
  for (gsize k = 0; k < G_N_ELEMENTS (reaches); k++)
    clwrap_job_define_number (job, reaches[k], reach[k]);
  clwrap_job_scale_items (job, FALSE);
  return launch (job, shape, error);
}

gboolean
clwrap_stencilv (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out, ClwrapEdge edge,
                 ClwrapArg outside, const char *expression, const ClwrapArg *args, gsize n_args,
                 GError **error)
{
  g_auto (ClwrapJob) job = { 0 };
  ClwrapOutput result = { out, expression, NULL };
  ClwrapExpressions expressions = { .results = &result,
                                    .n_results = 1,
                                    .role = "expression",
                                    .x = in,
                                    .args = args,
                                    .n_args = n_args };
  ClwrapPlaces places;
  Stencil stencil;

  g_return_val_if_fail (context != NULL && in != NULL && out != NULL && expression != NULL, FALSE);
  g_return_val_if_fail (edge >= CLWRAP_EDGE_CLAMP && edge <= CLWRAP_EDGE_CONSTANT, FALSE);
  g_return_val_if_fail (args != NULL || n_args == 0, FALSE);

  places = (ClwrapPlaces){ .shape = in->shape, .writes_places = TRUE };
  stencil = (Stencil){ edge, &outside, in->shape.planes > 1 };
  job.spec.has_window = TRUE;
  if (!clwrap_job_start (&job, context,
                         stencil.is_grid ? CLWRAP_PRIMITIVE_GRID_STENCIL : CLWRAP_PRIMITIVE_STENCIL,
                         "stencil", error)
      || !check_shape (&job, in, out, error)
      || !clwrap_job_set_expressions (&job, &expressions, error))
    return FALSE;
  if (!clwrap_job_may_need_pieces (&job, &places))
    return stencil_places (&job, places.shape, &stencil, error);
  return clwrap_cut_stencil_run (&job, &places, edge == CLWRAP_EDGE_CYCLIC, stencil_places,
                                 &stencil, error);
}
