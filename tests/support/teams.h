/* Teams for tests, and what they move.  Any failure fails the test. */
#pragma once

#include "support/kernels.h"

#define MAX_TEST_MEMBERS 4

/* Lends one of a few contexts that last until teams_run_tests() ends.  They take the devices in
 * turn, and each is of a family of its own.  With CLWRAP_TEST_TEAM, a list of selectors with
 * semicolons between them, they take those. */
ClwrapContext *team_member (guint index);

/* A team of the first n of those, with equal shares that do not change.  It resets their budgets.
 */
ClwrapContext *team_new (guint n_members, gboolean zero_copy);

/* Random shares, of which some may be 0. */
void team_shuffle_shares (ClwrapContext *team, guint n_members, GRand *rand);

/* An array of uint with these values.  Sizes of 0 leave the outer dimensions out. */
ClwrapArray *new_shaped (ClwrapContext *context, gsize planes, gsize rows, gsize cols,
                         const guint32 *values);

guint32 *random_words (GRand *rand, gsize count);

/* Fails unless the array has these bytes. */
void check_contents (ClwrapArray *array, gconstpointer expected);

/* Runs the tests, as rig_run_tests() does, and frees the members. */
int teams_run_tests (void);
