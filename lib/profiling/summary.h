/* Statistics by kind and label.  The caller locks. */
#pragma once

#include "profiling/record.h"

#define CLWRAP_OTHER_LABELS "(others)"

typedef struct _ClwrapSummary ClwrapSummary;

/* It covers the time from start until clwrap_summary_end(), or until it is read. */
ClwrapSummary *clwrap_summary_new (guint64 start);
void clwrap_summary_end (ClwrapSummary *summary, guint64 end);
void clwrap_summary_free (ClwrapSummary *summary);
void clwrap_summary_add (ClwrapSummary *summary, const ClwrapRecord *record);

/* As the public functions of a profile. */
char **clwrap_summary_list (ClwrapSummary *summary, ClwrapActivityKind kind);
double clwrap_summary_get (ClwrapSummary *summary, ClwrapActivityKind kind, const char *label,
                           ClwrapStatistic statistic);
char *clwrap_summary_format (ClwrapSummary *summary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSummary, clwrap_summary_free)
