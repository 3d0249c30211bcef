/* The checks of clwrap selftest.  A new one is a function and a row in one of the tables. */
#pragma once

#include "command.h"

/* One run of a check, at one size. */
typedef struct
{
  ClwrapContext *context;
  gsize n;
  const int *values;  /* n numbers from 0 to SELFTEST_VALUES - 1, in no order */
  ClwrapArray *input; /* a copy of them, which the check may change */
  int *expected;      /* n zeros, for the check to work its results out in */

  GPtrArray *arrays;
  char *mismatch; /* the first wrong result, or NULL */
} Selftest;

#define SELFTEST_VALUES 251

typedef struct
{
  const char *name;
  /* Returns FALSE if a call fails.  It goes on after a wrong result, so that a driver which runs no
   * kernel still sees every call. */
  gboolean (*run) (Selftest *test, GError **error);
  const char *needs; /* a feature for clwrap_device_has(), or NULL */
} SelftestCheck;

/* Each ends with a row of zeros. */
extern const SelftestCheck selftest_basic_checks[];
extern const SelftestCheck selftest_primitive_checks[];
extern const SelftestCheck selftest_keyed_checks[];

/* Takes over an array, which may be NULL, and lends it until the run ends. */
ClwrapArray *selftest_keep (Selftest *test, ClwrapArray *array);

/* Lends a new array of ints. */
ClwrapArray *selftest_new_array (Selftest *test, gsize length, GError **error);

/* Notes a wrong result, unless one has been noted already. */
void selftest_mismatch (Selftest *test, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Compares an array of ints with `expected`.  Returns FALSE only if it cannot be read. */
gboolean selftest_expect (Selftest *test, ClwrapArray *array, const int *expected, GError **error);
