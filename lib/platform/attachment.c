/* Making and destroying the state that higher units attach. */
#include "platform/attachment.h"

#include "base/lock.h"

gpointer
clwrap_attachments_create (ClwrapAttachments *attachments, ClwrapAttachmentKey *key, gpointer owner)
{
  static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_ATTACHMENTS);
  /* Making one attachment may need another, so only the outermost call locks. */
  static _Thread_local guint depth;
  static guint last_slot;

  if (depth++ == 0)
    clwrap_lock (&lock);
  if (key->slot == 0)
    {
      g_assert (last_slot + 1 < CLWRAP_MAX_ATTACHMENTS);
      key->slot = ++last_slot;
    }
  if (attachments->state[key->slot] == NULL)
    {
      attachments->state[key->slot] = key->create (owner);
      attachments->order[attachments->count++] = key;
    }
  if (--depth == 0)
    clwrap_unlock (&lock);
  return attachments->state[key->slot];
}

void
clwrap_attachments_clear (ClwrapAttachments *attachments)
{
  while (attachments->count > 0)
    {
      ClwrapAttachmentKey *key = attachments->order[--attachments->count];

      key->destroy (atomic_exchange (&attachments->state[key->slot], NULL));
    }
}
