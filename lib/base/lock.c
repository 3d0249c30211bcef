/* The record of each thread's locks, in a build with --enable-lock-checks. */
#include "base/lock.h"

#ifdef CLWRAP_LOCK_CHECKS

/* How many locks of each rank this thread holds.  Its address also identifies the thread. */
static _Thread_local guint held[CLWRAP_N_LOCK_RANKS];

/* The lock of the storage that this thread locked last. */
static _Thread_local guintptr latest;

void
clwrap_lock_check_order (const ClwrapLock *lock)
{
  gboolean is_later_storage = lock->rank == CLWRAP_LOCK_STORAGE && (guintptr) lock > latest;

  for (guint rank = is_later_storage ? lock->rank + 1 : lock->rank; rank < CLWRAP_N_LOCK_RANKS;
       rank++)
    if (held[rank] > 0)
      g_error ("a lock of rank %u was taken under one of rank %u", lock->rank, rank);
}

void
clwrap_lock_note_taken (ClwrapLock *lock)
{
  held[lock->rank]++;
  lock->owner = held;
  if (lock->rank == CLWRAP_LOCK_STORAGE)
    latest = (guintptr) lock;
}

void
clwrap_lock_note_released (ClwrapLock *lock)
{
  clwrap_assert_locked (lock);
  lock->owner = NULL;
  held[lock->rank]--;
}

gboolean
clwrap_lock_is_held (const ClwrapLock *lock)
{
  return lock->owner == held;
}

gboolean
clwrap_lock_holds_rank (ClwrapLockRank rank)
{
  return held[rank] > 0;
}

#endif
