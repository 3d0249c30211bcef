/* What a context and its family are made of.  Their queues are opaque here. */
#pragma once

#include "base/lock.h"
#include "base/settings.h"
#include "platform/attachment.h"
#include "platform/device.h"

typedef struct _ClwrapQueue ClwrapQueue;

/* The queues that a family has beside its contexts' queues of launches. */
typedef enum
{
  CLWRAP_QUEUE_UPLOADS,
  CLWRAP_QUEUE_DOWNLOADS,
  /* For commands that the host is about to wait for.  None of them waits for another queue, so none
   * can be held up by a launch. */
  CLWRAP_QUEUE_IMMEDIATE,
  CLWRAP_N_TRANSFER_QUEUES
} ClwrapTransferQueue;

/* A "family" is a context and its siblings.  They share the cl_context, and all that is made from
 * it.
 */
typedef struct
{
  gatomicrefcount refs;
  _Atomic guint n_in_use; /* its contexts that somebody has a reference to */
  ClwrapDevice *device;
  cl_context handle;
  ClwrapLock lock;                                       /* for making the queues */
  ClwrapQueue *_Atomic queues[CLWRAP_N_TRANSFER_QUEUES]; /* NULL until first used */
  ClwrapAttachments attachments;
} ClwrapFamily;

struct _ClwrapContext
{
  gatomicrefcount refs;
  /* Keeps the struct alive: one for all references, and one for each copy on its device. */
  gatomicrefcount internal_refs;
  ClwrapFamily *family;
  ClwrapDevice *device; /* the family's */
  ClwrapQueue *queue;
  /* A team is a sibling of its first member.  It has a reference to each while it is in use. */
  ClwrapContext **members;
  guint n_members;               /* 0 unless it is a team */
  _Atomic guint64 launches;      /* written under the queue's lock */
  _Atomic gsize max_group_size;  /* 0 for no cap */
  _Atomic gsize max_group_count; /* 0 for no cap */
  _Atomic gboolean zero_copy;    /* allowed, whether or not the device can */
  _Atomic ClwrapDebugFlags debug;
  /* From whoever made the queues: takes note of what has ended on them, without waiting. */
  void (*poll_queues) (ClwrapContext *context);
  /* From whoever keeps arrays for it, or NULL: releases them after the last reference. */
  void (*_Atomic release_kept_arrays) (ClwrapContext *context);
  ClwrapLock lock;
  ClwrapCacheSettings cache; /* under lock */
  ClwrapAttachments attachments;
};

/* How many contexts the process has.  With one, no launch can be holding up another device. */
extern _Atomic guint clwrap_n_contexts __attribute__ ((visibility ("hidden")));

/* A copy, for g_auto (ClwrapCacheSettings). */
ClwrapCacheSettings clwrap_context_dup_cache_settings (ClwrapContext *context);

/* The context that does a team's work where that is not shared out.  Any other is its own. */
static inline ClwrapContext *
clwrap_context_first_member (ClwrapContext *context)
{
  return context->n_members > 0 ? context->members[0] : context;
}

/* Puts a member's number and device before an error. */
static inline void
clwrap_context_blame_member (const ClwrapContext *team, guint member, GError **error)
{
  g_prefix_error (error, "on member %u, %s: ", member,
                  team->members[member]->device->text[CLWRAP_DEVICE_NAME]);
}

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
