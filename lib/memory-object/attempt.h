/* One try at an operation, and the locks that it holds.
 *
 * An operation's `run` is called with all of its storages locked.  It plans and submits as far as
 * it can.  Where it would have to wait, it names the obstacle and returns FALSE.  operation.c then
 * unlocks, removes the obstacle and calls it again from the start; what was submitted is in the
 * state, so it is not planned twice.  Every function that takes an attempt returns FALSE in that
 * way, or with attempt->error set. */
#pragma once

#include "memory-object/request.h"

/* Why an attempt did not succeed. */
typedef enum
{
  CLWRAP_OBSTACLE_NONE,        /* none was named, so an attempt that fails has set attempt->error */
  CLWRAP_OBSTACLE_FINAL_ERROR, /* an error that no eviction or retry can cure */
  CLWRAP_OBSTACLE_COMMANDS,    /* the host must wait for attempt->waits */
  CLWRAP_OBSTACLE_FULL_QUEUE,  /* the same, but their failures are not this operation's to report */
  CLWRAP_OBSTACLE_BUDGET,      /* attempt->room more bytes must fit into the budget */
  CLWRAP_OBSTACLE_NEW_FAILURE, /* a command has failed since the plan was made */
} ClwrapObstacle;

struct _ClwrapAttempt
{
  ClwrapOperation *operation;
  ClwrapStorage **storages; /* each once, in the order of their addresses */
  guint n_storages;
  ClwrapClaim *claims; /* one for each request */
  gboolean has_claims;
  guint failures; /* clwrap_n_failures, as far as the storages have taken note */

  ClwrapObstacle obstacle;
  GError *error;
  GArray *waits; /* of ClwrapQueuePoint, each with a reference; may be NULL */
  gsize room;

  /* What later attempts must know of earlier ones. */
  gboolean views_only;          /* memory is short, so new copies cover just the views */
  gboolean has_gathered;        /* clwrap_plan_gather() has had its one turn */
  gboolean only_waits_remain;   /* the host's read needs nothing more than the waits */
  struct _ClwrapBounce *bounce; /* see transfer-log.h */
};

/* How many calls in pieces this thread is in. */
extern _Thread_local guint clwrap_depth_of_pieces;

/* Fills in the storages and claims, for which the caller has made room.  It locks nothing. */
void clwrap_attempt_init (ClwrapAttempt *attempt);

/* Locks the storages, once no other call has reserved one and no claim is in the way.  It then
 * makes the operation's claims, and takes note of failures.
 *
 * Claims are made all at once, and an operation that has them never waits for those of another.  A
 * reservation waits only for the device.  So there is no deadlock. */
void clwrap_attempt_lock (ClwrapAttempt *attempt);

/* Makes the claims of an operation whose storages are locked, and whose way is known to be free. */
void clwrap_attempt_claim (ClwrapAttempt *attempt);
void clwrap_attempt_drop_claims (ClwrapAttempt *attempt);

/* Unlocks, and gives back the memory that was released meanwhile.  Claims and pins stay. */
void clwrap_attempt_unlock (ClwrapAttempt *attempt);

/* Unlock and lock again around long work on the host.  The storages are reserved meanwhile, so the
 * attempt finds them as it left them, and can go on with its plan. */
void clwrap_attempt_pause (ClwrapAttempt *attempt);
void clwrap_attempt_resume (ClwrapAttempt *attempt);

/* Takes each request's pin off its copy. */
void clwrap_attempt_unpin (ClwrapAttempt *attempt);

/* Sets the obstacle, and returns FALSE. */
static inline gboolean
clwrap_attempt_stop (ClwrapAttempt *attempt, ClwrapObstacle obstacle)
{
  attempt->obstacle = obstacle;
  return FALSE;
}

/* Sets the error for a task's own command, and returns FALSE. */
gboolean clwrap_attempt_fail_refused (ClwrapAttempt *attempt, cl_int status);

/* Adds a command to those that the host must wait for, unless it has ended. */
void clwrap_attempt_add_wait (ClwrapAttempt *attempt, ClwrapQueuePoint command);

/* TRUE if the attempt can go on: it has nothing to wait for, and no command has failed. */
gboolean clwrap_attempt_check_waits (ClwrapAttempt *attempt);

/* TRUE if the queue is within the limit on work in flight. */
gboolean clwrap_attempt_check_queue (ClwrapAttempt *attempt, ClwrapQueue *queue);

/* Locks the queue for the attempt's commands, unless it is full or a command has failed. */
gboolean clwrap_attempt_lock_queue (ClwrapAttempt *attempt, ClwrapQueue *queue);

/* Fails with CLWRAP_ERROR_BUSY if a mapping or loan is in the way of such an access to the array.
 */
gboolean clwrap_attempt_check_holds (ClwrapAttempt *attempt, const ClwrapArray *array,
                                     gboolean writes, ClwrapActor actor);

/* The same for what a request touches. */
gboolean clwrap_attempt_check_request (ClwrapAttempt *attempt, const ClwrapRequest *request,
                                       ClwrapActor actor);

static inline gboolean
clwrap_attempt_has_flag (const ClwrapAttempt *attempt, ClwrapOperationFlags flag)
{
  return (attempt->operation->flags & flag) != 0;
}

/* Tells whether the host may be writing to the storage, other than in this operation. */
static inline gboolean
clwrap_attempt_host_may_write (const ClwrapAttempt *attempt, const ClwrapStorage *storage)
{
  return clwrap_holds_let_host_write (&storage->holds, attempt->operation);
}

/* Tells whether nobody else has a mapping, loan or claim on the storage. */
static inline gboolean
clwrap_attempt_is_alone (const ClwrapAttempt *attempt, const ClwrapStorage *storage)
{
  return !clwrap_holds_exist (&storage->holds, attempt->operation);
}
