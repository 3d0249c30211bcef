/* Finds how far a stencil's expression reaches, and gives each piece a window that wide.  Unless
 * the text proves the reach, each piece gets all of the input. */
#include "primitives/cut-stencil.h"

#include <clwrap/placement.h>

#include "memory-object/array.h"
#include "primitives/snippet.h"

typedef struct
{
  ClwrapCutJob cut; /* first, so that a job is its stencil */
  gboolean is_cyclic;
  gboolean is_proven;
  gsize before, after;
} CutStencil;

/* Takes an offset that is a plain number, perhaps with a sign.  token is its first, and becomes the
 * one after it. */
static gboolean
read_offset (CutStencil *stencil, ClwrapLexer *lexer, ClwrapToken *token)
{
  gsize *reach = clwrap_token_is (token, "-") ? &stencil->before : &stencil->after;
  guint64 offset;
  char *end;

  if ((clwrap_token_is (token, "-") || clwrap_token_is (token, "+"))
      && !clwrap_snippet_next_token (lexer, token))
    return FALSE;
  offset = g_ascii_strtoull (token->start, &end, 0);
  *reach = (gsize) MAX (*reach, MIN (offset, G_MAXINT32));
  return token->kind == CLWRAP_TOKEN_NUMBER && end == token->end && offset < G_MAXINT32
         && clwrap_snippet_next_token (lexer, token)
         && (clwrap_token_is (token, ",") || clwrap_token_is (token, ")"));
}

/* Reads the offsets after at, at2 or at3, of which the first is along this dimension. */
static gboolean
read_call (CutStencil *stencil, ClwrapLexer lexer, guint dimension)
{
  gboolean starts_offset = TRUE;
  ClwrapToken token;
  guint depth = 1;

  if (!clwrap_snippet_next_token (&lexer, &token) || !clwrap_token_is (&token, "("))
    return FALSE;
  while (depth > 0 && clwrap_snippet_next_token (&lexer, &token))
    {
      if (starts_offset && dimension == stencil->cut.along
          && !read_offset (stencil, &lexer, &token))
        return FALSE;
      depth += (guint) (clwrap_token_is (&token, "(") - clwrap_token_is (&token, ")"));
      starts_offset = depth == 1 && clwrap_token_is (&token, ",");
      dimension += (guint) starts_offset;
    }
  return depth == 0 && dimension == CLWRAP_ALONG_COLS;
}

/* A helper's macro can reach into the window too. */
static gboolean
read_text (CutStencil *stencil, const char *snippet)
{
  static const char *const calls[CLWRAP_N_DIMENSIONS] = { "at3", "at2", "at" };
  g_autofree char *text = clwrap_snippet_normalize (snippet);
  ClwrapLexer lexer = clwrap_lexer_new (text, CLWRAP_DIALECT_C);

  for (ClwrapToken token; clwrap_snippet_next_token (&lexer, &token);)
    {
      if (clwrap_token_is (&token, "##") || clwrap_token_is (&token, "include")
          || clwrap_token_is (&token, "clwrap_window"))
        return FALSE;
      for (guint dimension = 0; dimension < CLWRAP_N_DIMENSIONS; dimension++)
        if (clwrap_token_is (&token, calls[dimension]) && !read_call (stencil, lexer, dimension))
          return FALSE;
    }
  return TRUE;
}

static ClwrapArray *
input_of (const ClwrapOperand *operands)
{
  return (ClwrapArray *) operands[0].arg.value.pointer;
}

static const char *
consider (ClwrapCutJob *cut)
{
  CutStencil *stencil = (CutStencil *) cut;
  const ClwrapProgramSpec *spec = &cut->job->spec;
  gsize length = cut->work.length;

  stencil->before = stencil->after = 0;
  stencil->is_proven = read_text (stencil, spec->formulas[0].text);
  for (guint k = 0; k < spec->n_helpers; k++)
    stencil->is_proven = stencil->is_proven && read_text (stencil, spec->helpers[k]);
  if (!stencil->is_proven && cut->work.context->n_members == 0)
    return "its offsets along the outermost dimension are not all plain numbers";
  if (!stencil->is_proven || stencil->before + stencil->after >= length)
    stencil->before = stencil->after = length;
  cut->halo = stencil->before + stencil->after;
  if (stencil->is_cyclic && cut->halo > 0)
    cut->work.scratch = clwrap_box_size (&input_of (cut->operands)->box) / length;
  return NULL;
}

/* Whether the piece's window passes a cyclic edge.  It is then put together in a temporary array,
 * from the slices that the piece requests last. */
static gboolean
wraps (const CutStencil *stencil, const ClwrapWorkPiece *piece)
{
  gsize length = stencil->cut.work.length;

  return stencil->is_cyclic && stencil->before < length
         && (stencil->before > piece->begin || piece->end + stencil->after > length);
}

/* Lends one of the three runs of the input's slices that a window may have, in their order there.
 */
static ClwrapArray *
view_run (const CutStencil *stencil, ClwrapWorkPiece *piece, guint which)
{
  gsize length = stencil->cut.work.length, reached = piece->end + stencil->after;
  gsize lead = MIN (stencil->before, piece->begin);
  const ClwrapSpan runs[] = { { length - (stencil->before - lead), length },
                              { piece->begin - lead, reached },
                              { 0, reached - MIN (length, reached) } };

  return clwrap_work_piece_keep (
      piece, clwrap_array_view_slices (input_of (stencil->cut.operands), stencil->cut.along,
                                       runs[which].start, runs[which].end));
}

static gboolean
open_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, G_GNUC_UNUSED GError **error)
{
  const CutStencil *stencil = (CutStencil *) cut;
  ClwrapJobPiece *own = piece->data;
  ClwrapArray *middle = view_run (stencil, piece, 1);

  clwrap_work_piece_request (piece, middle, NULL, CLWRAP_READ, CLWRAP_AS_ALIGNED_BOX);
  own->operands[0].arg = clwrap_arg_array (middle);
  own->window_length = *clwrap_extents_along (&middle->shape, cut->along);
  own->window_lead = MIN (stencil->before, piece->begin);
  if (!wraps (stencil, piece))
    return TRUE;
  for (guint which = 0; which <= 2; which += 2)
    clwrap_work_piece_request (piece, view_run (stencil, piece, which), NULL, CLWRAP_READ,
                               CLWRAP_AS_BOX);
  own->window_length = cut->halo + piece->end - piece->begin;
  own->window_lead = stencil->before;
  return TRUE;
}

/* Lends the window for as long as the job lasts. */
static ClwrapArray *
join_runs (const CutStencil *stencil, ClwrapWorkPiece *piece, ClwrapJob *job, GError **error)
{
  const ClwrapJobPiece *own = piece->data;
  gsize slice = clwrap_cut_job_slice_length (&stencil->cut), done = 0;
  ClwrapArray *window =
      clwrap_job_temporary (job, input_of (own->operands)->type, own->window_length * slice, error);

  for (guint which = 0; window != NULL && !job->only_builds && which <= 2; which++)
    {
      ClwrapArray *run = view_run (stencil, piece, which);
      gsize count = clwrap_array_get_length (run);
      g_autoptr (ClwrapArray) place = clwrap_array_view (window, done, count, error);

      if (!clwrap_array_copy_from (place, piece->context, run, error))
        window = NULL;
      done += count;
    }
  if (window == NULL)
    g_prefix_error (error, "%s: argument 'in': ", job->name);
  return window;
}

static gboolean
run_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks, GError **error)
{
  const CutStencil *stencil = (CutStencil *) cut;
  g_auto (ClwrapJob) job = { 0 };
  ClwrapArray *window;

  if (!clwrap_cut_job_start_piece (cut, piece, only_checks, &job, error))
    return FALSE;
  if (wraps (stencil, piece))
    {
      if ((window = join_runs (stencil, piece, &job, error)) == NULL)
        return FALSE;
      job.operands[0].arg = clwrap_arg_array (window);
    }
  return cut->body (&job, ((ClwrapJobPiece *) piece->data)->shape, cut->body_data, error);
}

gboolean
clwrap_cut_stencil_run (ClwrapJob *job, const ClwrapPlaces *places, gboolean is_cyclic,
                        ClwrapJobBody body, gconstpointer data, GError **error)
{
  static const ClwrapCutKind kind = { .is_for_teams = TRUE,
                                      .keeps_order = TRUE,
                                      .consider = consider,
                                      .open = open_piece,
                                      .run = run_piece };
  CutStencil stencil = {
    .cut = { .kind = &kind, .job = job, .places = *places, .body = body, .body_data = data },
    .is_cyclic = is_cyclic,
  };

  return clwrap_cut_job_run (&stencil.cut, error);
}
