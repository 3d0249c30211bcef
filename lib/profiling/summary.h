/* Statistics by kind and label.  The caller locks. */
#pragma once

#include "profiling/record.h"

/* For each kind.  Any more labels share one row. */
#define CLWRAP_MAX_LABELS 1024
#define CLWRAP_OTHER_LABELS "(others)"

typedef struct _ClwrapSummary ClwrapSummary;

ClwrapSummary *clwrap_summary_new (void);
void clwrap_summary_free (ClwrapSummary *summary);
void clwrap_summary_add (ClwrapSummary *summary, const ClwrapRecord *record);

/* As the public functions of a profile. */
char **clwrap_summary_list (ClwrapSummary *summary, ClwrapActivityKind kind);
double clwrap_summary_get (ClwrapSummary *summary, ClwrapActivityKind kind, const char *label,
                           ClwrapStatistic statistic);
char *clwrap_summary_format (ClwrapSummary *summary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSummary, clwrap_summary_free)
