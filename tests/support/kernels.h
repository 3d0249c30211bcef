/* Short ways to what tests of arrays and launches need.  Any failure fails the test. */
#pragma once

#include "support/support.h"

G_BEGIN_DECLS

/* A context and a program from tests/kernels/, which the tests of one program share. */
typedef struct
{
  ClwrapContext *context;
  ClwrapProgram *program;
  GHashTable *kernels;
} Rig;

/* Without zero_copy the device is treated as having its own memory.  counted() starts afresh. */
Rig *rig_get (const char *file, gboolean zero_copy);

/* One that no other test sees.  Takes over the reference to context. */
Rig *rig_new (ClwrapContext *context, const char *file);
void rig_free (Rig *rig);

/* Runs the tests, as support_run() does, and frees the shared rigs. */
int rig_run_tests (void);

/* Lends the kernel. */
ClwrapKernel *rig_kernel (Rig *rig, const char *name);

/* Launches a kernel of arrays.cl that takes an array and a number, with a work-item for each
 * element. */
void rig_launch (Rig *rig, const char *name, ClwrapArray *array, int number);

/* Adds the test once with zero-copy allowed and once without. */
void rig_add_both_ways (const char *path, void (*test) (gboolean zero_copy));

ClwrapArray *new_array (ClwrapContext *context, ClwrapType type, gsize length);

/* first, first + 1, ... */
ClwrapArray *new_iota (ClwrapContext *context, gsize length, int first);
ClwrapArray *new_view (ClwrapArray *array, gsize offset, gsize length);
ClwrapArray *new_rectangle (ClwrapArray *array, gsize row, gsize col, gsize rows, gsize cols);

ClwrapArray *new_box (ClwrapArray *array, gsize plane, gsize row, gsize col, gsize planes,
                      gsize rows, gsize cols);

/* All the elements, packed. */
gpointer read_all (ClwrapArray *array);
int read_int (ClwrapArray *array, gsize index);

/* Fails unless the elements are first, first + step, ... */
void check_series (ClwrapArray *array, int first, int step);

/* How much a counter has grown since the last call for it, or since count_from_now(). */
guint64 counted (ClwrapContext *context, ClwrapCounter counter);

/* Makes counted() start from now for every counter. */
void count_from_now (ClwrapContext *context);

#define assert_moved(context, up, down)                                           \
  G_STMT_START                                                                    \
  {                                                                               \
    g_assert_cmpuint (counted (context, CLWRAP_COUNTER_BYTES_TO_DEVICE), ==, up); \
    g_assert_cmpuint (counted (context, CLWRAP_COUNTER_BYTES_TO_HOST), ==, down); \
  }                                                                               \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

G_END_DECLS
