/* Copying host memory on several threads; one alone cannot keep a GPU's link busy. */
#pragma once

#include <glib.h>

#define CLWRAP_MAX_WORKERS 16

typedef void (*ClwrapWork) (guint worker, gpointer data);

/* How many workers are worth starting for this many bytes. */
guint clwrap_parallel_count (gsize bytes);

/* Runs work once for each worker, and returns when all are done. */
void clwrap_parallel_run (guint n_workers, ClwrapWork work, gpointer data);

/* memmove(), or memset() to zero if from is NULL. */
void clwrap_parallel_copy (gpointer to, gconstpointer from, gsize bytes);
