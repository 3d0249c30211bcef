/* The importer sorts events by time, and keeps a stack of open slices for each thread.  It drops a
 * slice that outlasts the one around it.  An arrow's ends are matched by id, category and name, and
 * each binds to the top of its thread's stack. */
#include "profiling/trace-importer.h"

typedef struct
{
  GVariant *event;
  gint64 time;
} Entry;

typedef struct
{
  const char *name;
  double pid;
  const Slice *top;
} Thread;

/* Some releases of the importer cut the product off, so that it can be a nanosecond short. */
static gint64
nanoseconds (GVariant *event, const char *key)
{
  double microseconds;

  g_assert_true (g_variant_lookup (event, key, "d", &microseconds));
  return (gint64) (microseconds * 1000);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Entry *) a)->time, second = ((const Entry *) b)->time;

  return (first > second) - (first < second);
}

/* A thread's id belongs to one process. */
static Thread *
thread_of (GHashTable *threads, GVariant *event)
{
  gpointer tid = GUINT_TO_POINTER ((guint) slice_number (event, "tid"));
  Thread *thread = g_hash_table_lookup (threads, tid);

  if (thread == NULL)
    {
      g_hash_table_insert (threads, tid, thread = g_new0 (Thread, 1));
      thread->pid = slice_number (event, "pid");
    }
  g_assert_cmpfloat (thread->pid, ==, slice_number (event, "pid"));
  return thread;
}

static GVariant *
arguments_of (Timeline *timeline, GVariant *event)
{
  GVariant *arguments = g_variant_lookup_value (event, "args", G_VARIANT_TYPE_VARDICT);

  g_ptr_array_add (timeline->events, arguments);
  return arguments;
}

static void
add_slice (Timeline *timeline, Thread *thread, const Entry *entry)
{
  Slice *slice = g_new (Slice, 1);

  *slice = (Slice){ .name = slice_text (entry->event, "name"),
                    .category = slice_text (entry->event, "cat"),
                    .track = thread->name,
                    .arguments = arguments_of (timeline, entry->event),
                    .start = entry->time,
                    .end = entry->time + nanoseconds (entry->event, "dur"),
                    .parent = thread->top };
  g_assert_nonnull (slice->track);
  if (slice->parent != NULL)
    g_assert_cmpint (slice->end, <=, slice->parent->end);
  thread->top = slice;
  g_ptr_array_add (timeline->slices, slice);
}

static void
add_arrow_end (Timeline *timeline, GHashTable *sources, Slice *slice, GVariant *event)
{
  g_autofree char *key = g_strdup_printf ("%.0f %s %s", slice_number (event, "id"),
                                          slice_text (event, "cat"), slice_text (event, "name"));
  Slice *source = g_hash_table_lookup (sources, key);

  g_assert_nonnull (slice);
  if (g_str_equal (slice_text (event, "ph"), "s"))
    {
      g_assert_null (source);
      g_hash_table_insert (sources, g_steal_pointer (&key), slice);
      return;
    }
  g_assert_cmpstr (slice_text (event, "ph"), ==, "f");
  g_assert_cmpstr (slice_text (event, "bp"), ==, "e");
  g_assert_true (source != NULL && source != slice && slice->source == NULL);
  slice->source = source;
  source->n_arrows_out++;
  timeline->n_arrows++;
}

Timeline *
timeline_import (const char *path)
{
  g_autoptr (GVariant) events = trace_read_events (path);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GHashTable) threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Timeline *timeline = g_new0 (Timeline, 1);

  timeline->slices = g_ptr_array_new_with_free_func (g_free);
  timeline->events = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  for (gsize i = 0; i < g_variant_n_children (events); i++)
    {
      GVariant *event;

      g_variant_get_child (events, i, "v", &event);
      g_ptr_array_add (timeline->events, event);
      if (!g_str_equal (slice_text (event, "ph"), "M"))
        g_array_append_vals (entries, &(Entry){ event, nanoseconds (event, "ts") }, 1);
      else if (g_str_equal (slice_text (event, "name"), "thread_name"))
        thread_of (threads, event)->name = slice_text (arguments_of (timeline, event), "name");
    }
  g_array_sort (entries, compare_entries); /* it is stable */
  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);
      Thread *thread = thread_of (threads, entry->event);

      while (thread->top != NULL && thread->top->end <= entry->time)
        thread->top = thread->top->parent;
      if (g_str_equal (slice_text (entry->event, "ph"), "X"))
        add_slice (timeline, thread, entry);
      else
        add_arrow_end (timeline, sources, (Slice *) thread->top, entry->event);
    }
  g_assert_cmpuint (timeline->n_arrows, ==, g_hash_table_size (sources));
  return timeline;
}

void
timeline_free (Timeline *timeline)
{
  g_ptr_array_unref (timeline->slices);
  g_ptr_array_unref (timeline->events);
  g_free (timeline);
}

static gboolean
matches (const Slice *slice, const char *category, const char *pattern)
{
  return g_str_equal (slice->category, category) && g_pattern_match_simple (pattern, slice->name);
}

const Slice *
timeline_find (const Timeline *timeline, const char *category, const char *pattern)
{
  for (guint i = 0; i < timeline->slices->len; i++)
    if (matches (timeline->slices->pdata[i], category, pattern))
      return timeline->slices->pdata[i];
  g_error ("the trace has no %s called %s", category, pattern);
}

guint
timeline_count (const Timeline *timeline, const char *category, const char *pattern)
{
  guint count = 0;

  for (guint i = 0; i < timeline->slices->len; i++)
    count += matches (timeline->slices->pdata[i], category, pattern) ? 1 : 0;
  return count;
}
