/* The record of commands in flight on one allocation. */
#include "coherence/uses.h"

/* Up to this many entries, each transfer has its own, so that the host waits for just those that it
 * needs.  Beyond it, a transfer joins the latest of its queue. */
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

      if (use->queue == queue && clwrap_set_is_empty (&use->reach) == on_buffer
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

ClwrapUse *
clwrap_uses_add (ClwrapUses *uses, gpointer queue, guint64 serial, const ClwrapByteSet *written,
                 const ClwrapByteSet *reach, gboolean *is_new)
{
  ClwrapUse *use = reach == NULL || uses->count >= MAX_SEPARATE_USES
                       ? find_latest (uses, queue, reach == NULL)
                       : NULL;

  if ((*is_new = use == NULL))
    {
      uses->items = g_renew (ClwrapUse, uses->items, uses->count + 1);
      use = &uses->items[uses->count++];
      *use = (ClwrapUse){ .queue = queue };
    }
  use->last = serial;
  if (reach != NULL)
    add_at_least (&use->reach, reach);
  if (written != NULL)
    clwrap_use_add_write (use, serial, written);
  return use;
}

void
clwrap_uses_remove (ClwrapUses *uses, guint index)
{
  clwrap_set_clear (&uses->items[index].written);
  clwrap_set_clear (&uses->items[index].reach);
  uses->items[index] = uses->items[--uses->count];
  if (uses->count == 0)
    g_clear_pointer (&uses->items, g_free);
}

guint64
clwrap_use_find_conflict (const ClwrapUse *use, gboolean writes, const ClwrapByteSet *bytes)
{
  guint64 serial = writes ? use->last : use->last_write;

  return serial == 0 || bytes == NULL || clwrap_set_is_empty (&use->reach)
                 || clwrap_sets_clash (&use->reach, bytes) || clwrap_set_meets (bytes, &use->reach)
             ? serial
             : 0;
}
