/* Shows ThreadSanitizer the order that GLib's locks and counts impose.  GLib is not instrumented,
 * and uses futexes and atomics directly, so the sanitizer would take all that they guard for races.
 * These definitions stand in front of GLib's own. */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

/* GLib's own function.  A relaxed access orders nothing. */
#define REAL(function)                                                                     \
  G_GNUC_EXTENSION ({                                                                      \
    static gpointer known;                                                                 \
    gpointer address = __atomic_load_n (&known, __ATOMIC_RELAXED);                         \
    if (address == NULL)                                                                   \
      __atomic_store_n (&known, address = dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED); \
    (__typeof__ (function) *) address;                                                     \
  })

void (g_mutex_lock) (GMutex *mutex)
{
  __tsan_mutex_pre_lock (mutex, 0);
  REAL (g_mutex_lock) (mutex);
  __tsan_mutex_post_lock (mutex, 0, 0);
}

gboolean (g_mutex_trylock) (GMutex *mutex)
{
  gboolean locked;

  __tsan_mutex_pre_lock (mutex, __tsan_mutex_try_lock);
  locked = REAL (g_mutex_trylock) (mutex);
  __tsan_mutex_post_lock (mutex,
                          __tsan_mutex_try_lock | (locked ? 0 : __tsan_mutex_try_lock_failed), 0);
  return locked;
}

void (g_mutex_unlock) (GMutex *mutex)
{
  __tsan_mutex_pre_unlock (mutex, 0);
  REAL (g_mutex_unlock) (mutex);
  __tsan_mutex_post_unlock (mutex, 0);
}

void (g_cond_wait) (GCond *condition, GMutex *mutex)
{
  __tsan_mutex_pre_unlock (mutex, 0);
  __tsan_mutex_post_unlock (mutex, 0);
  REAL (g_cond_wait) (condition, mutex);
  __tsan_mutex_pre_lock (mutex, 0);
  __tsan_mutex_post_lock (mutex, 0, 0);
}

/* The library's one pool has no data of its own, so the function goes in its place. */
static void
acquire_and_work (gpointer task, gpointer function)
{
  __tsan_acquire (task);
  G_GNUC_EXTENSION ((GFunc) function) (task, NULL);
}

GThreadPool *(g_thread_pool_new) (GFunc func, gpointer user_data, gint max_threads,
                                  gboolean exclusive, GError **error)
{
  g_assert_null (user_data);
  return REAL (g_thread_pool_new) (acquire_and_work, G_GNUC_EXTENSION (gpointer) func, max_threads,
                                   exclusive, error);
}

gboolean (g_thread_pool_push) (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

void (g_mutex_clear) (GMutex *mutex)
{
  __tsan_mutex_destroy (mutex, 0);
  REAL (g_mutex_clear) (mutex);
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return first;
}

gboolean (g_atomic_ref_count_dec) (gatomicrefcount *count)
{
  return __atomic_fetch_sub (count, 1, __ATOMIC_ACQ_REL) == 1;
}

/* GLib guards its table of strings with a lock of its own. */
const char *(g_intern_string) (const char *string)
{
  static GMutex lock;
  const char *interned;

  g_mutex_lock (&lock);
  interned = REAL (g_intern_string) (string);
  g_mutex_unlock (&lock);
  return interned;
}

static _Thread_local GDestroyNotify box_clear;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  if (box_clear != NULL)
    box_clear (box);
}

void (g_atomic_rc_box_release_full) (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  box_clear = clear;
  REAL (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}

void (g_atomic_rc_box_release) (gpointer box) { g_atomic_rc_box_release_full (box, NULL); }
#endif
