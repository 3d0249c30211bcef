/* Who is using which bytes of a storage, beyond its lock.  All of this needs that lock.
 *
 * A "hold" is a live mapping or loan.  It lasts as long as the caller likes, so an access that
 * conflicts with one is refused.  A "claim" belongs to a call that is in progress, and has unlocked
 * the storage to wait or to copy.  An access that conflicts with a claim waits for it. */
#pragma once

#include "coherence/box-index.h"
#include "coherence/byte-set.h"

typedef enum
{
  CLWRAP_BY_DEVICE,
  CLWRAP_BY_HOST,
  CLWRAP_BY_LOAN,
} ClwrapActor;

typedef struct
{
  ClwrapBoxNode node;         /* first, so that a node is its hold */
  const ClwrapByteSet *bytes; /* of the node's box */
  ClwrapActor actor;          /* CLWRAP_BY_HOST for a mapping */
  gboolean writes;
} ClwrapHold;

typedef struct
{
  GList link;
  gconstpointer owner; /* a call's own claims do not conflict */
  const ClwrapByteSet *bytes;
  gboolean writes;
  gboolean by_host;
  gboolean shares_memory; /* it is a device's, which may work in the host's memory */
  /* A call in pieces has claims that span all of its operations, and only keep other calls off.
   * Those operations pass every such claim: one that they could conflict with has been waited for.
   */
  gboolean spans_pieces, is_within_pieces;
} ClwrapClaim;

/* A zeroed struct has none. */
typedef struct
{
  ClwrapBoxIndex mappings[2], loans[2]; /* those that only read, and those that write */
  guint count;
  GQueue claims;
} ClwrapHolds;

void clwrap_holds_add (ClwrapHolds *holds, ClwrapHold *hold);
void clwrap_holds_remove (ClwrapHolds *holds, ClwrapHold *hold);

/* Fails with CLWRAP_ERROR_BUSY if a hold is in the way of an access like this one. */
gboolean clwrap_holds_check (const ClwrapHolds *holds, const ClwrapHold *access, GError **error);

/* Tells whether a claim of another call is in the way of this one. */
gboolean clwrap_holds_block_claim (const ClwrapHolds *holds, const ClwrapClaim *claim);

/* Tells whether a call in pieces is under way. */
gboolean clwrap_holds_span_pieces (const ClwrapHolds *holds);

/* Tells whether there is a hold, or a claim of an operation that is not this owner. */
gboolean clwrap_holds_exist (const ClwrapHolds *holds, gconstpointer owner);

/* Tells whether the host may be writing through a mapping, or in a call other than this owner. */
gboolean clwrap_holds_let_host_write (const ClwrapHolds *holds, gconstpointer owner);
