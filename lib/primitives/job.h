/* One call of a primitive: it checks its arrays, describes its program, and builds it. */
#pragma once

#include <clwrap.h>

#include "base/error.h"
#include "memory-object/view.h"
#include "primitives/kept-arrays.h"
#include "primitives/program-table.h"

/* What a kernel gets for the operand with this index in the spec. */
typedef struct
{
  const char *label; /* what messages call it */
  ClwrapArg arg;
  ClwrapExtents shape;
  gboolean has_elements; /* the caller gave an array or host memory */
} ClwrapOperand;

/* Likewise for an output. */
typedef struct
{
  ClwrapArray *array;
  gboolean is_read; /* an operand overlaps it */
} ClwrapTarget;

#define CLWRAP_MAX_REPEATED_ARGS 10

/* A launch as a job has made it; see repeat.h. */
typedef struct
{
  ClwrapKernel *kernel; /* NULL if it had too many arguments */
  ClwrapRange range;
  gsize n_args;
  ClwrapArg args[CLWRAP_MAX_REPEATED_ARGS];
  const char *labels[CLWRAP_MAX_REPEATED_ARGS]; /* what the caller calls each, or NULL */
} ClwrapJobLaunch;

typedef struct
{
  ClwrapContext *context; /* never a team, but its first member */
  ClwrapContext *team;    /* that the caller gave, or NULL */
  ClwrapProgramTable *table;
  const char *name; /* of the public function, for messages */
  ClwrapPrimitive primitive;
  ClwrapPath path;
  ClwrapShape shape; /* may be changed until the build, which may lower group */
  ClwrapProgramSpec spec;
  ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS];
  gboolean may_use_sub_groups; /* only while there is a way back from them */
  gboolean blames_kernels;     /* for the last failure, and not the call; see fallback.h */
  GPtrArray *temporaries;
  GArray *kept; /* of ClwrapKeptArray, or NULL */

  /* From arguments.c.  Launches are counted only if there is a place to describe the first. */
  ClwrapJobLaunch *first_launch;
  guint n_launches;

  /* From expression.c and places.c. */
  ClwrapOperand operands[CLWRAP_MAX_OPERANDS + 2];
  ClwrapTarget targets[CLWRAP_MAX_RESULTS];
  ClwrapExtents extents;   /* of the places */
  gboolean works_in_place; /* an output overlaps an input, as the caller gave them */

  /* From cut-job.c; see kernels/operands.cl. */
  gboolean is_cut; /* or was considered for that, so its caller explains a lack of memory */
  gboolean is_piece;
  gboolean only_builds; /* its launches are left out */
  guint64 origin[4], surroundings[4];

  /* The caller's arrays that the primitive passes by itself. */
  struct
  {
    const ClwrapArray *array;
    const char *label;
  } labelled[3];
  guint n_labelled;
} ClwrapJob;

/* Chooses the path and the shape.  A job belongs to one thread.  One that launches nothing
 * itself needs only its context and name. */
gboolean clwrap_job_start (ClwrapJob *job, ClwrapContext *context, ClwrapPrimitive primitive,
                           const char *name, GError **error);
void clwrap_job_clear (ClwrapJob *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapJob, clwrap_job_clear)

/* Fails with a message that starts with the job's name. */
#define clwrap_job_fail(job, error, code, format, ...) \
  clwrap_fail (error, code, "%s: " format, (job)->name, __VA_ARGS__)

static inline ClwrapType
clwrap_type_of (ClwrapArray *array)
{
  return clwrap_number_type (clwrap_array_get_element_type (array));
}

static inline gsize
clwrap_divide_up (gsize count, gsize each)
{
  g_assert (each > 0);
  return count / each + (count % each != 0);
}

/* Whether a CPU should write the targets past its caches, which would not keep so much; see
 * kernels/stream.cl. */
gboolean clwrap_job_wants_streaming_stores (const ClwrapJob *job);

/* These check an argument of the call.  `what` is the parameter's name in the public header. */
gboolean clwrap_job_check_element (ClwrapJob *job, const char *what, ClwrapElement element,
                                   GError **error);
gboolean clwrap_job_check_integer (ClwrapJob *job, const char *what, ClwrapArray *array,
                                   guint64 must_hold, GError **error);
gboolean clwrap_job_check_same_type (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out,
                                     GError **error);
gboolean clwrap_job_check_length (ClwrapJob *job, const char *what, ClwrapArray *array,
                                  gsize length, GError **error);
gboolean clwrap_job_check_shape (ClwrapJob *job, ClwrapArray *out, gsize rows, gsize cols,
                                 GError **error);

/* These add a macro to the job's program. */
void clwrap_job_define (ClwrapJob *job, const char *name, const char *text);
void clwrap_job_define_number (ClwrapJob *job, const char *name, gsize number);

/* Adds an operator on values of this element; see kernels/op.cl. */
void clwrap_job_add_operator (ClwrapJob *job, ClwrapOp *op, ClwrapElement value);

/* Sets the path, and starts afresh with its shape for the primitive. */
void clwrap_job_take_path (ClwrapJob *job, ClwrapPath path, ClwrapPrimitive primitive);

/* For elements that the NVIDIA path's kernel does not take.  Other paths stay as they are. */
void clwrap_job_leave_nvidia_path (ClwrapJob *job, ClwrapPrimitive primitive);

/* Fits the shape's items, which are for elements of 4 bytes, to the largest that the job reads or
 * writes.  With `grows`, a GPU gets more of smaller ones. */
void clwrap_job_scale_items (ClwrapJob *job, gboolean grows);

/* If a GPU is to reduce the packed elements of one array, has kernels/reduce-range.cl load several
 * at once, fits the shape's items to that, and returns TRUE. */
gboolean clwrap_job_try_wide_loads (ClwrapJob *job);

/* The local memory that a work-group may plan on, leaving some for small things. */
gsize clwrap_job_local_memory (ClwrapJob *job);

/* The context's cap, or 1 where the driver cannot be trusted with more. */
gsize clwrap_job_max_group_size (const ClwrapJob *job);

/* Lowers the shape's work-group until the caps allow it, and its work-items can each have
 * local_bytes. */
void clwrap_job_fit_group (ClwrapJob *job, gsize local_bytes);

/* Does that, and builds for the largest such work-group that the kernels allow.  A second call
 * replaces the kernels. */
gboolean clwrap_job_build (ClwrapJob *job, const ClwrapKernelSet *kernel_set, gsize local_bytes,
                           GError **error);

/* The elements that a work-group takes at a time. */
static inline gsize
clwrap_job_tile (const ClwrapJob *job)
{
  return job->shape.group * job->shape.items;
}

/* How many work-groups are worth launching to touch n elements: at least one. */
gsize clwrap_job_groups_for (ClwrapJob *job, gsize n);

/* Cuts n elements into chunks of whole tiles, one for each work-group, and returns their length. */
gsize clwrap_job_chunk (ClwrapJob *job, gsize n);

/* As clwrap_job_chunk(), for a kernel that counts within its chunk in 32 bits. */
gsize clwrap_job_countable_chunk (ClwrapJob *job, gsize n);

/* These lend an array that lasts as long as the job.  A temporary reads as zeros; scratch holds
 * anything, and costs no fill. */
ClwrapArray *clwrap_job_temporary (ClwrapJob *job, ClwrapType type, gsize length, GError **error);
ClwrapArray *clwrap_job_scratch (ClwrapJob *job, ClwrapType type, gsize length, GError **error);

/* Lends an array of integers that has `length` zeros from element *first on, for the job's kernels
 * to change.  Few calls pay for a fill. */
ClwrapArray *clwrap_job_zeros (ClwrapJob *job, ClwrapType type, gsize length, gsize *first,
                               GError **error);

/* Lends a packed copy of one of the caller's arrays. */
ClwrapArray *clwrap_job_copy (ClwrapJob *job, const char *what, ClwrapArray *array, GError **error);

/* The same, but the copy is made in `place`, which may be CLWRAP_HOST. */
ClwrapArray *clwrap_job_copy_to (ClwrapJob *job, ClwrapContext *place, const char *what,
                                 ClwrapArray *array, GError **error);

/* Labels in, and returns it, or a copy of it if it overlaps out. */
ClwrapArray *clwrap_job_input (ClwrapJob *job, const char *what, ClwrapArray *in, ClwrapArray *out,
                               GError **error);

/* Says what messages call an array that the primitive passes by itself.  array may be NULL. */
void clwrap_job_label (ClwrapJob *job, const ClwrapArray *array, const char *label);

/* NULL for an array that has no label. */
const char *clwrap_job_find_label (const ClwrapJob *job, const ClwrapArray *array);
