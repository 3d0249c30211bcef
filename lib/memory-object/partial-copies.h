/* Removing copies without losing what only they have. */
#pragma once

#include "memory-object/attempt.h"

/* Removes a device's copy.  What no other copy has goes to the host first. */
gboolean clwrap_copy_evict (ClwrapAttempt *attempt, ClwrapCopy *copy);

/* The least recently used partial copy at a site, if the site has too many to take one of this size
 * too; or NULL.  They are kept for the next access of the same view, but not without bound. */
ClwrapCopy *clwrap_partial_copies_find_excess (ClwrapStorage *storage, gconstpointer site,
                                               gsize incoming);

/* Removes a partial copy, and gives what it has to a whole one at the same site. */
gboolean clwrap_partial_copy_merge (ClwrapAttempt *attempt, ClwrapCopy *copy, ClwrapCopy *whole);
