/* A storage is what an array and its views share: the copies, which of them has which bytes, and
 * who is using some.  Except where it says otherwise, a function here needs the storage's lock, and
 * none waits. */
#pragma once

#include <clwrap/array.h>

#include "coherence/layout.h"
#include "coherence/state.h"
#include "memory-object/heap.h"
#include "memory-object/holds.h"

typedef struct _ClwrapStorage ClwrapStorage;

/* Memory for some of a storage's bytes.  A "whole" copy has room for all of them.  A "partial" one
 * has one view, packed: a view that is strided or misaligned, or part of more than a device can
 * hold.
 */
typedef struct
{
  ClwrapHolder holder; /* first, so that a holder is its copy */
  ClwrapResident resident;
  ClwrapStorage *storage;
  ClwrapLayout layout;
  ClwrapBlock *block; /* NULL for the host's whole copy until it is needed */
  /* Whose device has it or, for host memory, shares or pinned it.  An internal reference. */
  ClwrapContext *context;
  GList link;      /* in whole_copies or partial_copies */
  guint n_loans;   /* with any, a partial copy is in neither list */
  guint64 traffic; /* of host memory: the bytes that were transferred while it was not pinned */
} ClwrapCopy;

typedef struct
{
  ClwrapType type;
  cl_image_format format;
  guint dimensions;
  gsize size[3];
  gsize pixel; /* bytes */
} ClwrapImageShape;

/* What a device's command can work on. */
typedef enum
{
  CLWRAP_AS_BUFFER,      /* a cl_mem that starts at the first element, with the elements packed */
  CLWRAP_AS_SPAN,        /* a cl_mem and an offset, with the elements packed */
  CLWRAP_AS_BOX,         /* a cl_mem, an offset and any pitches */
  CLWRAP_AS_ALIGNED_BOX, /* the same, with each offset as aligned as the logical one */
  CLWRAP_AS_IMAGE,
} ClwrapForm;

/* What the last launch found out, which is enough to launch on the same view again.
 *
 * When the storage is unlocked, the launch's queue becomes the memo's owner.  The queue's lock then
 * guards the memo, its `use`, and the storage's last task and marker credit, so a repeated launch
 * takes no other lock.  Anything else must first take them back: clwrap_storage_forget_memo(). */
typedef struct
{
  ClwrapQueue *queue; /* NULL if there is nothing */
  guint failures;     /* clwrap_n_failures at the time */
  ClwrapForm form;
  gboolean writable;    /* a write would change nothing but `use` */
  gboolean was_written; /* use->written has the box */
  ClwrapBox box;
  ClwrapCopy *copy;
  ClwrapHeap *heap;
  ClwrapUse *use;
  ClwrapHandle handle;
  gsize offset;
} ClwrapMemo;

/* A storage's latest transfer to or from the host, by which a profile knows a round trip. */
typedef struct
{
  const ClwrapContext *context; /* only compared */
  gboolean is_upload;
  gboolean is_round_trip;
  ClwrapByteSet bytes;
  char reason[];
} ClwrapLastTransfer;

struct _ClwrapStorage
{
  ClwrapLock lock;
  ClwrapQueue *_Atomic memo_owner; /* or NULL; it is written under `lock` */
  ClwrapMemo memo;

  /* For clwrap_storage_may_be_awaited(). */
  ClwrapQueuePoint last_task; /* its queue is only compared */
  guint marker_credit;
  gboolean was_awaited_early;

  ClwrapCoherence coherence;
  ClwrapCopy host;                     /* the host's whole copy */
  GQueue whole_copies, partial_copies; /* of devices, and the host's partial ones */
  ClwrapHolds holds;
  /* The call that has unlocked it, and needs it to stay as it is.  The memo's owner may set it too.
   */
  _Atomic gconstpointer reserved_by;
  _Atomic guint n_evictors; /* threads that have found it through a heap, and have no reference */
  GCond changed;            /* a claim or reservation has ended, or an evictor has left */
  guint n_waiting;          /* on that condition */
  GSList *released;         /* memory to give back once the lock is released, since that may wait */
  guint failures_seen;      /* clwrap_n_failures, when it last took note of them */
  guint abandoned_seen;     /* the same for clwrap_n_abandoned_families */
  char *maybe_only_read;    /* with CLWRAP_DEBUG=transfers: the argument that lacked const */
  ClwrapLastTransfer *last_transfer; /* NULL until a profile has seen one */

  /* These never change once other threads can know the storage. */
  gatomicrefcount refs;
  gsize size;
  ClwrapContext *home;
  ClwrapImageShape *image;  /* NULL for plain arrays */
  gboolean write_back;      /* the release makes the caller's memory or buffer current */
  gboolean private_devices; /* no device may share the caller's memory */
  gboolean is_argument;     /* it is the caller's plain memory, for one call */
  gboolean is_kept;         /* its home keeps it from call to call, so has no reference from it */
  GDestroyNotify destroy;
  gpointer user_data;
};

/* These three need no lock.  Everything is lost in a new storage.  release.h has the unref. */
ClwrapStorage *clwrap_storage_new (ClwrapContext *home, gsize size);
ClwrapStorage *clwrap_storage_ref (ClwrapStorage *storage);
void clwrap_storage_free (ClwrapStorage *storage);

/* Gives back what was taken from storage->released.  It may wait, so no storage may be locked. */
void clwrap_storage_give_back (GSList *released);

/* Takes the memo back from its owner, and empties it. */
void clwrap_storage_forget_memo (ClwrapStorage *storage);

/* Waits for the condition `changed`. */
void clwrap_storage_wait_for_change (ClwrapStorage *storage);
void clwrap_storage_signal_change (ClwrapStorage *storage);

/* Takes from its copies what failed commands were writing.  `failures` is clwrap_n_failures, as it
 * was before this call. */
void clwrap_storage_note_failures (ClwrapStorage *storage, guint failures);

/* Removes the copies on devices that nobody can launch on any more, if others have their bytes. */
void clwrap_storage_remove_abandoned_copies (ClwrapStorage *storage);

/* The host, or another queue, has needed a command on the storage that had a later task behind it.
 */
void clwrap_storage_note_early_wait (ClwrapStorage *storage, ClwrapQueue *queue);

/* Tells whether a task on the storage is worth a marker; see clwrap_queue_begin_task().  That is so
 * for the first task after a wait, or for every task once there has been an early wait.  Each uses
 * up credit, so arrays that are never waited for early soon cost nothing. */
static inline gboolean
clwrap_storage_may_be_awaited (ClwrapStorage *storage, ClwrapQueue *queue)
{
  if (G_LIKELY (storage->marker_credit == 0)
      || (!storage->was_awaited_early && storage->last_task.queue == queue
          && storage->last_task.serial > queue->ended))
    return FALSE;
  storage->marker_credit--;
  return TRUE;
}

static inline const ClwrapBox *
clwrap_copy_extent (const ClwrapCopy *copy)
{
  return &copy->holder.extent.box;
}

static inline gboolean
clwrap_copy_is_whole (const ClwrapCopy *copy)
{
  return clwrap_copy_extent (copy)->width == copy->storage->size;
}

static inline gboolean
clwrap_copy_has_kind (const ClwrapCopy *copy, ClwrapBlockKind kind)
{
  return copy->block != NULL && copy->block->kind == kind;
}

/* Tells whether its memory is the caller's, wrapped or adopted. */
static inline gboolean
clwrap_copy_is_callers (const ClwrapCopy *copy)
{
  return clwrap_copy_has_kind (copy, CLWRAP_BLOCK_WRAPPED)
         || clwrap_copy_has_kind (copy, CLWRAP_BLOCK_ADOPTED);
}

/* Adds a copy that takes over block and has nothing current.  It is on the host if the block is. */
ClwrapCopy *clwrap_storage_add_copy (ClwrapStorage *storage, ClwrapContext *context,
                                     const ClwrapBox *extent, ClwrapBlock *block);

/* The copy's memory goes to the pool.  The copy is freed, but the host's whole one is left empty.
 */
void clwrap_storage_remove_copy (ClwrapCopy *copy);

void clwrap_copy_set_context (ClwrapCopy *copy, ClwrapContext *context);

/* A copy that is lent has a pin, and is kept out of the lists that are searched for one to remove.
 */
void clwrap_copy_add_loan (ClwrapCopy *copy);
void clwrap_copy_remove_loan (ClwrapCopy *copy);

/* Records a command on the copy, as clwrap_uses_add() does, and forgets those that have ended. */
ClwrapUse *clwrap_copy_add_use (ClwrapCopy *copy, ClwrapQueuePoint command,
                                const ClwrapByteSet *written, const ClwrapByteSet *host_bytes);

/* Makes a copy on the host the only holder of bytes that the host is about to write. */
void clwrap_copy_commit_host_write (ClwrapCopy *copy, const ClwrapBox *around,
                                    const ClwrapByteSet *bytes);

/* A new set of the bytes that only this copy has. */
ClwrapByteSet clwrap_copy_get_unique_bytes (const ClwrapCopy *copy);

/* Goes through a list of copies.  The body may remove the copy. */
#define CLWRAP_FOR_COPIES(copy, list)                                                  \
  for (GList *link_ = (list)->head, *next_; link_ != NULL && (next_ = link_->next, 1); \
       link_ = next_)                                                                  \
    for (ClwrapCopy *copy = link_->data; copy != NULL; copy = NULL)
