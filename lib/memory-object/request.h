/* How a caller describes an access.  An "operation" is one call: a launch, read, write, fill, copy,
 * mapping, loan, fetch or eviction.  It has a "request" for each array that it touches. */
#pragma once

#include "memory-object/view.h"

typedef struct
{
  ClwrapArray *array; /* not empty */
  ClwrapAccess access;
  ClwrapForm form;           /* what a device needs */
  const ClwrapByteSet *part; /* the bytes that it touches, or NULL for all of the array's */
  const char *param;         /* the declaration of the kernel's parameter, or NULL */
  guint index;               /* of that parameter */
  gboolean lacks_const;      /* that is the only reason why it counts as written */

  /* Filled in by the operation. */
  gboolean no_sub_buffer; /* the driver cannot make one for it */
  ClwrapCopy *copy;       /* the copy that serves it, with a pin */
  ClwrapHandle handle;
  gsize offset; /* of the first element in the handle's memory, in bytes */
} ClwrapRequest;

typedef enum
{
  /* It starts transfers, keeps them off the queue of launches, and waits as little as it can. */
  CLWRAP_OPERATION_BACKGROUND = 1 << 0,
  /* Its caller cannot call again, so a refusal gets a retry. */
  CLWRAP_OPERATION_ESSENTIAL = 1 << 1,
  /* It saves what there is.  Lost bytes are no error, and failures are left for another wait. */
  CLWRAP_OPERATION_SALVAGES = 1 << 2,
  /* It disturbs no call in progress, so it makes its claims without waiting for those of others. */
  CLWRAP_OPERATION_OVERTAKES = 1 << 3,
  /* Its claims are those of a write, though its requests only read. */
  CLWRAP_OPERATION_EXCLUSIVE = 1 << 4,
  /* Its views are pieces that pass through the device, so new copies cover no more than them. */
  CLWRAP_OPERATION_STREAMS = 1 << 5,
  /* It stands for a whole call in pieces, and does nothing but claim. */
  CLWRAP_OPERATION_SPANS_PIECES = 1 << 6,
} ClwrapOperationFlags;

typedef struct _ClwrapOperation ClwrapOperation;
typedef struct _ClwrapAttempt ClwrapAttempt;

struct _ClwrapOperation
{
  ClwrapContext *context; /* on whose device it works; NULL for the host */
  const char *action;     /* a kernel's label, or a phrase such as "filling the array" */
  ClwrapRequest *requests;
  guint n_requests;
  ClwrapOperationFlags flags;

  /* Does the work, with the storages locked; see attempt.h. */
  gboolean (*run) (ClwrapAttempt *attempt);
  gpointer data; /* for run and submit */

  /* For a task on a device: submits its commands, with the queue locked too.  If it is refused
   * after it has changed some of the output, it sets has_begun.  It is then called again to finish,
   * and if that is refused too, the output is lost. */
  cl_int (*submit) (ClwrapOperation *operation);
  gboolean has_begun;

  guint64 serial;               /* on success: of the task's last command */
  const ClwrapRequest *culprit; /* on failure: the request to blame, or NULL */
};

static inline gboolean
clwrap_request_writes (const ClwrapRequest *request)
{
  return request->access != CLWRAP_READ;
}

static inline const ClwrapByteSet *
clwrap_request_bytes (const ClwrapRequest *request)
{
  return request->part != NULL ? request->part : &request->array->bytes;
}

#define CLWRAP_FOR_REQUESTS(request, operation)                                                   \
  for (ClwrapRequest *request = (operation)->requests, *end_ = request + (operation)->n_requests; \
       request < end_; request++)
