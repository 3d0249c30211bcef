/* The rules for which mappings, loans and calls in progress exclude each other. */
#include "memory-object/holds.h"

#include "base/error.h"

static ClwrapBoxIndex *
index_for (ClwrapHolds *holds, const ClwrapHold *hold)
{
  return &(hold->actor == CLWRAP_BY_LOAN ? holds->loans : holds->mappings)[hold->writes];
}

void
clwrap_holds_add (ClwrapHolds *holds, ClwrapHold *hold)
{
  clwrap_box_index_add (index_for (holds, hold), &hold->node);
  holds->count++;
}

void
clwrap_holds_remove (ClwrapHolds *holds, ClwrapHold *hold)
{
  clwrap_box_index_remove (index_for (holds, hold), &hold->node);
  holds->count--;
}

static gboolean
hold_meets (ClwrapBoxNode *hold, gpointer bytes)
{
  return clwrap_set_meets (bytes, ((ClwrapHold *) hold)->bytes);
}

static gboolean
any_meets (const ClwrapBoxIndex *index, const ClwrapHold *access)
{
  return clwrap_box_index_search (index, &access->node.box, hold_meets, (gpointer) access->bytes)
         != NULL;
}

gboolean
clwrap_holds_check (const ClwrapHolds *holds, const ClwrapHold *access, GError **error)
{
  for (gint writes = TRUE; holds->count > 0 && writes >= !access->writes; writes--)
    {
      const char *purpose = writes ? "writing" : "reading";

      /* The borrower may queue a command at any moment, so the whole buffer is out of reach. */
      if (access->actor == CLWRAP_BY_LOAN ? any_meets (&holds->loans[writes], access)
                                          : !clwrap_box_index_is_empty (&holds->loans[writes]))
        return clwrap_fail (error, CLWRAP_ERROR_BUSY,
                            "the array is borrowed for %s; return the loan first", purpose);
      if (access->actor != CLWRAP_BY_HOST && any_meets (&holds->mappings[writes], access))
        return clwrap_fail (error, CLWRAP_ERROR_BUSY,
                            "the array is mapped for %s; release the mapping first", purpose);
    }
  return TRUE;
}

/* While the host writes to any part of shared memory, a device would need a copy of its own part.
 * Waiting for the call to end is cheaper. */
static gboolean
keeps_from_sharing (const ClwrapClaim *host, const ClwrapClaim *device)
{
  return host->by_host && host->writes && device->shares_memory;
}

gboolean
clwrap_holds_block_claim (const ClwrapHolds *holds, const ClwrapClaim *claim)
{
  for (GList *link = holds->claims.head; link != NULL; link = link->next)
    {
      const ClwrapClaim *other = link->data;

      if (other->owner != claim->owner && (other->writes || claim->writes)
          && !(other->spans_pieces && claim->is_within_pieces)
          && (keeps_from_sharing (other, claim) || keeps_from_sharing (claim, other)
              || clwrap_set_meets (claim->bytes, other->bytes)))
        return TRUE;
    }
  return FALSE;
}

gboolean
clwrap_holds_span_pieces (const ClwrapHolds *holds)
{
  for (GList *link = holds->claims.head; link != NULL; link = link->next)
    if (((ClwrapClaim *) link->data)->spans_pieces)
      return TRUE;
  return FALSE;
}

gboolean
clwrap_holds_exist (const ClwrapHolds *holds, gconstpointer owner)
{
  for (GList *link = holds->claims.head; link != NULL; link = link->next)
    if (((ClwrapClaim *) link->data)->owner != owner && !((ClwrapClaim *) link->data)->spans_pieces)
      return TRUE;
  return holds->count > 0;
}

gboolean
clwrap_holds_let_host_write (const ClwrapHolds *holds, gconstpointer owner)
{
  for (GList *link = holds->claims.head; link != NULL; link = link->next)
    {
      const ClwrapClaim *claim = link->data;

      if (claim->owner != owner && claim->by_host && claim->writes)
        return TRUE;
    }
  return !clwrap_box_index_is_empty (&holds->mappings[TRUE]);
}
