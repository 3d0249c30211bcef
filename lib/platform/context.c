#include "platform/context.h"

#include <sys/auxv.h>

#include "base/process.h"

_Atomic guint clwrap_n_contexts;
gboolean (*clwrap_context_greeter) (ClwrapContext *context, GError **error);

static void
family_unref (ClwrapFamily *family)
{
  if (!g_atomic_ref_count_dec (&family->refs))
    return;
  clwrap_attachments_clear (&family->attachments);
  for (gsize i = 0; i < G_N_ELEMENTS (family->transfer_queues); i++)
    if (family->transfer_queues[i] != NULL)
      clwrap_queue_unref (family->transfer_queues[i]);
  clReleaseContext (family->handle);
  clwrap_device_unref (family->device);
  clwrap_lock_clear (&family->lock);
  g_free (family);
}

ClwrapQueue *
clwrap_family_get_transfer_queue (ClwrapFamily *family, ClwrapDirection direction, GError **error)
{
  if (family->transfer_queues[direction] == NULL)
    {
      clwrap_lock (&family->lock);
      if (family->transfer_queues[direction] == NULL)
        family->transfer_queues[direction] =
            clwrap_queue_new (family->handle, family->device->id, TRUE, error);
      clwrap_unlock (&family->lock);
    }
  return family->transfer_queues[direction];
}

/* Takes over the reference to family, and the cache settings. */
static ClwrapContext *
context_new (ClwrapFamily *family, ClwrapQueue *queue, const ClwrapSettings *settings,
             GError **error)
{
  g_autoptr (ClwrapContext) context = g_new0 (ClwrapContext, 1);

  g_atomic_ref_count_init (&context->refs);
  clwrap_lock_init (&context->lock, CLWRAP_LOCK_INNERMOST);
  clwrap_n_contexts++;
  context->family = family;
  context->device = family->device;
  context->zero_copy = settings->zero_copy;
  context->debug = settings->debug;
  context->cache = settings->cache;
  context->queue =
      queue != NULL ? queue : clwrap_queue_new (family->handle, family->device->id, FALSE, error);
  if (context->queue == NULL
      || (clwrap_context_greeter != NULL && !clwrap_context_greeter (context, error)))
    return NULL;
  return g_steal_pointer (&context);
}

ClwrapContext *
clwrap_context_new_take (ClwrapDevice *device, cl_context handle, ClwrapQueue *queue,
                         GError **error)
{
  ClwrapFamily *family = g_new0 (ClwrapFamily, 1);
  ClwrapSettings settings;

  g_atomic_ref_count_init (&family->refs);
  clwrap_lock_init (&family->lock, CLWRAP_LOCK_FAMILY);
  family->device = clwrap_device_ref (device);
  family->handle = handle;
  if (device->too_old)
    clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED, "%s has %s, and clwrap needs OpenCL 1.2",
                      device->text[CLWRAP_DEVICE_NAME], device->text[CLWRAP_DEVICE_VERSION]);
  else if (clwrap_settings_read (&settings, error))
    return context_new (family, queue, &settings, error);
  g_clear_pointer (&queue, clwrap_queue_unref);
  family_unref (family);
  return NULL;
}

ClwrapContext *
clwrap_context_new_for_device (ClwrapDevice *device, GError **error)
{
  cl_context_properties properties[] = { CL_CONTEXT_PLATFORM, 0, 0 };
  cl_context handle;
  cl_int status;

  g_return_val_if_fail (device != NULL, NULL);

  if (!clwrap_process_check (error))
    return NULL;
  properties[1] = (cl_context_properties) device->platform;
  handle = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot open %s", device->text[CLWRAP_DEVICE_NAME]);
      return NULL;
    }
  return clwrap_context_new_take (device, handle, NULL, error);
}

ClwrapContext *
clwrap_context_new (const char *selector, GError **error)
{
  g_autoptr (ClwrapDevice) device = clwrap_device_select (selector, error);

  return device != NULL ? clwrap_context_new_for_device (device, error) : NULL;
}

ClwrapContext *
clwrap_context_new_sibling (ClwrapContext *context, GError **error)
{
  ClwrapContext *sibling;
  ClwrapSettings settings;

  g_return_val_if_fail (context != NULL, NULL);

  if (!clwrap_process_check (error))
    return NULL;
  settings = (ClwrapSettings){ .zero_copy = context->zero_copy,
                               .debug = context->debug,
                               .cache = clwrap_context_dup_cache_settings (context) };
  g_atomic_ref_count_inc (&context->family->refs);
  if ((sibling = context_new (context->family, NULL, &settings, error)) == NULL)
    return NULL;
  sibling->max_group_size = context->max_group_size;
  sibling->max_group_count = context->max_group_count;
  return sibling;
}

ClwrapContext *
clwrap_context_ref (ClwrapContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  g_atomic_ref_count_inc (&context->refs);
  return context;
}

void
clwrap_context_unref (ClwrapContext *context)
{
  g_return_if_fail (context != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&context->refs))
    return;
  if (context->queue != NULL)
    clwrap_queue_finish (context->queue, NULL);
  clwrap_attachments_clear (&context->attachments);
  g_clear_pointer (&context->queue, clwrap_queue_unref);
  family_unref (context->family);
  clwrap_cache_settings_clear (&context->cache);
  clwrap_lock_clear (&context->lock);
  g_free (context);
  clwrap_n_contexts--;
}

ClwrapDevice *
clwrap_context_get_device (ClwrapContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return context->device;
}

gboolean
clwrap_context_finish (ClwrapContext *context, GError **error)
{
  g_autoptr (GError) first = NULL;

  g_return_val_if_fail (context != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  clwrap_queue_finish (context->queue, &first);
  for (gsize i = 0; i < G_N_ELEMENTS (context->family->transfer_queues); i++)
    {
      ClwrapQueue *queue = context->family->transfer_queues[i];
      g_autoptr (GError) later = NULL;

      if (queue != NULL)
        clwrap_queue_finish (queue, first == NULL ? &first : &later);
    }
  if (first == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first));
  return FALSE;
}

void
clwrap_context_poll (ClwrapContext *context)
{
  if (clwrap_forked)
    return;
  clwrap_queue_poll (context->queue);
  for (gsize i = 0; i < G_N_ELEMENTS (context->family->transfer_queues); i++)
    if (context->family->transfer_queues[i] != NULL)
      clwrap_queue_poll (context->family->transfer_queues[i]);
}

void
clwrap_context_set_max_group_size (ClwrapContext *context, gsize size)
{
  g_return_if_fail (context != NULL);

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

  context->zero_copy = allowed != FALSE;
}

void
clwrap_context_set_debug (ClwrapContext *context, ClwrapDebugFlags flags)
{
  g_return_if_fail (context != NULL);

  context->debug = flags;
}

void
clwrap_context_set_cache_mode (ClwrapContext *context, ClwrapCacheMode mode)
{
  g_return_if_fail (context != NULL && (guint) mode <= CLWRAP_CACHE_OFF);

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
