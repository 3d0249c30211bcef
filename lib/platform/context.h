#pragma once

#include "base/lock.h"
#include "base/settings.h"
#include "platform/attachment.h"
#include "platform/device.h"
#include "platform/queue.h"

typedef enum
{
  CLWRAP_UP,
  CLWRAP_DOWN
} ClwrapDirection;

/* What sibling contexts share: the cl_context, and all that is made from it. */
typedef struct
{
  gatomicrefcount refs;
  ClwrapDevice *device;
  cl_context handle;
  ClwrapLock lock;
  ClwrapQueue *_Atomic transfer_queues[2]; /* by ClwrapDirection, made on first use */
  ClwrapAttachments attachments;
} ClwrapFamily;

struct _ClwrapContext
{
  gatomicrefcount refs;
  ClwrapFamily *family;
  ClwrapDevice *device; /* the family's */
  ClwrapQueue *queue;
  _Atomic gsize max_group_size;  /* 0 for no cap */
  _Atomic gsize max_group_count; /* 0 for no cap */
  _Atomic gboolean zero_copy;    /* allowed, whether or not the device can */
  _Atomic ClwrapDebugFlags debug;
  ClwrapLock lock;
  ClwrapCacheSettings cache; /* under lock */
  ClwrapAttachments attachments;
};

/* How many contexts the process has.  With one, no launch can be holding up another device. */
extern _Atomic guint clwrap_n_contexts __attribute__ ((visibility ("hidden")));

/* Set, at load, by the unit that must hear of each new context.  FALSE refuses the context. */
extern gboolean (*clwrap_context_greeter) (ClwrapContext *context, GError **error);

/* Takes over one reference to handle, and the queue, even on failure.  NULL makes a queue. */
ClwrapContext *clwrap_context_new_take (ClwrapDevice *device, cl_context handle, ClwrapQueue *queue,
                                        GError **error);

/* A copy, for g_auto (ClwrapCacheSettings). */
ClwrapCacheSettings clwrap_context_dup_cache_settings (ClwrapContext *context);

/* Lends the queue on which transfers overlap with launches. */
ClwrapQueue *clwrap_family_get_transfer_queue (ClwrapFamily *family, ClwrapDirection direction,
                                               GError **error);

/* Takes note of what has ended on all the context's queues, without waiting. */
void clwrap_context_poll (ClwrapContext *context);

static inline gboolean
clwrap_context_shares_memory (ClwrapContext *context)
{
  return context->device->shares_memory && context->zero_copy;
}

static inline gpointer
clwrap_context_attached (ClwrapContext *context, ClwrapAttachmentKey *key)
{
  return clwrap_attachments_get (&context->attachments, key, context);
}

static inline gpointer
clwrap_family_attached (ClwrapFamily *family, ClwrapAttachmentKey *key)
{
  return clwrap_attachments_get (&family->attachments, key, family);
}
