#include "memory-object/transfer-log.h"

#include "base/process.h"
#include "profiling/counters.h"

struct _ClwrapTransferClock
{
  ClwrapCounters *counters;
  ClwrapCounter counter;
  ClwrapActivity *activity;
};

static ClwrapCounter
time_counter (ClwrapDirection direction)
{
  return direction == CLWRAP_UP ? CLWRAP_COUNTER_NANOSECONDS_TO_DEVICE
                                : CLWRAP_COUNTER_NANOSECONDS_TO_HOST;
}

ClwrapTransferClock *
clwrap_transfer_clock_new (ClwrapContext *context, ClwrapDirection direction,
                           ClwrapActivity *activity)
{
  ClwrapTransferClock *clock = g_atomic_rc_box_new (ClwrapTransferClock);

  clock->counters = g_atomic_rc_box_acquire (clwrap_counters_of (context));
  clock->counter = time_counter (direction);
  clock->activity = activity != NULL ? clwrap_activity_ref (activity) : NULL;
  return clock;
}

static void
clock_clear (gpointer data)
{
  ClwrapTransferClock *clock = data;

  g_atomic_rc_box_release (clock->counters);
  g_clear_pointer (&clock->activity, clwrap_activity_unref);
}

void
clwrap_transfer_clock_unref (ClwrapTransferClock *clock)
{
  g_atomic_rc_box_release_full (clock, clock_clear);
}

void
clwrap_transfer_clock_add (cl_event event, gpointer data)
{
  g_autoptr (ClwrapTransferClock) clock = data;
  cl_ulong start, end;

  if (event != NULL
      && clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL)
             == CL_SUCCESS
      && clGetEventProfilingInfo (event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)
             == CL_SUCCESS
      && end > start)
    clock->counters->values[clock->counter] += end - start;
  if (clock->activity != NULL)
    clwrap_activity_command_done (event, clwrap_activity_ref (clock->activity));
}

void
clwrap_transfer_log_time (ClwrapContext *context, ClwrapDirection direction, guint64 nanoseconds)
{
  clwrap_count (context, time_counter (direction), nanoseconds);
}

static void
explain (ClwrapContext *context, const ClwrapReason *why, gsize bytes, const char *how)
{
  const char *device = context->device->text[CLWRAP_DEVICE_NAME];

  if (!(context->debug & CLWRAP_DEBUG_TRANSFERS))
    return;
  if (why->param != NULL)
    clwrap_log ("transfer: %zu bytes %s %s, for '%s' of %s", bytes, how, device, why->param,
                why->action);
  else
    clwrap_log ("transfer: %zu bytes %s %s, for %s", bytes, how, device, why->action);
}

void
clwrap_transfer_log_crossing (ClwrapContext *context, ClwrapDirection direction,
                              const ClwrapReason *why, gsize bytes, guint pieces)
{
  gboolean up = direction == CLWRAP_UP;

  clwrap_count (context, up ? CLWRAP_COUNTER_BYTES_TO_DEVICE : CLWRAP_COUNTER_BYTES_TO_HOST, bytes);
  clwrap_count (context, up ? CLWRAP_COUNTER_TRANSFERS_TO_DEVICE : CLWRAP_COUNTER_TRANSFERS_TO_HOST,
                pieces);
  explain (context, why, bytes, up ? "to the device" : "to the host from");
}

void
clwrap_transfer_log_staged (ClwrapContext *context, const ClwrapReason *why, gsize bytes)
{
  clwrap_count (context, CLWRAP_COUNTER_BYTES_STAGED, bytes);
  explain (context, why, bytes, "staged within");
}

char *
clwrap_transfer_log_digest (ClwrapStorage *storage, const ClwrapSpanSet *bytes)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);

  CLWRAP_FOR_SPANS (span, bytes)
    for (gsize offset = span.start, run; offset < span.end; offset += run)
      {
        gsize at = clwrap_layout_locate (&storage->host.layout, offset, &run);

        run = MIN (run, span.end - offset);
        g_checksum_update (checksum, storage->host.block->host + at, (gssize) run);
      }
  return g_strdup (g_checksum_get_string (checksum));
}

void
clwrap_transfer_log_bounce (ClwrapStorage *storage, const ClwrapSpanSet *bytes,
                            const char *digest_before)
{
  g_autofree char *digest = clwrap_transfer_log_digest (storage, bytes);

  if (g_str_equal (digest, digest_before))
    clwrap_log ("transfer: those %zu bytes came back unchanged, only because %s lacks const; add "
                "it, or pass clwrap_in()",
                bytes->total, storage->suspect);
}
