/** @file
 * Several contexts that work as one. */
#pragma once

#include <clwrap/context.h>

G_BEGIN_DECLS

/** @defgroup team Teams
 * @ingroup platform
 * A team is a context that shares out each launch, map, stencil and reduction among its members.
 * For anything else it stands for its first member.  See @ref several-devices.
 * @{ */

/** Makes a team of 1 to 64 contexts, of any platforms.  A program that is built for it is built for
 * each member.  clwrap_context_finish(), fences and counters cover them all, and a setter such as
 * clwrap_context_set_memory_budget() acts on each.
 * @owned The team keeps its members alive.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for no members, one that is given twice or one that is a team;
 * #CLWRAP_ERROR_LIMIT.
 * @since 1.1 */
CLWRAP_API ClwrapContext *clwrap_context_new_team (ClwrapContext *const *members, gsize n_members,
                                                   GError **error);

/** Gives each member its share of the work, as numbers in proportion; 0 leaves one out.  With NULL,
 * which is how a team starts, the shares begin equal and then follow the members' measured speed.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID unless @p team is a team of @p n_shares, and the shares are finite,
 * not negative and not all 0.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_context_set_shares (ClwrapContext *team, const double *shares,
                                               gsize n_shares, GError **error);

/** Returns the fraction of the work that a member gets now, or 0 if there is no such member.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API double clwrap_context_get_share (ClwrapContext *team, gsize member);

/** @} */

G_END_DECLS
