/* A primitive that is done in pieces: boxes of its places, cut along one dimension.
 *
 * The caller's call is checked once, as one job.  Each piece is then a job of its own, with the
 * same types and with views of the arrays.  launch/work.h decides on the pieces. */
#pragma once

#include "launch/work.h"
#include "primitives/places.h"

/* Does all that is left of a job once its expressions have been set, at places of this shape. */
typedef gboolean (*ClwrapJobBody) (ClwrapJob *job, ClwrapExtents shape, gconstpointer data,
                                   GError **error);

/* The `data` of a ClwrapWorkPiece.  The piece keeps the arrays. */
typedef struct
{
  ClwrapExtents shape;
  ClwrapOperand operands[CLWRAP_MAX_OPERANDS + 2];
  ClwrapArray *targets[CLWRAP_MAX_RESULTS];
  gsize window_length, window_lead; /* a stencil's slices, and those before the piece's own */
} ClwrapJobPiece;

typedef struct _ClwrapCutJob ClwrapCutJob;

/* How one primitive is done in pieces.  Each function may be NULL. */
typedef struct
{
  gboolean is_for_teams;       /* otherwise a team leaves it to its first member */
  gboolean keeps_order;        /* so only its outermost dimension can be cut */
  gboolean appends_to_targets; /* as pieces are collected, as it does to the first of `others` */

  /* Sets the fields that depend on `along`.  Returns why it cannot be cut so, or NULL. */
  const char *(*consider) (ClwrapCutJob *cut);
  gboolean (*begin) (ClwrapCutJob *cut, GError **error);
  /* As in ClwrapWork.  `open` adds to the views that each piece gets, and `run` replaces the body.
   */
  gboolean (*open) (ClwrapCutJob *cut, ClwrapWorkPiece *piece, GError **error);
  gboolean (*run) (ClwrapCutJob *cut, ClwrapWorkPiece *piece, gboolean only_checks, GError **error);
  gboolean (*collect) (ClwrapCutJob *cut, ClwrapWorkPiece *piece, GError **error);
  gboolean (*end) (ClwrapCutJob *cut, GError **error);
} ClwrapCutKind;

struct _ClwrapCutJob
{
  ClwrapWork work; /* first, so that work is its job */

  /* For the caller of clwrap_cut_job_run() to fill in. */
  const ClwrapCutKind *kind;
  ClwrapJob *job;
  ClwrapPlaces places;
  ClwrapJobBody body;
  gconstpointer body_data;

  ClwrapDimension along;

  /* For `consider`, beside the work's scratch. */
  gboolean cuts_targets;      /* they are then seen in this shape, and cut as the places are: */
  ClwrapExtents target_shape; /* at first, the places' */
  gsize halo;                 /* of a stencil's input, which `open` cuts */

  /* The job's, but with arrays for host memory and copies of what a piece would overwrite. */
  ClwrapOperand operands[CLWRAP_MAX_OPERANDS + 2];
  GPtrArray *arrays; /* references that last as long as the call */
};

/* A quick test for a job whose expressions have been set.  With FALSE, just call its body. */
gboolean clwrap_job_may_need_pieces (const ClwrapJob *job, const ClwrapPlaces *places);

/* Runs the job in pieces, or whole if it fits or cannot be cut. */
gboolean clwrap_cut_job_run (ClwrapCutJob *cut, GError **error);

/* Starts a zeroed job for the piece.  Its targets are the piece's, unless those are NULL. */
gboolean clwrap_cut_job_start_piece (ClwrapCutJob *cut, ClwrapWorkPiece *piece,
                                     gboolean only_checks, ClwrapJob *job, GError **error);

/* Takes over a reference to array, which may be NULL, and lends it for the rest of the call. */
ClwrapArray *clwrap_cut_job_keep (ClwrapCutJob *cut, ClwrapArray *array);

/* The places in one slice. */
gsize clwrap_cut_job_slice_length (const ClwrapCutJob *cut);

/* An outline is a job that only lists the arrays to cut, for a primitive whose pieces are calls of
 * their own. */
void clwrap_outline_add_input (ClwrapJob *outline, const char *label, ClwrapArray *array);

/* For a primitive that knows nothing of rows: a shape in which both arrays can be cut in order.
 * They have one length. */
ClwrapExtents clwrap_shape_for_sequences (const ClwrapArray *a, const ClwrapArray *b);

/* Whether an array with as many elements as `shape` has views of that shape's slices. */
gboolean clwrap_array_can_be_cut (const ClwrapArray *array, ClwrapExtents shape,
                                  ClwrapDimension along);

/* Lends such a view of the piece's slices, and requests it. */
ClwrapArray *clwrap_work_piece_cut (ClwrapWorkPiece *piece, ClwrapArray *array, ClwrapExtents shape,
                                    ClwrapDimension along, ClwrapAccess access);
