/* Something that a device does with arrays: a launch, a fill, a copy, a prefetch or a loan. */
#pragma once

#include "memory-object/array.h"
#include "memory-object/transfer.h"

typedef struct
{
  ClwrapArray *array; /* not empty */
  ClwrapAccess access;
  ClwrapForm form;
  const char *param; /* the declaration of the kernel's parameter, or NULL */
  guint index;       /* of that parameter */
  gboolean guessed;  /* it counts as written only because the parameter lacks const */

  /* Filled in by the operation. */
  gboolean locked;
  gboolean apart; /* it may not be a sub-buffer */
  ClwrapCopy *copy;
  ClwrapHandle handle;
  gsize offset; /* in bytes, for CLWRAP_AS_SPAN */
} ClwrapRequest;

typedef struct _ClwrapOperation ClwrapOperation;

struct _ClwrapOperation
{
  ClwrapContext *context;
  const char *action; /* a kernel's label, or a phrase such as "filling the array" */
  ClwrapRequest *requests;
  guint n_requests;
  ClwrapActor actor;
  gboolean background; /* see ClwrapTransfer */
  gboolean only_room;  /* each request gets its copy, and no element is touched */

  /* Queues the command, under the queue's lock.  event is NULL unless one is needed.  If it gives
   * up after queueing part of its work, it sets `torn`, and what it was writing is lost. */
  cl_int (*enqueue) (ClwrapOperation *operation, cl_event *event);
  gboolean torn;
  /* If set, the command gets an event, and this is called when it ends.  See ClwrapCommandDone. */
  ClwrapCommandDone done;
  gpointer done_data;

  /* In place of enqueue: called when each request's copy is current, with the arrays locked. */
  gboolean (*prepared) (ClwrapOperation *operation, GError **error);

  /* On success: the command's serial.  On failure: the request to blame, if there is one. */
  guint64 serial;
  const ClwrapRequest *culprit;

  /* Private. */
  ClwrapStorage **storages;
  guint n_storages;
  gboolean tight;    /* copies cover only the views, not their whole arrays */
  gboolean blocked;  /* room could be had, but another thread holds it */
  gboolean hopeless; /* no eviction can help */
};

/* Locks the arrays, makes room, moves what is stale, and runs the command.  If that is refused, no
 * array has changed.  Once every array was last used the same way, it allocates nothing. */
gboolean clwrap_operation_run (ClwrapOperation *operation, GError **error);

/* For `prepared`: orders the queue's next command, and finds each request's handle. */
gboolean clwrap_operation_open (ClwrapOperation *operation, GError **error);

/* Numbers whatever the caller has put on the context's queue through its raw handle. */
guint64 clwrap_operation_note_raw (ClwrapContext *context);

/* Puts on record that command `serial` of the context's queue used copy like this. */
ClwrapUse *clwrap_operation_commit (ClwrapContext *context, guint64 serial, ClwrapCopy *copy,
                                    const ClwrapRegion *region, gboolean written);
