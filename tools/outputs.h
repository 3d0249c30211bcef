/* What the command says about an array that a kernel has written. */
#pragma once

#include "command.h"
#include "tuning/compare.h"

/* Prints its shape, the range and mean of its numbers, and some of its elements. */
gboolean output_print_summary (const char *name, ClwrapArray *array, GError **error);

/* Loads the values that the array should come to hold, and checks their shape. */
ClwrapArray *output_load_expected (const char *name, ClwrapArray *array, const char *path,
                                   GError **error);

/* Prints the verdict and the first differences.  *agrees gets the verdict. */
gboolean output_compare (const char *name, ClwrapArray *array, ClwrapArray *expected,
                         ClwrapTolerance tolerance, gboolean *agrees, GError **error);
