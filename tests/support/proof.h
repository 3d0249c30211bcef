/* What the tests that use the layer share. */
#pragma once

#include "layer/layer.h"
#include "support/support.h"

/* Runs the test again in a subprocess, which must pass.  Returns TRUE there, and FALSE here. */
gboolean proof_in_subprocess (void);

/* Makes the layer play these roles, and no others.  Returns TRUE if the test should go on.  A role
 * that changes a device's properties needs a new process: the test is then run again in one, and
 * here the result is FALSE. */
gboolean proof_play (LayerRoles roles);

/* How often to repeat something: fewer times on a simulator, and more with -m thorough. */
guint proof_rounds (guint usual);

/* How far apart a sweep puts its faults: further on a simulator, and 1 with -m thorough. */
guint proof_stride (guint usual);

/* Skips the test, and returns TRUE, if the default device cannot hold a command back. */
gboolean proof_lacks_holding (void);

void proof_assert_no_handles (void);

/* The struct that the kernel `count` takes. */
typedef struct
{
  int first, step, unused;
} Line;

/* A kernel of tests/support/proof.cl. */
ClwrapKernel *proof_kernel (ClwrapContext *context, const char *name, GError **error);

/* A tuner for the same file, with two candidates that share one program. */
ClwrapTuner *proof_tuner (ClwrapContext *context);

/* Reads an array of int, and asserts that element i is first + i * step. */
gboolean proof_expect_counting (ClwrapArray *array, int first, int step, GError **error);
