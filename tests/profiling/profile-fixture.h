/* What the tests of profiles share. */
#pragma once

#include <clwrap/interop.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "layer/layer.h"
#include "profiling/trace-reader.h"

#define N 64
#define STATISTIC(kind, label, statistic)                               \
  clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_##kind, label, \
                                CLWRAP_STATISTIC_##statistic)

extern GError *error;

typedef struct
{
  ClwrapContext *context;
  ClwrapKernel *bump;
  ClwrapArray *x;
  char *path; /* for a trace */
} Fixture;

ClwrapKernel *load_kernel (ClwrapContext *context, const char *name);
void set_up (Fixture *fixture, G_GNUC_UNUSED gconstpointer data);
void tear_down (Fixture *fixture, G_GNUC_UNUSED gconstpointer data);
void bump (Fixture *fixture, int times);
void assert_bumped (Fixture *fixture, int times);
ClwrapProfile *start (const char *path);
void make_regions (int first, int count);

#define ADD(path, test, data) g_test_add ("/profile/" path, Fixture, data, set_up, test, tear_down)

void add_trace_file_tests (void);
