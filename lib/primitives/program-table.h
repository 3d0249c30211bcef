/* What a context keeps for its primitives: its settings, and the kernels built so far. */
#pragma once

#include <clwrap/kernel.h>

#include "primitives/shapes.h"
#include "primitives/snippet.h"

#define CLWRAP_MAX_SET_KERNELS 2

/* What messages call the program of any primitive. */
#define CLWRAP_PRIMITIVE_NAME "a primitive"

/* Files of kernels/ that make a program, after common.cl, and the kernels in it.  Have a set for
 * each way in which a call can go, so that it builds only the kernels that it launches. */
typedef struct
{
  const char *files[9]; /* NULL after the last */
  const char *kernels[CLWRAP_MAX_SET_KERNELS];
  gboolean few_builtins; /* on the CPU path, its files call only those of kernels/builtins.cl */
} ClwrapKernelSet;

/* Everything that a program is made from. */
typedef struct
{
  const ClwrapKernelSet *kernel_set;
  ClwrapPath path;
  GString *defines;
  ClwrapSnippet snippets[3];
  guint n_snippets;
} ClwrapProgramSpec;

typedef struct _ClwrapProgramTable ClwrapProgramTable;

/* Lends the context's table.  The functions below take its lock themselves. */
ClwrapProgramTable *clwrap_program_table_of (ClwrapContext *context);

/* Lends the shapes of a path, by ClwrapPrimitive.  Only tests/bench/tune-primitives changes them.
 */
ClwrapShape *clwrap_program_table_get_shapes (ClwrapProgramTable *table, ClwrapPath path);

/* The path that the context's settings ask for.  Fails if CLWRAP_PORTABLE makes no sense. */
gboolean clwrap_program_table_choose_path (ClwrapProgramTable *table, ClwrapPath *path,
                                           GError **error);

/* Gives a reference to each of the spec's kernels, building them if need be.  They do not keep
 * the context alive. */
gboolean clwrap_program_table_get_kernels (ClwrapProgramTable *table, const ClwrapProgramSpec *spec,
                                           ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS],
                                           GError **error);
