/* Adding up each context's launches, fills and copies, and the gaps between them.  They come from
 * one in-order queue, so their records arrive in order. */
#include "profiling/idle-time.h"

/* A command's record arrives when it has ended, so later waits can come before it. */
#define KEPT_WAITS 16

typedef struct
{
  guint thread;
  guint64 end;
  char reason[CLWRAP_MAX_LABEL_LENGTH + 1];
} Wait;

typedef struct
{
  guint context;
  char *device;
  guint64 busy;       /* nanoseconds in which a command ran */
  guint64 busy_until; /* the end of the latest */
  guint64 called;     /* when the host asked for the latest */
  guint64 n_timed, n_untimed;
} Use;

struct _ClwrapIdleTime
{
  ClwrapCosts *costs;
  GHashTable *uses; /* by the context's number */
  Use *recent;
  Wait waits[KEPT_WAITS]; /* the latest of all threads, as a ring */
  guint64 n_waits;
};

static void
use_free (gpointer use)
{
  g_free (((Use *) use)->device);
  g_free (use);
}

ClwrapIdleTime *
clwrap_idle_time_new (ClwrapCosts *costs)
{
  ClwrapIdleTime *idle = g_new0 (ClwrapIdleTime, 1);

  idle->costs = costs;
  idle->uses = g_hash_table_new_full (NULL, NULL, NULL, use_free);
  return idle;
}

void
clwrap_idle_time_free (ClwrapIdleTime *idle)
{
  g_hash_table_unref (idle->uses);
  g_free (idle);
}

/* NULL once there are too many contexts. */
static Use *
use_for (ClwrapIdleTime *idle, const ClwrapRecord *record)
{
  Use *use;

  if (idle->recent != NULL && idle->recent->context == record->context)
    return idle->recent;
  use = g_hash_table_lookup (idle->uses, GUINT_TO_POINTER (record->context));
  if (use == NULL && g_hash_table_size (idle->uses) < CLWRAP_MAX_LABELS)
    {
      use = g_new (Use, 1);
      *use = (Use){ .context = record->context, .device = g_strdup (record->device) };
      g_hash_table_insert (idle->uses, GUINT_TO_POINTER (record->context), use);
    }
  return idle->recent = use;
}

/* The last wait of the command's thread between its call and that of the command before, or NULL.
 */
static const Wait *
find_wait_before (const ClwrapIdleTime *idle, const Use *use, const ClwrapRecord *record)
{
  for (guint64 age = 1; age <= MIN (idle->n_waits, KEPT_WAITS); age++)
    {
      const Wait *wait = &idle->waits[(idle->n_waits - age) % KEPT_WAITS];

      if (wait->end < use->called)
        break;
      if (wait->thread == record->thread && wait->end <= record->called)
        return wait;
    }
  return NULL;
}

void
clwrap_idle_time_add (ClwrapIdleTime *idle, const ClwrapRecord *record)
{
  const Wait *wait;
  Use *use;

  if (record->kind == CLWRAP_ACTIVITY_WAIT)
    {
      Wait *place = &idle->waits[idle->n_waits++ % KEPT_WAITS];

      place->thread = record->thread;
      place->end = record->end;
      g_strlcpy (place->reason, record->label, sizeof place->reason);
    }
  if (record->context == 0 || (use = use_for (idle, record)) == NULL
      || record->kind == CLWRAP_ACTIVITY_TO_DEVICE || record->kind == CLWRAP_ACTIVITY_TO_HOST)
    return;
  if (record->outcome != CLWRAP_OUTCOME_TIMED)
    {
      use->n_untimed++;
      return;
    }
  /* The device ran dry only if the call came after the end of its last command. */
  if (use->n_timed > 0 && record->called > use->busy_until
      && (wait = find_wait_before (idle, use, record)) != NULL)
    clwrap_costs_add_stall (idle->costs, wait->reason, record->called - use->busy_until);
  if (record->end > use->busy_until)
    use->busy += record->end - MAX (record->start, use->busy_until);
  use->busy_until = MAX (use->busy_until, record->end);
  use->called = record->called;
  use->n_timed++;
}

static int
compare_uses (gconstpointer a, gconstpointer b)
{
  return ((const Use *) a)->context < ((const Use *) b)->context ? -1 : 1;
}

static void
append_use (GString *text, const Use *use, guint64 elapsed)
{
  g_string_append_printf (text, "context %u (", use->context);
  clwrap_append_label (text, use->device);
  if (use->n_timed == 0 && use->n_untimed > 0)
    {
      g_string_append (text, "): its idle share is not known, since no command has times\n");
      return;
    }
  g_string_append (text, use->n_untimed > 0 ? "): idle for at most " : "): idle for ");
  clwrap_append_number (text, "%.1f",
                        100 * (double) (elapsed - MIN (use->busy, elapsed)) / (double) elapsed);
  g_string_append (text, "% of ");
  clwrap_append_number (text, "%.4f", (double) elapsed / 1e6);
  g_string_append (text, " ms\n");
}

void
clwrap_idle_time_format (ClwrapIdleTime *idle, guint64 elapsed, GString *text)
{
  g_autoptr (GList) uses = g_list_sort (g_hash_table_get_values (idle->uses), compare_uses);

  if (uses != NULL)
    g_string_append_c (text, '\n');
  for (GList *link = uses; link != NULL; link = link->next)
    append_use (text, link->data, MAX (elapsed, 1));
}
