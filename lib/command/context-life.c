/* Making, finishing and releasing contexts.  platform/context.c has their settings. */
#include "command/context-life.h"

#include <clwrap/team.h>

#include "base/process.h"
#include "profiling/profile.h"

_Atomic guint clwrap_n_abandoned_families;

static void
poll_queues (ClwrapContext *context)
{
  ClwrapQueue *queues[CLWRAP_MAX_CONTEXT_QUEUES];

  for (guint i = clwrap_context_list_queues (context, queues); i-- > 0;)
    clwrap_queue_poll (queues[i]);
}

static void
ref_queues (ClwrapContext *context, GPtrArray *list)
{
  ClwrapQueue *queues[CLWRAP_MAX_CONTEXT_QUEUES];

  g_ptr_array_set_free_func (list, (GDestroyNotify) clwrap_queue_unref);
  for (guint i = clwrap_context_list_queues (context, queues); i-- > 0;)
    g_ptr_array_add (list, clwrap_queue_ref (queues[i]));
}

static void
wait_quietly (ClwrapQueue *queue)
{
  clwrap_queue_wait (queue, queue->issued, NULL, NULL);
}

void
clwrap_context_join_profiles (ClwrapContext *context)
{
  static const ClwrapQueueCalls calls = { ref_queues, wait_quietly, clwrap_queue_stop_timing };

  clwrap_device_clock_of (context)->queue_calls = &calls;
}

void
clwrap_context_start_timing (ClwrapContext *context)
{
  clwrap_context_join_profiles (context);
  clwrap_queue_start_timing (context->queue, context->device);
}

static void
family_unref (ClwrapFamily *family)
{
  if (!g_atomic_ref_count_dec (&family->refs))
    return;
  clwrap_attachments_clear (&family->attachments);
  for (guint i = 0; i < CLWRAP_N_TRANSFER_QUEUES; i++)
    if (family->queues[i] != NULL)
      clwrap_queue_close (family->queues[i]);
  clReleaseContext (family->handle);
  clwrap_device_unref (family->device);
  clwrap_lock_clear (&family->lock);
  g_free (family);
}

/* Takes over the reference to family, and the cache settings. */
static ClwrapContext *
context_new (ClwrapFamily *family, ClwrapQueue *queue, const ClwrapSettings *settings,
             GError **error)
{
  g_autoptr (ClwrapContext) context = g_new0 (ClwrapContext, 1);

  g_atomic_ref_count_init (&context->refs);
  g_atomic_ref_count_init (&context->internal_refs);
  clwrap_lock_init (&context->lock, CLWRAP_LOCK_INNERMOST);
  clwrap_n_contexts++;
  family->n_in_use++;
  context->family = family;
  context->device = family->device;
  context->zero_copy = settings->zero_copy;
  context->debug = settings->debug;
  context->cache = settings->cache;
  context->poll_queues = poll_queues;
  context->queue =
      queue != NULL ? queue : clwrap_queue_new (family->handle, family->device, FALSE, error);
  if (context->queue == NULL || !clwrap_profile_start_from_environment (error))
    return NULL;
  /* This numbers contexts in order, and times the queue before the caller can ask for its handle.
   */
  if (clwrap_n_observers > 0)
    clwrap_context_start_timing (context);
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
  if (clwrap_device_check_usable (device, error) && clwrap_settings_read (&settings, error))
    return context_new (family, queue, &settings, error);
  g_clear_pointer (&queue, clwrap_queue_close);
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

static gboolean
check_members (ClwrapContext *const *members, gsize n_members, GError **error)
{
  if (n_members == 0 || n_members > CLWRAP_MAX_MEMBERS)
    return clwrap_fail (error, n_members == 0 ? CLWRAP_ERROR_INVALID : CLWRAP_ERROR_LIMIT,
                        "a team has from 1 to %d members, not %zu", CLWRAP_MAX_MEMBERS, n_members);
  for (gsize i = 0; i < n_members; i++)
    {
      if (members[i]->n_members > 0)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "member %zu is itself a team", i);
      for (gsize j = 0; j < i; j++)
        if (members[j] == members[i])
          return clwrap_fail (error, CLWRAP_ERROR_INVALID, "members %zu and %zu are one context", j,
                              i);
    }
  return TRUE;
}

ClwrapContext *
clwrap_context_new_team (ClwrapContext *const *members, gsize n_members, GError **error)
{
  ClwrapContext *team;

  g_return_val_if_fail (members != NULL || n_members == 0, NULL);
  for (gsize i = 0; i < MIN (n_members, CLWRAP_MAX_MEMBERS); i++)
    g_return_val_if_fail (members[i] != NULL, NULL);

  if (!check_members (members, n_members, error)
      || (team = clwrap_context_new_sibling (members[0], error)) == NULL)
    return NULL;
  team->members = g_new (ClwrapContext *, n_members);
  for (; team->n_members < n_members; team->n_members++)
    team->members[team->n_members] = clwrap_context_ref (members[team->n_members]);
  return team;
}

ClwrapContext *
clwrap_context_ref_internal (ClwrapContext *context)
{
  g_atomic_ref_count_inc (&context->internal_refs);
  return context;
}

void
clwrap_context_unref_internal (ClwrapContext *context)
{
  if (!g_atomic_ref_count_dec (&context->internal_refs))
    return;
  if (context->queue != NULL)
    clwrap_queue_finish (context->queue, "releasing the context", NULL);
  clwrap_attachments_clear (&context->attachments);
  g_clear_pointer (&context->queue, clwrap_queue_close);
  family_unref (context->family);
  clwrap_cache_settings_clear (&context->cache);
  clwrap_lock_clear (&context->lock);
  g_free (context->members);
  g_free (context);
  clwrap_n_contexts--;
}

void
clwrap_context_unref (ClwrapContext *context)
{
  g_return_if_fail (context != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&context->refs))
    return;
  while (context->n_members > 0)
    clwrap_context_unref (context->members[--context->n_members]);
  if (context->release_kept_arrays != NULL)
    context->release_kept_arrays (context);
  if (--context->family->n_in_use == 0)
    clwrap_n_abandoned_families++;
  clwrap_context_unref_internal (context);
}

gboolean
clwrap_context_finish (ClwrapContext *context, GError **error)
{
  ClwrapQueue *queues[CLWRAP_MAX_TEAM_QUEUES];
  g_autoptr (GError) first = NULL;

  g_return_val_if_fail (context != NULL, FALSE);

  if (!clwrap_process_check (error))
    return FALSE;
  for (guint i = 0, n_queues = clwrap_context_list_all_queues (context, queues); i < n_queues; i++)
    {
      g_autoptr (GError) later = NULL;

      clwrap_queue_finish (queues[i], "finishing the context", first == NULL ? &first : &later);
    }
  if (first == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first));
  return FALSE;
}
