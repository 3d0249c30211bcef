#include "launch/checking-mode.h"

#include "base/error.h"
#include "base/type.h"

#define GUARD_SIZE 4096

/* What an output holds before the kernel runs.  A kernel may write any one of these on purpose, so
 * it runs again with the next for as long as some element has never changed. */
static const guchar poisons[] = { 0xa5, 0x5b, 0xc3, 0x3d };

/* Stands in for one buffer, however many arguments have it. */
typedef struct
{
  guint index; /* of the first such argument */
  ClwrapArray *array;
  ClwrapAccess access;
  ClwrapType type; /* as the kernel sees it */
  gboolean may_write;
  cl_mem original, whole, inner;
  gsize size, guard;
  guchar *before;    /* an input's elements */
  guchar *after;     /* with both guards */
  guchar *untouched; /* for each byte of an output: it has held the poison after every run */
} Shadow;

struct _ClwrapCheck
{
  ClwrapLaunch *launch;
  gboolean thorough; /* else only guarded */
  GArray *shadows;
  GError *finding;
  guint culprit;
};

static _Thread_local gboolean thread_is_guarded;

void
clwrap_check_guard_this_thread (gboolean guarded)
{
  thread_is_guarded = guarded;
}

static void
shadow_clear (Shadow *shadow)
{
  g_clear_pointer (&shadow->inner, clReleaseMemObject);
  g_clear_pointer (&shadow->whole, clReleaseMemObject);
  g_free (shadow->before);
  g_free (shadow->after);
  g_free (shadow->untouched);
}

ClwrapCheck *
clwrap_check_new (ClwrapLaunch *launch)
{
  gboolean thorough = (launch->operation.context->debug & CLWRAP_DEBUG_CHECK) != 0;
  ClwrapCheck *check;

  if (!thorough && !thread_is_guarded)
    return NULL;
  check = g_new0 (ClwrapCheck, 1);
  check->launch = launch;
  check->thorough = thorough;
  check->shadows = g_array_new (FALSE, FALSE, sizeof (Shadow));
  g_array_set_clear_func (check->shadows, (GDestroyNotify) shadow_clear);
  return check;
}

void
clwrap_check_free (ClwrapCheck *check)
{
  g_array_unref (check->shadows);
  g_clear_error (&check->finding);
  g_free (check);
}

gboolean
clwrap_check_take_finding (ClwrapCheck *check, GError **error)
{
  if (check->finding == NULL)
    return FALSE;
  check->launch->operation.culprit = NULL;
  check->launch->refused = check->culprit;
  g_propagate_error (error, g_steal_pointer (&check->finding));
  return TRUE;
}

#define FOR_SHADOWS(shadow, check)                                    \
  for (Shadow *shadow = (Shadow *) (gpointer) (check)->shadows->data, \
              *last_ = shadow + (check)->shadows->len;                \
       shadow < last_; shadow++)

static const ClwrapSignature *
signature_of (const ClwrapCheck *check)
{
  return check->launch->kernel->closure->function->signature;
}

static cl_command_queue
queue_of (const ClwrapCheck *check)
{
  return check->launch->operation.context->queue->handle;
}

static Shadow *
find_shadow (const ClwrapCheck *check, cl_mem memory)
{
  FOR_SHADOWS (shadow, check)
    if (shadow->original == memory || shadow->inner == memory)
      return shadow;
  return NULL;
}

static void
plan_shadows (ClwrapCheck *check)
{
  const ClwrapOperation *operation = &check->launch->operation;

  for (const ClwrapRequest *request = operation->requests;
       request < operation->requests + operation->n_requests; request++)
    {
      const ClwrapParam *param = &signature_of (check)->params[request->index];
      Shadow *known = find_shadow (check, request->handle.memory);
      Shadow shadow = { .index = request->index,
                        .array = request->array,
                        .access = request->access,
                        .may_write = param->writes,
                        .type = param->type != 0 ? param->type : request->array->type,
                        .original = request->handle.memory,
                        .size = clwrap_region_size (&request->array->region) };

      if (known != NULL)
        {
          known->index = known->access == CLWRAP_READ && shadow.access != CLWRAP_READ
                             ? shadow.index
                             : known->index;
          known->access |= shadow.access;
          known->may_write = known->may_write || shadow.may_write;
        }
      else if (request->form == CLWRAP_AS_BUFFER)
        g_array_append_val (check->shadows, shadow);
    }
  for (guint i = check->shadows->len; !check->thorough && i-- > 0;)
    if (!g_array_index (check->shadows, Shadow, i).may_write)
      g_array_remove_index (check->shadows, i);
}

static cl_int
allocate (const ClwrapCheck *check, Shadow *shadow)
{
  const ClwrapContext *context = check->launch->operation.context;
  gsize alignment = MAX ((gsize) context->device->number[CLWRAP_DEVICE_ALIGNMENT], 1);
  gboolean is_input = shadow->access == CLWRAP_READ,
           is_output = check->thorough && shadow->access == CLWRAP_OVERWRITE;
  cl_buffer_region region;
  cl_int status;

  shadow->guard =
      (MAX (GUARD_SIZE, CLWRAP_TYPE_SIZE (shadow->type)) + alignment - 1) / alignment * alignment;
  region = (cl_buffer_region){ shadow->guard, shadow->size };
  if ((shadow->after = g_try_malloc (shadow->size + 2 * shadow->guard)) == NULL
      || (is_input && (shadow->before = g_try_malloc (shadow->size)) == NULL)
      || (is_output && (shadow->untouched = g_try_malloc (shadow->size)) == NULL))
    return CL_OUT_OF_HOST_MEMORY;
  if (is_output)
    memset (shadow->untouched, TRUE, shadow->size);
  shadow->whole = clCreateBuffer (context->family->handle, CL_MEM_READ_WRITE,
                                  shadow->size + 2 * shadow->guard, NULL, &status);
  if (status == CL_SUCCESS)
    shadow->inner =
        clCreateSubBuffer (shadow->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  return status;
}

/* It differs between arguments, so that copying one guard to another shows, and makes a number that
 * is too small to absorb what is added to it. */
static guchar
guard_byte (const Shadow *shadow)
{
  return (guchar) (0x3f - shadow->index % 32);
}

static cl_int
fill (const ClwrapCheck *check, const Shadow *shadow, guchar byte, gsize offset, gsize size)
{
  return clEnqueueFillBuffer (queue_of (check), shadow->whole, &byte, 1, offset, size, 0, NULL,
                              NULL);
}

static cl_int
fetch (const ClwrapCheck *check, const Shadow *shadow, gsize offset, gsize size, guchar *out)
{
  return clEnqueueReadBuffer (queue_of (check), shadow->whole, CL_TRUE, offset, size, out, 0, NULL,
                              NULL);
}

static cl_int
load (const ClwrapCheck *check, const Shadow *shadow, guchar poison)
{
  cl_int status = fill (check, shadow, guard_byte (shadow), 0, shadow->guard);

  if (status == CL_SUCCESS)
    status = fill (check, shadow, guard_byte (shadow), shadow->guard + shadow->size, shadow->guard);
  if (status == CL_SUCCESS)
    status = shadow->untouched != NULL
                 ? fill (check, shadow, poison, shadow->guard, shadow->size)
                 : clEnqueueCopyBuffer (queue_of (check), shadow->original, shadow->whole, 0,
                                        shadow->guard, shadow->size, 0, NULL, NULL);
  if (status == CL_SUCCESS && shadow->before != NULL)
    status = fetch (check, shadow, shadow->guard, shadow->size, shadow->before);
  return status;
}

static cl_int
unload (const ClwrapCheck *check, const Shadow *shadow)
{
  gsize end = shadow->guard + shadow->size;
  cl_int status;

  if (shadow->before != NULL || shadow->untouched != NULL)
    return fetch (check, shadow, 0, end + shadow->guard, shadow->after);
  status = fetch (check, shadow, 0, shadow->guard, shadow->after);
  return status != CL_SUCCESS ? status
                              : fetch (check, shadow, end, shadow->guard, shadow->after + end);
}

/* Points the arguments at the shadows, or back. */
static void
redirect (const ClwrapCheck *check, gboolean inward)
{
  ClwrapOperation *operation = &check->launch->operation;

  for (ClwrapRequest *request = operation->requests;
       request < operation->requests + operation->n_requests; request++)
    {
      const Shadow *shadow = find_shadow (check, request->handle.memory);

      if (shadow != NULL)
        request->handle.memory = inward ? shadow->inner : shadow->original;
      check->launch->kernel->closure->function->settings[request->index].tag = 0;
    }
}

/* Indices count the elements of the array as the caller made it. */
static gboolean
inspect_bounds (const Shadow *shadow, GError **error)
{
  gsize element = CLWRAP_TYPE_SIZE (shadow->array->type), length = shadow->size / element;
  const guchar *data = shadow->after + shadow->guard;

  for (gsize i = 0; i < shadow->guard; i++)
    if (data[shadow->size + i] != guard_byte (shadow))
      return clwrap_fail (error, CLWRAP_ERROR_CHECK,
                          "the kernel wrote element %zu, past the end of its %zu",
                          length + i / element, length);
  for (gsize i = 0; i < shadow->guard; i++)
    if (shadow->after[shadow->guard - 1 - i] != guard_byte (shadow))
      return clwrap_fail (error, CLWRAP_ERROR_CHECK,
                          "the kernel wrote element -%zu, before the start", i / element + 1);
  if (shadow->before == NULL || memcmp (data, shadow->before, shadow->size) == 0)
    return TRUE;
  for (gsize i = 0;; i++)
    if (data[i] != shadow->before[i])
      return clwrap_fail (error, CLWRAP_ERROR_CHECK,
                          "the kernel changed element %zu, though it was passed as input",
                          i / element);
}

/* Goes by lanes, and by whole structs, since padding need not be written.  Lanes under `least`
 * bytes are let off. */
static gboolean
inspect_output (const Shadow *shadow, guchar poison, gsize least, GError **error)
{
  gsize element = CLWRAP_TYPE_SIZE (shadow->array->type), whole = CLWRAP_TYPE_SIZE (shadow->type);
  gsize lane = CLWRAP_TYPE_SIZE (clwrap_type_scalar (shadow->type));
  gsize count = 0, first = 0, latest = 0;

  if (shadow->untouched == NULL || lane < least)
    return TRUE;
  for (gsize i = 0; i < shadow->size; i++)
    shadow->untouched[i] &= shadow->after[shadow->guard + i] == poison;
  for (gsize at = 0; at + lane <= shadow->size; at += lane)
    {
      if (!shadow->untouched[at] || memchr (shadow->untouched + at, FALSE, lane) != NULL
          || at % whole >= lane * CLWRAP_TYPE_LANES (shadow->type))
        continue;
      first = count == 0 ? at / element : first;
      count += count == 0 || at / element != latest;
      latest = at / element;
    }
  return count == 0
         || clwrap_fail (error, CLWRAP_ERROR_CHECK,
                         "the kernel left %zu of %zu elements unwritten, the first being %zu, "
                         "though it was passed as overwritten",
                         count, shadow->size / element, first);
}

/* Whether the kernel can write to memory that has no shadow: with `own`, to the library's. */
static gboolean
writes_elsewhere (const ClwrapCheck *check, gboolean own)
{
  for (guint i = 0; i < signature_of (check)->n_params; i++)
    {
      const ClwrapParam *param = &signature_of (check)->params[i];
      guint32 tag = check->launch->slots[i].arg->tag;

      if (param->writes
          && (own ? tag == CLWRAP_ARG_IMAGE
                  : param->reads && (tag == CLWRAP_ARG_IMAGE || tag == CLWRAP_ARG_RAW)))
        return TRUE;
    }
  return FALSE;
}

/* Sets the finding, and tells whether it is certain. */
static gboolean
inspect (ClwrapCheck *check, guchar poison)
{
  gboolean repeatable = !writes_elsewhere (check, FALSE);

  g_clear_error (&check->finding);
  FOR_SHADOWS (shadow, check)
    if (!inspect_bounds (shadow, &check->finding))
      {
        check->culprit = shadow->index;
        return TRUE;
      }
  FOR_SHADOWS (shadow, check)
    if (!inspect_output (shadow, poison, repeatable ? 1 : sizeof (guint32),
                         check->finding == NULL ? &check->finding : NULL)
        && check->culprit == G_MAXUINT)
      check->culprit = shadow->index;
  return check->finding == NULL || !repeatable;
}

/* *failed is set if the kernel failed on the device, which the queue's next wait reports. */
static cl_int
run_round (ClwrapCheck *check, ClwrapCheckedRun run, guint round, gboolean *ran, gboolean *failed)
{
  cl_int status = CL_SUCCESS;
  cl_event event = NULL;

  FOR_SHADOWS (shadow, check)
    if ((status = load (check, shadow, poisons[round])) != CL_SUCCESS)
      return status;
  redirect (check, TRUE);
  status = run (check->launch, round > 0, &event);
  redirect (check, FALSE);
  if (status != CL_SUCCESS)
    return status;
  *ran = TRUE;
  *failed = clWaitForEvents (1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  FOR_SHADOWS (shadow, check)
    if (!*failed && (status = unload (check, shadow)) != CL_SUCCESS)
      break;
  return status;
}

static cl_int
copy_back (const ClwrapCheck *check, cl_event *event)
{
  FOR_SHADOWS (shadow, check)
    if (shadow->access != CLWRAP_READ)
      {
        cl_int status = clEnqueueCopyBuffer (queue_of (check), shadow->whole, shadow->original,
                                             shadow->guard, 0, shadow->size, 0, NULL, NULL);

        if (status != CL_SUCCESS)
          return status;
      }
  return event != NULL ? clEnqueueMarkerWithWaitList (queue_of (check), 0, NULL, event)
                       : CL_SUCCESS;
}

static cl_int
run_rounds (ClwrapCheck *check, ClwrapCheckedRun run, gboolean *ran, gboolean *failed)
{
  cl_int status = CL_SUCCESS;

  plan_shadows (check);
  FOR_SHADOWS (shadow, check)
    if ((status = allocate (check, shadow)) != CL_SUCCESS)
      return status;
  for (guint round = 0; round < G_N_ELEMENTS (poisons); round++)
    {
      check->culprit = G_MAXUINT;
      if ((status = run_round (check, run, round, ran, failed)) != CL_SUCCESS || *failed)
        g_clear_error (&check->finding);
      if (status != CL_SUCCESS || *failed || inspect (check, poisons[round]))
        break;
    }
  return check->finding != NULL ? CL_INVALID_OPERATION : status;
}

/* PoCL 7 corrupts its heap if a sub-buffer is released while a command on its parent is pending.
 * The queue keeps the event, so that its next wait meets any failure. */
static void
wait_for_shadows (const ClwrapCheck *check)
{
  for (int tries = 0; tries < 2; tries++)
    {
      cl_event event;
      cl_int status;

      if (clEnqueueMarkerWithWaitList (queue_of (check), 0, NULL, &event) != CL_SUCCESS)
        continue;
      status = clWaitForEvents (1, &event);
      clwrap_queue_issue (check->launch->operation.context->queue, event, NULL, NULL);
      if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return;
    }
}

/* This holds the queue's lock while it waits, so that no other thread's launch comes in between. */
cl_int
clwrap_check_enqueue (ClwrapCheck *check, ClwrapCheckedRun run, cl_event *event)
{
  ClwrapOperation *operation = &check->launch->operation;
  gboolean ran = FALSE, failed = FALSE;
  cl_int status = run_rounds (check, run, &ran, &failed);

  /* One of the check's own commands failed.  With a number, it is met by the queue's next wait. */
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    clwrap_queue_issue (operation->context->queue, NULL, NULL, NULL);
  if (status != CL_SUCCESS)
    operation->torn = operation->torn
                      || (ran
                          && (writes_elsewhere (check, TRUE)
                              || (check->finding == NULL && writes_elsewhere (check, FALSE))));
  else if (!failed)
    {
      /* Half of it cannot be taken back, so a refusal gets a second chance. */
      if ((status = copy_back (check, event)) != CL_SUCCESS)
        status = copy_back (check, event);
      operation->torn = status != CL_SUCCESS;
    }
  if (operation->context->device->quirks & CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS)
    wait_for_shadows (check);
  g_array_set_size (check->shadows, 0);
  return status;
}
