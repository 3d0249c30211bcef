/* A context's settings.  Contexts are made and released with their queues, in lib/command/. */
#include "platform/context.h"

#include <sys/auxv.h>

#include "base/process.h"

_Atomic guint clwrap_n_contexts;

ClwrapContext *
clwrap_context_ref (ClwrapContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  g_atomic_ref_count_inc (&context->refs);
  return context;
}

ClwrapDevice *
clwrap_context_get_device (ClwrapContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return context->device;
}

void
clwrap_context_set_max_group_size (ClwrapContext *context, gsize size)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_max_group_size (context->members[i], size);
  context->max_group_size = size;
}

gsize
clwrap_context_get_max_group_size (ClwrapContext *context)
{
  gsize limit, cap;

  g_return_val_if_fail (context != NULL, 0);

  limit = (gsize) context->device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE];
  cap = context->max_group_size;
  return cap != 0 ? MIN (cap, limit) : limit;
}

void
clwrap_context_set_max_group_count (ClwrapContext *context, gsize count)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_max_group_count (context->members[i], count);
  context->max_group_count = count;
}

gsize
clwrap_context_get_max_group_count (ClwrapContext *context)
{
  gsize cap;

  g_return_val_if_fail (context != NULL, 0);

  cap = context->max_group_count;
  return cap != 0 ? cap : G_MAXSIZE;
}

void
clwrap_context_set_zero_copy (ClwrapContext *context, gboolean allowed)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_zero_copy (context->members[i], allowed);
  context->zero_copy = allowed != FALSE;
}

void
clwrap_context_set_debug (ClwrapContext *context, ClwrapDebugFlags flags)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_debug (context->members[i], flags);
  context->debug = flags;
}

void
clwrap_context_set_cache_mode (ClwrapContext *context, ClwrapCacheMode mode)
{
  g_return_if_fail (context != NULL && (guint) mode <= CLWRAP_CACHE_OFF);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_cache_mode (context->members[i], mode);
  if (clwrap_forked)
    return;
  clwrap_lock (&context->lock);
  context->cache.mode = mode;
  clwrap_unlock (&context->lock);
}

void
clwrap_context_set_cache_dir (ClwrapContext *context, const char *dir)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_cache_dir (context->members[i], dir);
  if (clwrap_forked)
    return;
  clwrap_lock (&context->lock);
  g_free (context->cache.dir);
  context->cache.dir = clwrap_settings_resolve_cache_dir (dir);
  clwrap_unlock (&context->lock);
}

void
clwrap_context_set_cache_max_size (ClwrapContext *context, guint64 bytes)
{
  g_return_if_fail (context != NULL);

  for (guint i = 0; i < context->n_members; i++)
    clwrap_context_set_cache_max_size (context->members[i], bytes);
  if (clwrap_forked)
    return;
  clwrap_lock (&context->lock);
  context->cache.max_size = bytes;
  clwrap_unlock (&context->lock);
}

ClwrapCacheSettings
clwrap_context_dup_cache_settings (ClwrapContext *context)
{
  ClwrapCacheSettings settings;

  clwrap_lock (&context->lock);
  settings = context->cache;
  settings.dir = g_strdup (settings.dir);
  clwrap_unlock (&context->lock);
  if (getauxval (AT_SECURE) != 0)
    settings.mode = CLWRAP_CACHE_OFF;
  return settings;
}
