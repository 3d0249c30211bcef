/* A call that is done in pieces, because a team shares it or because it does not fit a device.
 *
 * Its "length" is a number of slices.  Each member has one "section" of them, and streams that in
 * several "pieces" if it must.  This file only cuts; schedule.h runs the pieces. */
#pragma once

#include "command/queue.h"
#include "memory-object/request.h"

/* A device has this many streamed pieces at a time: to upload, to compute and to download. */
#define CLWRAP_PIECES_IN_FLIGHT 3

/* One of the caller's arrays. */
typedef struct
{
  ClwrapRequest request;     /* all that the pieces do with it; `param` is what messages call it */
  gsize n_slices;            /* that it is cut into, or 0 if each piece needs all of it */
  gsize halo;                /* the slices that a piece needs beyond its own */
  gboolean stays_off_device; /* pieces do not need it there, though the whole would */
} ClwrapWorkArray;

typedef struct
{
  guint member;
  gsize begin, end;
  gsize step;      /* the slices in a piece */
  guint n_at_once; /* the streamed pieces that the device has room for, or 0 if it needs none */
} ClwrapSection;

typedef struct
{
  ClwrapContext *context; /* that runs it */
  guint member;
  gsize index; /* among all pieces, in the order of their slices */
  gsize begin, end;

  /* For `open` to fill in. */
  GArray *requests;  /* of ClwrapRequest: what is brought to the device before `run` */
  GPtrArray *arrays; /* references that last as long as the piece */
  gpointer data;     /* for g_free() */
} ClwrapWorkPiece;

typedef struct _ClwrapWork ClwrapWork;

struct _ClwrapWork
{
  ClwrapContext *context;
  const char *name; /* for messages */
  gsize length;
  gsize granule; /* a piece starts at a multiple of this; at least 1 */
  const ClwrapWorkArray *arrays;
  guint n_arrays;
  gsize scratch;         /* the bytes of temporary arrays that a piece needs for each slice */
  gsize fixed_scratch;   /* and those that it needs whatever its size */
  guint64 whole_scratch; /* the bytes beyond its arrays that it needs if it is not streamed */
  gboolean may_stream;
  gboolean must_stream; /* even if it seems to fit; arrays in shared memory then count too */
  gboolean wants_large_pieces;

  /* Makes the piece's views, and lists its requests. */
  gboolean (*open) (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error);
  /* Queues the piece.  With only_checks, it builds and checks what it would launch.  After a
   * refusal it may be called again. */
  gboolean (*run) (ClwrapWork *work, ClwrapWorkPiece *piece, gboolean only_checks, GError **error);
  /* Takes the results of a piece that has been queued some time ago; or NULL. */
  gboolean (*collect) (ClwrapWork *work, ClwrapWorkPiece *piece, GError **error);

  /* From clwrap_work_cut(). */
  ClwrapSection sections[CLWRAP_MAX_MEMBERS];
  guint n_sections;
  gsize n_pieces;
  gboolean can_be_timed; /* each member with a share has one piece, which is not streamed */

  gboolean has_begun; /* some of the caller's output has been written */
};

/* A quick test that work on so many bytes leaves the device plenty of room. */
gboolean clwrap_work_surely_fits (ClwrapContext *context, guint64 bytes);

/* Fails with CLWRAP_ERROR_NO_MEMORY, and the sizes, if no piece is small enough. */
gboolean clwrap_work_cut (ClwrapWork *work, GError **error);

/* For work that seemed to fit, and has failed as a whole.  If that was for lack of memory, cuts it
 * again, and tells whether it can now be streamed.  A kernel's small arrays, or the driver itself,
 * can take the last of the memory. */
gboolean clwrap_work_cut_again (ClwrapWork *work, const GError *failure);

/* For work that was run whole, and has failed.  If that was for lack of memory, adds why it was not
 * streamed.  obstacle may be NULL.  Returns FALSE. */
gboolean clwrap_work_explain_refusal (const char *obstacle, GError **error);

/* After the cut: whether one context, which is no team, can do it all at once. */
static inline gboolean
clwrap_work_is_whole (const ClwrapWork *work)
{
  return work->context->n_members == 0 && work->sections[0].n_at_once == 0;
}

static inline ClwrapContext *
clwrap_work_context_of (const ClwrapWork *work, const ClwrapSection *section)
{
  return work->context->n_members > 0 ? work->context->members[section->member] : work->context;
}

static inline gsize
clwrap_section_count_pieces (const ClwrapSection *section)
{
  return (section->end - section->begin + section->step - 1) / section->step;
}

/* Takes over a reference to array, which may be NULL, and lends it. */
ClwrapArray *clwrap_work_piece_keep (ClwrapWorkPiece *piece, ClwrapArray *array);

/* Adds a request, unless it would touch nothing.  part may be NULL. */
void clwrap_work_piece_request (ClwrapWorkPiece *piece, ClwrapArray *array, const ClwrapArray *part,
                                ClwrapAccess access, ClwrapForm form);
