/* What the tests of programs and of their cache share. */
#pragma once

#include "program-cache/eviction.h"
#include "program-cache/store.h"
#include "support/support.h"

/* A kernel that writes the int VALUE, which the text before it defines. */
#define VALUE_KERNEL "kernel void value (global int *out) { *out = VALUE; }\n"

/* Runs one work-item of a kernel whose only parameter is where its results go. */
void support_run_kernel (ClwrapProgram *program, const char *name, ClwrapArg results);

/* The result of VALUE_KERNEL. */
int support_run_value (ClwrapProgram *program);

/* Skips the test, and returns TRUE, if -cl-std=CL2.0 gives no program-scope variables. */
gboolean support_lacks_variables (ClwrapContext *context);

/* How many files of a kind the cache in dir has. */
guint support_count_files (const char *dir, ClwrapStoreKind kind);

/* The path of the one entry in dir. */
char *support_only_entry (const char *dir);

/* Runs this test program again, with these arguments, and returns its process id. */
GPid support_spawn_self (const char *first, ...) G_GNUC_NULL_TERMINATED;

/* Waits for such a process, and returns its wait status. */
int support_wait (GPid pid);
