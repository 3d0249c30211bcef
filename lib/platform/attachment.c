#include "platform/attachment.h"

gpointer
clwrap_attachments_create (ClwrapAttachments *attachments, ClwrapAttachmentKey *key, gpointer owner)
{
  /* Recursive, since making one attachment may need another. */
  static GRecMutex lock;
  static guint last_slot;

  g_rec_mutex_lock (&lock);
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
  g_rec_mutex_unlock (&lock);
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
