/* What an array and its views share: the copies, who has which bytes, and who is holding on to
 * some. Except where it says otherwise, a function here needs the storage locked. */
#pragma once

#include <clwrap/array.h>

#include "memory-object/alias.h"
#include "coherence/coherence.h"
#include "memory-object/heap.h"
#include "coherence/region.h"

typedef struct _ClwrapStorage ClwrapStorage;

/* The host's copy covers everything.  So does a device's, unless it was made for a view that is
 * misaligned, not contiguous, or part of more than the device can hold. */
typedef struct
{
  ClwrapHolder holder; /* first, so that a holder is its copy */
  ClwrapResident resident;
  ClwrapStorage *storage;
  ClwrapRegion extent;
  ClwrapLayout layout;
  ClwrapBlock *block; /* NULL for the host's copy until it is needed */
  /* Whose device has it, or, for the host's copy, shares or pinned it.  Counted. */
  ClwrapContext *context;
  guint pins; /* operations and loans that need it to stay */
} ClwrapCopy;

typedef enum
{
  CLWRAP_BY_HOST,
  CLWRAP_BY_DEVICE,
  CLWRAP_BY_LOAN
} ClwrapActor;

/* A live mapping (by the host) or loan. */
typedef struct
{
  GList link;
  ClwrapActor actor;
  ClwrapRegion region;
  gboolean writes;
} ClwrapHold;

typedef struct
{
  ClwrapType type;
  cl_image_format format;
  guint dimensions;
  gsize size[3];
  gsize pixel; /* bytes */
} ClwrapImageShape;

typedef enum
{
  CLWRAP_AS_BUFFER, /* a cl_mem that starts at the first element */
  CLWRAP_AS_SPAN,   /* a cl_mem and an offset */
  CLWRAP_AS_IMAGE,
} ClwrapForm;

/* The last operation's preparations, which hold until anything else touches the storage. */
typedef struct
{
  ClwrapQueue *queue; /* NULL if there are none */
  ClwrapRegion region;
  ClwrapForm form;
  gboolean writable;  /* a write would change nothing but use */
  gboolean on_record; /* use->written has the region */
  guint failures;
  ClwrapCopy *copy;
  ClwrapHeap *heap;
  ClwrapUse *use;
  ClwrapHandle handle;
  gsize offset;
} ClwrapMemo;

struct _ClwrapStorage
{
  GMutex lock;
  ClwrapMemo memo;
  gatomicrefcount refs;
  gsize size;
  ClwrapContext *home;
  ClwrapCoherence coherence;
  ClwrapCopy host;
  GQueue holds;
  ClwrapImageShape *image; /* NULL for plain arrays */
  guint64 traffic;         /* bytes that crossed through unpinned host memory */
  char *suspect;           /* with CLWRAP_DEBUG=transfers: the argument that may only have read */

  gboolean write_back;      /* the release makes the caller's memory or buffer current */
  gboolean private_devices; /* no device may share the caller's memory */
  GDestroyNotify destroy;
  gpointer user_data;
};

/* These need no lock. */
ClwrapStorage *clwrap_storage_new (ClwrapContext *home, gsize size);
ClwrapStorage *clwrap_storage_ref (ClwrapStorage *storage);
void clwrap_storage_unref (ClwrapStorage *storage);

/* Locks, and settles. */
void clwrap_storage_lock (ClwrapStorage *storage);

/* Takes in what has ended or failed since last time, and forgets the memo. */
void clwrap_storage_settle (ClwrapStorage *storage);

static inline void
clwrap_storage_unlock (ClwrapStorage *storage)
{
  g_mutex_unlock (&storage->lock);
}

/* g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (...) unlocks at the end of the scope.
 */
typedef ClwrapStorage ClwrapLocked;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapLocked, clwrap_storage_unlock)

static inline ClwrapLocked *
clwrap_storage_locked (ClwrapStorage *storage)
{
  clwrap_storage_lock (storage);
  return storage;
}

static inline guint
clwrap_storage_n_copies (const ClwrapStorage *storage)
{
  return storage->coherence.holders->len;
}

/* Copy 0 is the host's. */
static inline ClwrapCopy *
clwrap_storage_copy (const ClwrapStorage *storage, guint index)
{
  return storage->coherence.holders->pdata[index];
}

static inline gboolean
clwrap_copy_is_host (const ClwrapCopy *copy)
{
  return copy == &copy->storage->host;
}

static inline gboolean
clwrap_copy_is_image (const ClwrapCopy *copy)
{
  return copy->block != NULL && copy->block->kind == CLWRAP_BLOCK_IMAGE;
}

/* Tells whether its memory is the caller's, wrapped or adopted. */
static inline gboolean
clwrap_copy_is_callers (const ClwrapCopy *copy)
{
  return copy->block != NULL
         && (copy->block->kind == CLWRAP_BLOCK_WRAPPED
             || copy->block->kind == CLWRAP_BLOCK_ADOPTED);
}

void clwrap_copy_set_context (ClwrapCopy *copy, ClwrapContext *context);

/* Adds a device's copy, which takes over block and has nothing current. */
ClwrapCopy *clwrap_storage_add_copy (ClwrapStorage *storage, ClwrapContext *context,
                                     const ClwrapRegion *extent, ClwrapBlock *block);

/* Gives the copy's memory to the pool.  A device's copy is freed, and the host's is left empty. */
void clwrap_storage_remove_copy (ClwrapCopy *copy);

/* Gives the host's copy its memory.  sharer is the context whose device is about to share it. */
gboolean clwrap_storage_allocate_host (ClwrapStorage *storage, ClwrapContext *sharer,
                                       GError **error);

/* Fails with CLWRAP_ERROR_BUSY if a hold is in the way of such an access. */
gboolean clwrap_storage_check_holds (ClwrapStorage *storage, const ClwrapRegion *region,
                                     gboolean writes, ClwrapActor actor, GError **error);

/* Tells whether a mapping that may write is alive. */
gboolean clwrap_storage_host_may_write (const ClwrapStorage *storage);

void clwrap_storage_add_hold (ClwrapStorage *storage, ClwrapHold *hold, ClwrapActor actor,
                              const ClwrapRegion *region, gboolean writes);
