/* Adding records up by label, and formatting the table. */
#include "profiling/summary.h"

#include "base/process.h"
#include "profiling/idle-time.h"

/* Times are in nanoseconds, and of those records that have one. */
typedef struct
{
  char *label;
  guint64 count, bytes;
  guint64 timed_count, timed_bytes;
  guint64 total, least, most;
} Row;

typedef struct
{
  GHashTable *rows;
  Row *recent;
  Row all;
} Section;

struct _ClwrapSummary
{
  Section sections[CLWRAP_N_ACTIVITY_KINDS];
  ClwrapCosts *costs;
  ClwrapIdleTime *idle_time;
  guint64 start, end; /* end is 0 while the profile runs */
};

ClwrapSummary *
clwrap_summary_new (guint64 start)
{
  ClwrapSummary *summary = g_new0 (ClwrapSummary, 1);

  for (int i = 0; i < CLWRAP_N_ACTIVITY_KINDS; i++)
    summary->sections[i].rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  summary->costs = clwrap_costs_new ();
  summary->idle_time = clwrap_idle_time_new (summary->costs);
  summary->start = start;
  return summary;
}

void
clwrap_summary_end (ClwrapSummary *summary, guint64 end)
{
  summary->end = end;
}

void
clwrap_summary_free (ClwrapSummary *summary)
{
  for (int i = 0; i < CLWRAP_N_ACTIVITY_KINDS; i++)
    g_hash_table_unref (summary->sections[i].rows);
  clwrap_idle_time_free (summary->idle_time);
  clwrap_costs_free (summary->costs);
  g_free (summary);
}

static Row *
row_for (Section *section, const char *label)
{
  Row *row;

  if (section->recent != NULL && g_str_equal (section->recent->label, label))
    return section->recent;
  row = g_hash_table_lookup (section->rows, label);
  if (row == NULL && g_hash_table_size (section->rows) >= CLWRAP_MAX_LABELS)
    row = g_hash_table_lookup (section->rows, label = CLWRAP_OTHER_LABELS);
  if (row == NULL)
    {
      row = g_new0 (Row, 1);
      row->label = g_strdup (label);
      g_hash_table_insert (section->rows, row->label, row);
    }
  return section->recent = row;
}

static void
row_add (Row *row, const ClwrapRecord *record)
{
  guint64 time = record->end - record->start;

  row->count++;
  row->bytes += record->bytes;
  if (time == 0 && record->outcome != CLWRAP_OUTCOME_TIMED)
    return;
  row->least = row->timed_count++ == 0 ? time : MIN (row->least, time);
  row->most = MAX (row->most, time);
  row->total += time;
  row->timed_bytes += record->bytes;
}

void
clwrap_summary_add (ClwrapSummary *summary, const ClwrapRecord *record)
{
  Section *section = &summary->sections[record->kind];

  row_add (row_for (section, record->label), record);
  row_add (&section->all, record);
  clwrap_idle_time_add (summary->idle_time, record);
  if (record->kind != CLWRAP_ACTIVITY_LAUNCH)
    clwrap_costs_add (summary->costs, record);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const Row *first = a, *second = b;

  if (first->total != second->total)
    return first->total > second->total ? -1 : 1;
  return strcmp (first->label, second->label);
}

static GList *
sorted_rows (ClwrapSummary *summary, ClwrapActivityKind kind)
{
  if ((guint) kind >= CLWRAP_N_ACTIVITY_KINDS)
    return NULL;
  return g_list_sort (g_hash_table_get_values (summary->sections[kind].rows), compare_rows);
}

char **
clwrap_summary_list (ClwrapSummary *summary, ClwrapActivityKind kind)
{
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  g_autoptr (GList) rows = sorted_rows (summary, kind);

  for (GList *link = rows; link != NULL; link = link->next)
    g_strv_builder_add (labels, ((Row *) link->data)->label);
  return g_strv_builder_end (labels);
}

static double
row_get (const Row *row, ClwrapStatistic statistic)
{
  switch (statistic)
    {
    case CLWRAP_STATISTIC_COUNT:
      return (double) row->count;
    case CLWRAP_STATISTIC_TOTAL:
      return (double) row->total / 1e9;
    case CLWRAP_STATISTIC_MEAN:
      return (double) row->total / 1e9 / (double) MAX (row->timed_count, 1);
    case CLWRAP_STATISTIC_LEAST:
      return (double) row->least / 1e9;
    case CLWRAP_STATISTIC_MOST:
      return (double) row->most / 1e9;
    case CLWRAP_STATISTIC_BYTES:
      return (double) row->bytes;
    case CLWRAP_STATISTIC_GB_PER_SECOND:
      return row->total > 0 ? (double) row->timed_bytes / (double) row->total : 0;
    default:
      return 0;
    }
}

double
clwrap_summary_get (ClwrapSummary *summary, ClwrapActivityKind kind, const char *label,
                    ClwrapStatistic statistic)
{
  g_autofree char *kept = NULL;
  const Row *row;

  if ((guint) kind >= CLWRAP_N_ACTIVITY_KINDS)
    return 0;
  if (label == NULL)
    return row_get (&summary->sections[kind].all, statistic);
  kept = g_strndup (label, clwrap_label_length (label));
  row = g_hash_table_lookup (summary->sections[kind].rows, kept);
  return row != NULL ? row_get (row, statistic) : 0;
}

static void
append_cell (GString *table, int width, const char *format, double value, gboolean known)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (table, " %*s", width,
                          known ? g_ascii_formatd (digits, sizeof digits, format, value) : "-");
}

static void
append_row (GString *table, ClwrapActivityKind kind, const Row *row)
{
  gboolean timed = row->timed_count > 0;

  g_string_append_printf (table, "%-11s %8" G_GUINT64_FORMAT, clwrap_activity_kind_name (kind),
                          row->count);
  for (ClwrapStatistic time = CLWRAP_STATISTIC_TOTAL; time <= CLWRAP_STATISTIC_MOST; time++)
    append_cell (table, 10, "%.4f", row_get (row, time) * 1e3, timed);
  append_cell (table, 12, "%.0f", (double) row->bytes, row->bytes > 0);
  append_cell (table, 7, "%.2f", row_get (row, CLWRAP_STATISTIC_GB_PER_SECOND),
               row->bytes > 0 && timed);
  g_string_append (table, "  ");
  clwrap_append_label (table, row->label);
  g_string_append_c (table, '\n');
}

char *
clwrap_summary_format (ClwrapSummary *summary)
{
  GString *table = g_string_new (NULL);

  g_string_printf (table, "%-11s %8s %10s %10s %10s %10s %12s %7s  %s\n", "KIND", "COUNT",
                   "TOTAL ms", "MEAN ms", "LEAST ms", "MOST ms", "BYTES", "GB/s", "LABEL");
  for (ClwrapActivityKind kind = 0; kind < CLWRAP_N_ACTIVITY_KINDS; kind++)
    {
      g_autoptr (GList) rows = sorted_rows (summary, kind);

      for (GList *link = rows; link != NULL; link = link->next)
        append_row (table, kind, link->data);
    }
  clwrap_idle_time_format (summary->idle_time,
                           (summary->end != 0 ? summary->end : clwrap_now ()) - summary->start,
                           table);
  clwrap_costs_format (summary->costs, table);
  return g_string_free (table, FALSE);
}
