/* What a context keeps for its primitives: its settings, and the kernels built so far. */
#pragma once

#include <clwrap/kernel.h>

#include "primitives/spec.h"

typedef struct _ClwrapProgramTable ClwrapProgramTable;

/* Lends the context's table.  The functions below take its lock themselves. */
ClwrapProgramTable *clwrap_program_table_of (ClwrapContext *context);

/* Lends the shapes of a path, by ClwrapPrimitive.  Only tests/bench/tune-primitives changes them.
 */
ClwrapShape *clwrap_program_table_get_shapes (ClwrapProgramTable *table, ClwrapPath path);

/* Whether the context's device has sub-groups. */
gboolean clwrap_program_table_has_sub_groups (const ClwrapProgramTable *table);

/* The path that the context's settings ask for.  Fails if CLWRAP_PORTABLE makes no sense. */
gboolean clwrap_program_table_choose_path (ClwrapProgramTable *table, ClwrapPath *path,
                                           GError **error);

/* Gives a reference to each of the spec's kernels, building them if need be.  They do not keep
 * the context alive.  *blames_kernels is as for clwrap_assemble(), and is also set if the program
 * has a noted fault, which is then the error's message. */
gboolean clwrap_program_table_get_kernels (ClwrapProgramTable *table, const ClwrapProgramSpec *spec,
                                           ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS],
                                           gboolean *blames_kernels, GError **error);

/* Notes why the program with this key, from clwrap_spec_make_key(), is not to be tried again. */
void clwrap_program_table_note_fault (ClwrapProgramTable *table, const GString *key,
                                      const char *fault);
