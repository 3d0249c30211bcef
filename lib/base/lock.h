/* The library's mutexes, and the order in which a thread may take them.
 *
 * With --enable-lock-checks, a lock taken out of order or a failed assertion below ends the
 * process. Otherwise a ClwrapLock is a GMutex and the assertions cost nothing. */
#pragma once

#include <glib.h>

/* A thread may take a lock only if it holds none of that rank or a later one.  Storages are the
 * exception: a thread may hold several, taken in the order of their addresses.  doc/internals.md
 * says what each lock guards. */
typedef enum
{
  CLWRAP_LOCK_ENVIRONMENT_TRACE,
  CLWRAP_LOCK_PROFILE,
  CLWRAP_LOCK_EVICTION,
  CLWRAP_LOCK_LINK,
  CLWRAP_LOCK_BUILD,
  CLWRAP_LOCK_STAGING,
  CLWRAP_LOCK_STORAGE,
  CLWRAP_LOCK_FAMILY,
  CLWRAP_LOCK_QUEUE,
  CLWRAP_LOCK_ATTACHMENTS,
  CLWRAP_LOCK_FENCE,
  /* No other lock is taken under one of these. */
  CLWRAP_LOCK_INNERMOST,
  CLWRAP_N_LOCK_RANKS
} ClwrapLockRank;

typedef struct
{
  GMutex mutex;
#ifdef CLWRAP_LOCK_CHECKS
  ClwrapLockRank rank;
  _Atomic gconstpointer owner; /* identifies the thread that holds it */
#endif
} ClwrapLock;

#ifdef CLWRAP_LOCK_CHECKS
#define CLWRAP_LOCK_INITIALIZER(lock_rank) \
  {                                        \
    .rank = (lock_rank)                    \
  }
void clwrap_lock_check_order (const ClwrapLock *lock);
void clwrap_lock_note_taken (ClwrapLock *lock);
void clwrap_lock_note_released (ClwrapLock *lock);
gboolean clwrap_lock_is_held (const ClwrapLock *lock);
gboolean clwrap_lock_holds_rank (ClwrapLockRank rank);
#define clwrap_assert_locked(lock) g_assert (clwrap_lock_is_held (lock))
#define clwrap_assert_none_locked(rank) g_assert (!clwrap_lock_holds_rank (rank))
#else
#define CLWRAP_LOCK_INITIALIZER(lock_rank) \
  {                                        \
    .mutex = { 0 }                         \
  }
#define clwrap_lock_check_order(lock) ((void) 0)
#define clwrap_lock_note_taken(lock) ((void) 0)
#define clwrap_lock_note_released(lock) ((void) 0)
#define clwrap_assert_locked(lock) ((void) (lock))
#define clwrap_assert_none_locked(rank) ((void) 0)
#endif

static inline void
clwrap_lock_init (ClwrapLock *lock, G_GNUC_UNUSED ClwrapLockRank rank)
{
  *lock = (ClwrapLock) CLWRAP_LOCK_INITIALIZER (rank);
  g_mutex_init (&lock->mutex);
}

static inline void
clwrap_lock_clear (ClwrapLock *lock)
{
  g_mutex_clear (&lock->mutex);
}

static inline void
clwrap_lock (ClwrapLock *lock)
{
  clwrap_lock_check_order (lock);
  g_mutex_lock (&lock->mutex);
  clwrap_lock_note_taken (lock);
}

/* It never waits, so it may be called in any order. */
static inline gboolean
clwrap_trylock (ClwrapLock *lock)
{
  if (!g_mutex_trylock (&lock->mutex))
    return FALSE;
  clwrap_lock_note_taken (lock);
  return TRUE;
}

static inline void
clwrap_unlock (ClwrapLock *lock)
{
  clwrap_lock_note_released (lock);
  g_mutex_unlock (&lock->mutex);
}

/* g_cond_wait(), for a lock that the caller holds. */
static inline void
clwrap_lock_wait (ClwrapLock *lock, GCond *condition)
{
  clwrap_lock_note_released (lock);
  g_cond_wait (condition, &lock->mutex);
  clwrap_lock_note_taken (lock);
}

static inline void
clwrap_unlock_at_scope_end (ClwrapLock *const *lock)
{
  clwrap_unlock (*lock);
}

/* Takes the lock, and releases it at the end of the enclosing block. */
#define CLWRAP_LOCK_SCOPE(lock)                                                               \
  ClwrapLock *const scope_lock __attribute__ ((cleanup (clwrap_unlock_at_scope_end))) = lock; \
  clwrap_lock (scope_lock)
