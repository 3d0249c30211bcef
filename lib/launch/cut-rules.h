/* When a launch may be cut along the last dimension of its range.  These only check, and their
 * errors name the kernel. */
#pragma once

#include "launch/call.h"
#include "launch/geometry.h"

/* A range along the axis that is cut. */
typedef struct
{
  guint axis;
  gsize offset;
  gsize size;    /* as the caller asked for it, in work-items */
  gsize rounded; /* with the work-items that fill the last work-group */
  gsize local;   /* 0 if it is open */
} ClwrapCutAxis;

/* Checks that each array that follows the range has the slices for it, and no halo if written. */
gboolean clwrap_cut_check_followers (const ClwrapClosure *closure, const ClwrapSlot *slots,
                                     const ClwrapCutAxis *along, GError **error);

/* Checks that no piece could touch what another writes, and that nothing ties the launch to one
 * context of a team. */
gboolean clwrap_cut_check_independence (const ClwrapClosure *closure, const ClwrapSlot *slots,
                                        GError **error);

/* Checks that the kernel cannot tell the pieces from one launch, if they have one local size.
 * *sees_groups tells whether they need that. */
gboolean clwrap_cut_check_queries (const ClwrapClosure *closure, guint axis, gboolean *sees_groups,
                                   GError **error);

/* For a range in pieces: checks that no input seems to have been meant to follow it. */
gboolean clwrap_cut_check_whole_inputs (const ClwrapClosure *closure, const ClwrapSlot *slots,
                                        const ClwrapCutAxis *along, GError **error);

/* Why the pieces cannot be shown as whole arrays, though the caller allows it; or NULL. */
const char *clwrap_cut_find_obstacle_to_views (const ClwrapClosure *closure,
                                               const ClwrapSlot *slots, const ClwrapCutAxis *along);
