/* A kernel file, its header and a cache of their own.  A new context stands for a new run. */
#pragma once

#include "support/programs.h"

#define HEADER_KERNEL "#include \"value.h\" // note\n" VALUE_KERNEL

typedef struct
{
  char *cache;
  char *tree;
  char *path;
  ClwrapBuildOptions *options;
  ClwrapCacheMode mode;
  char *log; /* of the last run */
} Fixture;

/* For g_test_add().  The source starts as HEADER_KERNEL, and the value as 1. */
void set_up (Fixture *fixture, gconstpointer data);
void tear_down (Fixture *fixture, gconstpointer data);

/* Rewrites the header. */
void set_value (Fixture *fixture, int value);
void set_source (Fixture *fixture, const char *text);

ClwrapContext *new_context (const Fixture *fixture);
ClwrapProgram *build (const Fixture *fixture, ClwrapContext *context);

#define NO_LAUNCH (-1)

/* Builds, checks the kernel's result, releases, and matches what was logged on the way. */
void run_on (Fixture *fixture, ClwrapContext *context, int value, const char *pattern);

/* The same, on a new context. */
void run (Fixture *fixture, int value, const char *pattern);
