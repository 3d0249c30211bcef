/* One call of a primitive: it checks its arrays, describes its program, builds, and launches. */
#pragma once

#include <clwrap.h>

#include "base/error.h"
#include "base/type.h"
#include "primitives/program-table.h"

#define CLWRAP_MAX_OPERANDS 24

typedef struct
{
  ClwrapContext *context;
  ClwrapProgramTable *table;
  const char *name; /* of the public function, for messages */
  ClwrapPath path;
  ClwrapShape shape; /* may be changed until the build, which may lower group */
  ClwrapProgramSpec spec;
  ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS];
  GPtrArray *temporaries;

  /* From expression.c.  A kernel that has room for the operands gets them as its last arguments. */
  char *signature;
  ClwrapArg operands[CLWRAP_MAX_OPERANDS + 2];
  gsize n_operands;
} ClwrapJob;

/* Chooses the path and the shape.  job must be all zeros.  A job belongs to one thread. */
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

static inline gboolean
clwrap_type_is_float (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT;
}

/* The unsigned type, or for 16 bytes the vector, that can move elements of this type. */
ClwrapType clwrap_unsigned_type_of_size (ClwrapType type);

static inline gsize
clwrap_divide_up (gsize count, gsize each)
{
  g_assert (each > 0);
  return count / each + (count % each != 0);
}

/* Whether a CPU should write out past its caches, which would not keep so much; see
 * kernels/stream.cl. */
static inline gboolean
clwrap_wants_streaming_stores (ClwrapArray *out, gboolean is_read)
{
  return !is_read
         && clwrap_array_get_length (out) * CLWRAP_TYPE_SIZE (clwrap_type_of (out)) >= 32 << 20;
}

/* These check an argument of the call.  `what` is the parameter's name in the public header. */
gboolean clwrap_job_check_number (ClwrapJob *job, const char *what, ClwrapType type,
                                  GError **error);
gboolean clwrap_job_check_integer (ClwrapJob *job, const char *what, ClwrapArray *array,
                                   guint64 must_hold, GError **error);
gboolean clwrap_job_check_movable (ClwrapJob *job, const char *what, ClwrapArray *array,
                                   GError **error);
gboolean clwrap_job_check_same_type (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out,
                                     GError **error);
gboolean clwrap_job_check_length (ClwrapJob *job, const char *what, ClwrapArray *array,
                                  gsize length, GError **error);
gboolean clwrap_job_check_shape (ClwrapJob *job, ClwrapArray *out, gsize rows, gsize cols,
                                 GError **error);

/* These add a macro to the job's program. */
void clwrap_job_define (ClwrapJob *job, const char *name, const char *text);
void clwrap_job_define_number (ClwrapJob *job, const char *name, gsize number);

/* Also defines NAME_SIZE and NAME_IS_FLOAT. */
void clwrap_job_define_type (ClwrapJob *job, const char *name, ClwrapType type);

/* The local memory that a work-group may plan on, leaving some for small things. */
gsize clwrap_job_local_memory (ClwrapJob *job);

/* Builds for the largest work-group, up to the shape's, that the caps and the kernels allow, and
 * whose work-items can each have local_bytes.  A second call replaces the kernels. */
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

/* Returns in, or a copy of it if it overlaps out.  With in_place, the two may be the same elements.
 */
ClwrapArray *clwrap_job_input (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, gboolean in_place,
                               GError **error);

/* An array with this access, or the null buffer for NULL. */
ClwrapArg clwrap_optional (ClwrapArray *array, ClwrapAccess access);

/* Launches the kernel with this index in the job's kernel set. */
gboolean clwrap_job_runv (ClwrapJob *job, guint kernel, gsize groups, const ClwrapArg *args,
                          gsize n_args, GError **error);

#define clwrap_job_run(job, kernel, groups, ...) \
  CLWRAP_CALL_ (clwrap_job_runv, ((job), (kernel), (groups)), __VA_ARGS__)
