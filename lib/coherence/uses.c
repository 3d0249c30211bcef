/* The record of commands in flight on one allocation. */
#include "coherence/uses.h"

/* Up to this many entries, each transfer has its own, so that the host waits for just those that it
 * needs.  So has a write that may fail when the one before it is known to have ended well.  Beyond
 * it, a command joins the latest entry of its queue. */
#define MAX_SEPARATE_USES 16

/* Adding too much only makes a wait longer, or the loss from a failure larger. */
static void
add_at_least (ClwrapByteSet *set, const ClwrapByteSet *bytes)
{
  if (clwrap_sets_clash (set, bytes))
    clwrap_set_add_span (set, clwrap_set_bounds (bytes));
  else
    clwrap_set_add (set, bytes);
}

static ClwrapUse *
find_latest (const ClwrapUses *uses, gconstpointer queue, gboolean on_buffer)
{
  ClwrapUse *latest = NULL;

  for (guint i = 0; i < uses->count; i++)
    {
      ClwrapUse *use = &uses->items[i];

      if (use->queue == queue && clwrap_set_is_empty (&use->host_bytes) == on_buffer
          && (latest == NULL || use->last > latest->last))
        latest = use;
    }
  return latest;
}

void
clwrap_use_add_write (ClwrapUse *use, guint64 serial, const ClwrapByteSet *written)
{
  if (clwrap_set_is_empty (&use->written))
    use->first_write = serial;
  use->last_write = serial;
  add_at_least (&use->written, written);
}

/* Tells whether a wait can end after the entry's writes, with a new write of other bytes to come.
 */
static gboolean
needs_own_entry (const ClwrapUse *use, const ClwrapByteSet *written, guint64 last_event)
{
  return written != NULL && use->last_write <= last_event && !clwrap_set_is_empty (&use->written)
         && (clwrap_sets_clash (written, &use->written)
             || !clwrap_set_covers (written, &use->written));
}

ClwrapUse *
clwrap_uses_add (ClwrapUses *uses, gpointer queue, guint64 serial, const ClwrapByteSet *written,
                 const ClwrapByteSet *host_bytes, guint64 last_event, gboolean *is_new)
{
  ClwrapUse *use = find_latest (uses, queue, host_bytes == NULL);

  if (use != NULL && uses->count < MAX_SEPARATE_USES
      && (host_bytes != NULL || needs_own_entry (use, written, last_event)))
    use = NULL;
  if ((*is_new = use == NULL))
    {
      uses->items = g_renew (ClwrapUse, uses->items, uses->count + 1);
      use = &uses->items[uses->count++];
      *use = (ClwrapUse){ .queue = queue };
    }
  use->last = serial;
  if (host_bytes != NULL)
    add_at_least (&use->host_bytes, host_bytes);
  if (written != NULL)
    clwrap_use_add_write (use, serial, written);
  return use;
}

void
clwrap_uses_remove (ClwrapUses *uses, guint index)
{
  clwrap_set_clear (&uses->items[index].written);
  clwrap_set_clear (&uses->items[index].host_bytes);
  uses->items[index] = uses->items[--uses->count];
  if (uses->count == 0)
    g_clear_pointer (&uses->items, g_free);
}

guint64
clwrap_use_find_conflict (const ClwrapUse *use, gboolean writes, const ClwrapByteSet *bytes)
{
  guint64 serial = writes ? use->last : use->last_write;

  return serial == 0 || bytes == NULL || clwrap_set_is_empty (&use->host_bytes)
                 || clwrap_sets_clash (&use->host_bytes, bytes)
                 || clwrap_set_meets (bytes, &use->host_bytes)
             ? serial
             : 0;
}
