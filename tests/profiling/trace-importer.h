/* Reading a trace by the rules of Perfetto's importer for JSON. */
#pragma once

#include "profiling/trace-reader.h"

typedef struct _Slice Slice;

struct _Slice
{
  const char *name, *category;
  const char *track; /* its name */
  GVariant *arguments;
  gint64 start, end; /* nanoseconds */
  const Slice *parent;
  const Slice *source; /* where the arrow that ends here begins, or NULL */
  guint n_arrows_out;
};

typedef struct
{
  GPtrArray *slices; /* in the order of their starts */
  guint n_arrows;
  GPtrArray *events; /* these own the texts */
} Timeline;

/* Asserts that the importer would count no error: each slice lies within or beside every other on
 * its track, and each arrow begins in one slice and ends in another. */
Timeline *timeline_import (const char *path);
void timeline_free (Timeline *timeline);

/* These take the slices of a category whose names match a glob pattern.  The first asserts that
 * there is one. */
const Slice *timeline_find (const Timeline *timeline, const char *category, const char *pattern);
guint timeline_count (const Timeline *timeline, const char *category, const char *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Timeline, timeline_free)
