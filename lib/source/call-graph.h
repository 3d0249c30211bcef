/* What the functions and macros of a joined text use, by name. */
#pragma once

#include "source/condition.h"
#include "source/lexer.h"
#include "source/signature.h"

/* Stored with each conclusion of clwrap_call_graph_examine().  Change it, within 1 to 7, whenever a
 * text could give another one: stored conclusions are then drawn again.  Release 1.0 stored 0. */
#define CLWRAP_CALL_GRAPH_VERSION 1

typedef struct _ClwrapCallGraph ClwrapCallGraph;

ClwrapCallGraph *clwrap_call_graph_new (void);
void clwrap_call_graph_free (ClwrapCallGraph *graph);

/* Adds a joined text.  The names of several texts are taken for the same things. */
void clwrap_call_graph_add (ClwrapCallGraph *graph, const char *text, ClwrapDialect dialect);

/* Sets sees_grid, grid_reason, only_x and has_variables, from the signature's name. */
void clwrap_call_graph_examine (ClwrapCallGraph *graph, ClwrapSignature *signature);

/* A new answer for the kernel and an axis, 0 for x.  With a NULL graph, the text is unknown. */
ClwrapRangeQuery *clwrap_call_graph_find_range_query (ClwrapCallGraph *graph, const char *kernel,
                                                      guint axis);

/* CLWRAP_YES if some branch plainly defines this function, and CLWRAP_MAYBE if a macro could. */
ClwrapTruth clwrap_call_graph_defines (ClwrapCallGraph *graph, const char *function);

/* The functions that are declared and used but never plainly defined, sorted and joined by commas,
 * or NULL. */
char *clwrap_call_graph_list_undefined (ClwrapCallGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapCallGraph, clwrap_call_graph_free)
