/* Adding up avoidable costs by cause and subject, and putting the largest into words. */
#include "profiling/costs.h"

#define MAX_SHOWN 5

typedef enum
{
  CAUSE_ROUND_TRIP,
  CAUSE_HOST_ARGUMENT,
  CAUSE_STAGING,
  CAUSE_STALL,
  CAUSE_BUILD,
  N_CAUSES
} Cause;

static const struct
{
  const char *before, *after; /* the subject */
  const char *one, *many;     /* what is counted */
  const char *remedy;
} wording[N_CAUSES] = {
  [CAUSE_ROUND_TRIP] = { "an array goes back and forth between ", "", "transfer", "transfers",
                         "Change it on the device, or map it with CLWRAP_READ if the host only "
                         "reads it." },
  [CAUSE_HOST_ARGUMENT] = { "host memory is copied again for ", "", "transfer", "transfers",
                            "If the data stays the same between launches, pass an array." },
  [CAUSE_STAGING] = { "a view is copied within the device for ", "", "copy", "copies",
                      "A view that is contiguous and aligned for the device needs no copy." },
  [CAUSE_STALL] = { "the device has no work after the host waits in ", "", "wait", "waits",
                    "Queue the next work before waiting, or wait less often." },
  [CAUSE_BUILD] = { "", " is compiled", "build", "builds",
                    "The kernel cache spares this while the source and options stay the same; "
                    "CLWRAP_DEBUG=cache says why it missed." },
};

typedef struct
{
  Cause cause;
  char *subject;
  guint64 count, bytes, time;
  guint seen_kinds; /* a bit for each ClwrapActivityKind */
} Cost;

struct _ClwrapCosts
{
  GHashTable *by_subject[N_CAUSES];
};

ClwrapCosts *
clwrap_costs_new (void)
{
  ClwrapCosts *costs = g_new (ClwrapCosts, 1);

  for (Cause cause = 0; cause < N_CAUSES; cause++)
    costs->by_subject[cause] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return costs;
}

void
clwrap_costs_free (ClwrapCosts *costs)
{
  for (Cause cause = 0; cause < N_CAUSES; cause++)
    g_hash_table_unref (costs->by_subject[cause]);
  g_free (costs);
}

/* With first_is_needed, the first of each kind is not counted for its subject. */
static void
count (ClwrapCosts *costs, Cause cause, const char *subject, ClwrapActivityKind kind,
       gboolean first_is_needed, guint64 bytes, guint64 time)
{
  GHashTable *table = costs->by_subject[cause];
  Cost *cost = g_hash_table_lookup (table, subject);

  if (cost == NULL && g_hash_table_size (table) >= CLWRAP_MAX_LABELS)
    return;
  if (cost == NULL)
    {
      cost = g_new (Cost, 1);
      *cost = (Cost){ .cause = cause, .subject = g_strdup (subject) };
      g_hash_table_insert (table, cost->subject, cost);
    }
  if (!first_is_needed || (cost->seen_kinds & 1u << kind))
    {
      cost->count++;
      cost->bytes += bytes;
      cost->time += time;
    }
  cost->seen_kinds |= 1u << kind;
}

void
clwrap_costs_add (ClwrapCosts *costs, const ClwrapRecord *record)
{
  ClwrapActivityKind kind = record->kind;
  guint64 time = record->end - record->start;

  if (record->outcome == CLWRAP_OUTCOME_FAILED)
    return;
  if (record->repeat == CLWRAP_REPEAT_ROUND_TRIP)
    count (costs, CAUSE_ROUND_TRIP, record->note, kind, FALSE, record->bytes, time);
  else if (record->repeat == CLWRAP_REPEAT_HOST_ARGUMENT)
    count (costs, CAUSE_HOST_ARGUMENT, record->note, kind, TRUE, record->bytes, time);
  else if (kind == CLWRAP_ACTIVITY_STAGING)
    count (costs, CAUSE_STAGING, record->label, kind, FALSE, record->bytes, time);
  else if (kind == CLWRAP_ACTIVITY_BUILD)
    count (costs, CAUSE_BUILD, record->label, kind, FALSE, 0, time);
}

void
clwrap_costs_add_stall (ClwrapCosts *costs, const char *reason, guint64 time)
{
  count (costs, CAUSE_STALL, reason, CLWRAP_ACTIVITY_WAIT, TRUE, 0, time);
}

static int
compare_costs (gconstpointer a, gconstpointer b)
{
  const Cost *first = a, *second = b;

  if (first->time != second->time)
    return first->time > second->time ? -1 : 1;
  if (first->bytes != second->bytes)
    return first->bytes > second->bytes ? -1 : 1;
  return strcmp (first->subject, second->subject);
}

static void
append_cost (GString *text, const Cost *cost)
{
  if (cost->time > 0)
    clwrap_append_number (text, "%10.4f", (double) cost->time / 1e6);
  else
    g_string_append_printf (text, "%10s", "-");
  g_string_append_printf (text, " ms  %s", wording[cost->cause].before);
  clwrap_append_label (text, cost->subject);
  g_string_append_printf (text, "%s (%" G_GUINT64_FORMAT " %s", wording[cost->cause].after,
                          cost->count,
                          cost->count == 1 ? wording[cost->cause].one : wording[cost->cause].many);
  if (cost->bytes > 0)
    g_string_append_printf (text, ", %" G_GUINT64_FORMAT " bytes", cost->bytes);
  g_string_append_printf (text, ")\n%15s%s\n", "", wording[cost->cause].remedy);
}

void
clwrap_costs_format (ClwrapCosts *costs, GString *text)
{
  g_autoptr (GList) all = NULL;
  guint shown = 0;

  for (Cause cause = 0; cause < N_CAUSES; cause++)
    all = g_list_concat (g_hash_table_get_values (costs->by_subject[cause]), all);
  all = g_list_sort (all, compare_costs);
  for (GList *link = all; link != NULL && shown < MAX_SHOWN; link = link->next)
    {
      if (((Cost *) link->data)->count == 0)
        continue;
      if (shown++ == 0)
        g_string_append (text, "\nLargest avoidable costs:\n");
      append_cost (text, link->data);
    }
}
