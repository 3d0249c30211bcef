/* Reading a context's counters. */
#include "profiling/counters.h"

#include "base/process.h"

static gpointer
counters_new (G_GNUC_UNUSED gpointer context)
{
  return g_atomic_rc_box_new0 (ClwrapCounters);
}

ClwrapCounters *
clwrap_counters_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { counters_new, g_atomic_rc_box_release, 0 };

  return clwrap_context_attached (context, &key);
}

static guint64
get_own_counter (ClwrapContext *context, ClwrapCounter counter)
{
  ClwrapCounters *counters;

  /* Launches are counted under a lock that they hold anyway. */
  if (counter == CLWRAP_COUNTER_LAUNCHES)
    return context->launches;
  if ((counter == CLWRAP_COUNTER_NANOSECONDS_TO_DEVICE
       || counter == CLWRAP_COUNTER_NANOSECONDS_TO_HOST)
      && !clwrap_forked)
    context->poll_queues (context);
  counters = clwrap_counters_of (context);
  return (gsize) counter < G_N_ELEMENTS (counters->values) ? counters->values[counter] : 0;
}

guint64
clwrap_context_get_counter (ClwrapContext *context, ClwrapCounter counter)
{
  guint64 total;

  g_return_val_if_fail (context != NULL, 0);

  total = get_own_counter (context, counter);
  for (guint i = 0; i < context->n_members; i++)
    total += get_own_counter (context->members[i], counter);
  return total;
}
