/* What every primitive does: check arrays, define macros and fit work-groups to the device.
 * It takes no lock of its own. */
#include "primitives/job.h"

#include <clwrap/interop.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "primitives/op.h"
#include "primitives/text.h"

/* Waking another core costs about as much as touching this many elements. */
#define CPU_GRAIN 32768

/* No kernel's loops take 65,535 turns over this many tiles. */
#define SHORT_CHUNK 128

/* The caches do not keep an output of this size. */
#define STREAMED_BYTES (32 << 20)

/* A CPU's work-item keeps a tile on its stack, and in its first cache. */
#define LARGEST_CPU_TILE 8192

gboolean
clwrap_job_start (ClwrapJob *job, ClwrapContext *context, ClwrapPrimitive primitive,
                  const char *name, GError **error)
{
  if (!clwrap_process_check (error))
    return FALSE;
  job->team = context->n_members > 0 ? context : NULL;
  context = clwrap_context_first_member (context);
  if (!context->device->int64)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                        "%s: %s lacks 64-bit integers, which the primitives need; select has=int64",
                        name, context->device->text[CLWRAP_DEVICE_NAME]);
  job->context = context;
  job->name = name;
  job->primitive = primitive;
  job->table = clwrap_program_table_of (context);
  if (!clwrap_program_table_choose_path (job->table, &job->path, error))
    return FALSE;

  /* The single-pass kernels need whole warps, and a work-group for every tile. */
  if (job->path == CLWRAP_PATH_NVIDIA
      && (clwrap_context_get_max_group_size (context)
              < clwrap_program_table_get_shapes (job->table, job->path)[primitive].group
          || clwrap_context_get_max_group_count (context) != G_MAXSIZE))
    job->path = CLWRAP_PATH_PORTABLE;
  clwrap_job_take_path (job, job->path, primitive);
  job->spec.defines = g_string_sized_new (200);
  job->spec.has_fp64 = context->device->fp64;
  job->spec.declares_padding =
      (context->device->quirks & CLWRAP_QUIRK_MISCOPIES_PADDED_STRUCTS) != 0;
  return TRUE;
}

static void
drop_kernels (ClwrapJob *job)
{
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS; k++)
    g_clear_pointer (&job->kernels[k], clwrap_kernel_unref);
}

void
clwrap_job_clear (ClwrapJob *job)
{
  drop_kernels (job);
  g_clear_pointer (&job->temporaries, g_ptr_array_unref);
  g_clear_pointer (&job->kept, g_array_unref);
  if (job->spec.defines != NULL)
    g_string_free (job->spec.defines, TRUE);
}

void
clwrap_job_take_path (ClwrapJob *job, ClwrapPath path, ClwrapPrimitive primitive)
{
  job->spec.path = job->path = path;
  job->shape = clwrap_program_table_get_shapes (job->table, path)[primitive];
}

void
clwrap_job_leave_nvidia_path (ClwrapJob *job, ClwrapPrimitive primitive)
{
  if (job->path == CLWRAP_PATH_NVIDIA)
    clwrap_job_take_path (job, CLWRAP_PATH_PORTABLE, primitive);
}

void
clwrap_job_scale_items (ClwrapJob *job, gboolean grows)
{
  const ClwrapProgramSpec *spec = &job->spec;
  gsize largest = 1;

  for (guint k = 0; k < spec->n_operands; k++)
    if (spec->operands[k].walk != 0)
      largest = MAX (largest, CLWRAP_TYPE_SIZE (spec->operands[k].element.type));
  for (guint k = 0; k < spec->n_targets; k++)
    largest = MAX (largest, CLWRAP_TYPE_SIZE (spec->targets[k].element.type));
  if (job->path == CLWRAP_PATH_CPU)
    while (job->shape.items > 1 && job->shape.items * largest > LARGEST_CPU_TILE)
      job->shape.items /= 2;
  else if (grows && largest < 3)
    job->shape.items *= 4 / largest;
  else
    for (; largest > 8 && job->shape.items > 1; largest = clwrap_divide_up (largest, 2))
      job->shape.items /= 2;
}

gboolean
clwrap_job_wants_streaming_stores (const ClwrapJob *job)
{
  gsize bytes = 0;

  for (guint k = 0; k < job->spec.n_targets; k++)
    {
      if (job->targets[k].is_read || job->spec.targets[k].passing != CLWRAP_PASS_PACKED
          || job->shape.items * CLWRAP_TYPE_SIZE (job->spec.targets[k].element.type) % 64 != 0)
        return FALSE;
      bytes += clwrap_box_size (&job->targets[k].array->box);
    }
  return bytes >= STREAMED_BYTES;
}

gboolean
clwrap_job_check_element (ClwrapJob *job, const char *what, ClwrapElement element, GError **error)
{
  return job->spec.has_fp64 || !clwrap_element_has (element, clwrap_type_needs_fp64)
         || clwrap_job_fail (
             job, error, CLWRAP_ERROR_UNSUPPORTED, "'%s' is of %s, but %s lacks fp64", what,
             clwrap_element_name (element), job->context->device->text[CLWRAP_DEVICE_NAME]);
}

gboolean
clwrap_job_check_integer (ClwrapJob *job, const char *what, ClwrapArray *array, guint64 must_hold,
                          GError **error)
{
  ClwrapType type = clwrap_type_of (array);
  gsize bits = 8 * CLWRAP_TYPE_SIZE (type) - (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED);

  if (!clwrap_type_is_integer (type) || clwrap_type_is_vector (type))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "'%s' is of %s, not of an integer type", what,
                            clwrap_type_get_name (type));
  if (bits < 64 && must_hold >> bits != 0)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE,
                            "'%s' is of %s, which cannot hold %" G_GUINT64_FORMAT, what,
                            clwrap_type_get_name (type), must_hold);
  return TRUE;
}

gboolean
clwrap_job_check_same_type (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  ClwrapElement from = clwrap_element_of (in), to = clwrap_element_of (out);

  return (from.type == to.type
          && (from.description == to.description || from.description == NULL
              || to.description == NULL))
         || clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID, "'in' is of %s, but 'out' is of %s",
                             clwrap_element_name (from), clwrap_element_name (to));
}

gboolean
clwrap_job_check_length (ClwrapJob *job, const char *what, ClwrapArray *array, gsize length,
                         GError **error)
{
  return clwrap_array_get_length (array) == length
         || clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE, "'%s' has length %zu, but needs %zu",
                             what, clwrap_array_get_length (array), length);
}

gboolean
clwrap_job_check_shape (ClwrapJob *job, ClwrapArray *out, gsize rows, gsize cols, GError **error)
{
  return (clwrap_array_get_rows (out) == rows && clwrap_array_get_cols (out) == cols)
         || clwrap_job_fail (job, error, CLWRAP_ERROR_RANGE,
                             "'out' is %zu by %zu, but needs to be %zu by %zu",
                             clwrap_array_get_rows (out), clwrap_array_get_cols (out), rows, cols);
}

void
clwrap_job_define (ClwrapJob *job, const char *name, const char *text)
{
  GString *defines = job->spec.defines;

  clwrap_text_append (defines, "#define ", strlen ("#define "));
  clwrap_text_append (defines, name, strlen (name));
  clwrap_text_append (defines, " ", 1);
  clwrap_text_append (defines, text, strlen (text));
  clwrap_text_append (defines, "\n", 1);
}

/* printf() would take longer than the launch's own checks. */
void
clwrap_job_define_number (ClwrapJob *job, const char *name, gsize number)
{
  char text[24] = "", *digits = text + sizeof text - 1;

  do
    *--digits = (char) ('0' + number % 10);
  while ((number /= 10) > 0);
  clwrap_job_define (job, name, digits);
}

void
clwrap_job_add_operator (ClwrapJob *job, ClwrapOp *op, ClwrapElement value)
{
  job->spec.operators[job->spec.n_operators++] = (ClwrapOperator){ op, value };
}

gboolean
clwrap_job_try_wide_loads (ClwrapJob *job)
{
  const ClwrapProgramSpec *spec = &job->spec;
  const ClwrapBinding *in = spec->operands;
  const ClwrapOp *op = spec->operators[0].op;

  if (job->path == CLWRAP_PATH_CPU || spec->n_operands != 1 || spec->formulas[0].role != NULL
      || !op->commutes || clwrap_op_is_arg (op) || in->passing != CLWRAP_PASS_PACKED
      || clwrap_spec_has (spec, clwrap_type_is_not_plain_scalar))
    return FALSE;
  job->shape.items =
      clwrap_divide_up (job->shape.items, 4) * 16 / CLWRAP_TYPE_SIZE (in->element.type);
  clwrap_job_define (job, "WIDE_LOADS", "1");
  return TRUE;
}

gsize
clwrap_job_local_memory (ClwrapJob *job)
{
  guint64 bytes = clwrap_device_get_number (clwrap_context_get_device (job->context),
                                            CLWRAP_DEVICE_LOCAL_MEMORY);

  if (job->context->device->quirks & CLWRAP_QUIRK_DOUBLES_LOCAL_MEMORY)
    bytes /= 2;
  return (gsize) CLAMP (bytes, 1024, 1 << 20) - 512;
}

static gsize
kernels_limit (ClwrapJob *job)
{
  gsize most = G_MAXSIZE;

  /* NVIDIA's driver never reports more than 256, but compiles for the size that a kernel requires.
   */
  if (job->path == CLWRAP_PATH_NVIDIA)
    return most;
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS && job->kernels[k] != NULL; k++)
    most = MIN (most, clwrap_kernel_get_max_group_size (job->kernels[k]));
  return most;
}

static void
shrink_group (ClwrapJob *job, gsize most)
{
  while (job->shape.group > MAX (most, 1))
    job->shape.group /= 2;
}

gsize
clwrap_job_max_group_size (const ClwrapJob *job)
{
  const ClwrapDevice *device = job->context->device;

  if (job->path == CLWRAP_PATH_PORTABLE && device->type == CLWRAP_DEVICE_TYPE_CPU
      && (device->quirks & CLWRAP_QUIRK_MISCOMPILES_WORK_GROUPS))
    return 1;
  return clwrap_context_get_max_group_size (job->context);
}

void
clwrap_job_fit_group (ClwrapJob *job, gsize local_bytes)
{
  shrink_group (job, clwrap_job_max_group_size (job));
  shrink_group (job, clwrap_job_local_memory (job) / MAX (local_bytes, 1));
  shrink_group (job, (gsize) job->context->device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE_X]);
}

/* Sub-groups have functions for sums of scalars.  Floats are left out, since a driver may add a
 * long sub-group one by one, which rounds too much.  PoCL 6 cannot link them for a work-group of
 * two. */
static gboolean
suits_sub_groups (const ClwrapJob *job)
{
  const ClwrapOperator *combiner = job->spec.operators;

  return job->may_use_sub_groups && job->path == CLWRAP_PATH_PORTABLE && job->shape.group > 2
         && job->spec.n_operators == 1 && combiner->op->builtin == CLWRAP_BUILTIN_SUM
         && clwrap_type_is_integer (combiner->value.type)
         && !clwrap_type_is_vector (combiner->value.type);
}

static gboolean
is_byte_or_three_lanes (ClwrapType type)
{
  return CLWRAP_TYPE_SIZE (type) == 1 || CLWRAP_TYPE_LANES (type) == 3;
}

/* A device that needs padding as members still copies a struct with either of those wrongly. */
static gboolean
check_accumulator (ClwrapJob *job, GError **error)
{
  const ClwrapProgramSpec *spec = &job->spec;

  for (guint k = 0; spec->declares_padding && k < spec->n_operators; k++)
    if ((spec->n_operators > 1 || spec->operators[k].value.description != NULL)
        && clwrap_element_has (spec->operators[k].value, is_byte_or_three_lanes))
      return clwrap_job_fail (job, error, CLWRAP_ERROR_UNSUPPORTED,
                              "%s combines a byte or a vector of three wrongly in a struct or "
                              "beside other results; use a wider type",
                              job->context->device->text[CLWRAP_DEVICE_NAME]);
  return TRUE;
}

gboolean
clwrap_job_build (ClwrapJob *job, const ClwrapKernelSet *kernel_set, gsize local_bytes,
                  GError **error)
{
  if (!check_accumulator (job, error))
    return FALSE;
  clwrap_job_fit_group (job, local_bytes);
  job->spec.kernel_set = kernel_set;
  do
    {
      drop_kernels (job);
      job->spec.group = job->shape.group;
      job->spec.items = job->shape.items;
      job->spec.uses_sub_groups = suits_sub_groups (job);
      if (!clwrap_program_table_get_kernels (job->table, &job->spec, job->kernels,
                                             &job->blames_kernels, error))
        {
          g_prefix_error (error, "%s: ", job->name);
          return FALSE;
        }
      shrink_group (job, kernels_limit (job));
    }
  while (job->shape.group < job->spec.group);
  return TRUE;
}

gsize
clwrap_job_groups_for (ClwrapJob *job, gsize n)
{
  gsize units = (gsize) clwrap_device_get_number (clwrap_context_get_device (job->context),
                                                  CLWRAP_DEVICE_COMPUTE_UNITS);
  gsize most = units * job->shape.groups_per_unit;
  gsize wanted =
      job->path == CLWRAP_PATH_CPU ? n / CPU_GRAIN : clwrap_divide_up (n, clwrap_job_tile (job));

  if (job->context->device->quirks & CLWRAP_QUIRK_CUTS_LOOPS_SHORT)
    most = MAX (most, wanted / SHORT_CHUNK);
  most = MIN (most, clwrap_context_get_max_group_count (job->context));
  return MAX (MIN (wanted, most), 1);
}

gsize
clwrap_job_chunk (ClwrapJob *job, gsize n)
{
  gsize tiles = MAX (clwrap_divide_up (n, clwrap_job_tile (job)), 1);

  return clwrap_divide_up (tiles, clwrap_job_groups_for (job, n)) * clwrap_job_tile (job);
}

gsize
clwrap_job_countable_chunk (ClwrapJob *job, gsize n)
{
  gsize chunk = clwrap_job_chunk (job, n);

  return MIN (chunk, G_MAXUINT32 / clwrap_job_tile (job) * clwrap_job_tile (job));
}

ClwrapArray *
clwrap_job_temporary (ClwrapJob *job, ClwrapType type, gsize length, GError **error)
{
  ClwrapArray *array = clwrap_array_new_temporary (job->context, type, length, error);

  if (array == NULL)
    return NULL;
  if (job->temporaries == NULL)
    job->temporaries = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_ptr_array_add (job->temporaries, array);
  return array;
}

/* Lends the array, and gives it back when the job ends. */
static ClwrapArray *
hold (ClwrapJob *job, const ClwrapKeptArray *kept)
{
  if (job->kept == NULL)
    {
      job->kept = g_array_sized_new (FALSE, FALSE, sizeof *kept, 4);
      g_array_set_clear_func (job->kept, (GDestroyNotify) clwrap_kept_array_give_back);
    }
  g_array_append_vals (job->kept, kept, 1);
  return kept->array;
}

ClwrapArray *
clwrap_job_scratch (ClwrapJob *job, ClwrapType type, gsize length, GError **error)
{
  ClwrapKeptArray kept;
  ClwrapLoan *loan;
  gboolean is_new;

  if (!clwrap_kept_array_take (job->context, type, length, &kept, &is_new, error))
    return NULL;
  hold (job, &kept);
  if (!is_new)
    return kept.array;

  /* A loan makes whatever the buffer holds current, without the promise to write all of it that a
   * kernel's argument would make, and that CLWRAP_DEBUG=check would hold it to. */
  if ((loan = clwrap_array_borrow (kept.array, job->context, CLWRAP_OVERWRITE, error)) == NULL)
    {
      g_prefix_error (error, "%s: a temporary array: ", job->name);
      return NULL;
    }
  clwrap_loan_return (loan, NULL);
  return kept.array;
}

ClwrapArray *
clwrap_job_zeros (ClwrapJob *job, ClwrapType type, gsize length, gsize *first, GError **error)
{
  ClwrapKeptArray kept;

  return clwrap_kept_array_take_zeros (job->context, type, length, &kept, first, error)
             ? hold (job, &kept)
             : NULL;
}

ClwrapArray *
clwrap_job_copy_to (ClwrapJob *job, ClwrapContext *place, const char *what, ClwrapArray *array,
                    GError **error)
{
  ClwrapArray *copy =
      clwrap_job_temporary (job, array->type, clwrap_array_get_length (array), error);

  if (copy != NULL && clwrap_array_copy_from (copy, place, array, error))
    return copy;
  g_prefix_error (error, "%s: argument '%s': ", job->name, what);
  return NULL;
}

ClwrapArray *
clwrap_job_copy (ClwrapJob *job, const char *what, ClwrapArray *array, GError **error)
{
  return clwrap_job_copy_to (job, job->context, what, array, error);
}

ClwrapArray *
clwrap_job_input (ClwrapJob *job, const char *what, ClwrapArray *in, ClwrapArray *out,
                  GError **error)
{
  if (clwrap_array_overlap (in, out) != CLWRAP_OVERLAP_NONE)
    return clwrap_job_copy (job, what, in, error);
  clwrap_job_label (job, in, what);
  return in;
}

void
clwrap_job_label (ClwrapJob *job, const ClwrapArray *array, const char *label)
{
  g_assert (job->n_labelled < G_N_ELEMENTS (job->labelled));
  job->labelled[job->n_labelled].array = array;
  job->labelled[job->n_labelled++].label = label;
}

const char *
clwrap_job_find_label (const ClwrapJob *job, const ClwrapArray *array)
{
  for (guint k = 0; k < job->n_labelled; k++)
    if (job->labelled[k].array == array)
      return job->labelled[k].label;
  return NULL;
}
