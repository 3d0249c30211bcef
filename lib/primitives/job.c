/* What every primitive does: check arrays, define macros, fit work-groups to the device and launch.
 * It takes no lock of its own. */
#include "primitives/job.h"

#include <clwrap/interop.h>

#include "base/process.h"
#include "memory-object/array.h"

/* Waking another core costs about as much as touching this many elements. */
#define CPU_GRAIN 32768

/* No kernel's loops take 65,535 turns over this many tiles. */
#define SHORT_CHUNK 128

/* The most that any kernel takes before its operands. */
#define MAX_ARGS 16

gboolean
clwrap_job_start (ClwrapJob *job, ClwrapContext *context, ClwrapPrimitive primitive,
                  const char *name, GError **error)
{
  if (!clwrap_process_check (error))
    return FALSE;
  job->context = context;
  job->name = name;
  job->table = clwrap_program_table_of (context);
  if (!clwrap_program_table_choose_path (job->table, &job->path, error))
    return FALSE;

  /* The single-pass kernels need whole warps, and a work-group for every tile. */
  if (job->path == CLWRAP_PATH_NVIDIA
      && (clwrap_context_get_max_group_size (context)
              < clwrap_program_table_get_shapes (job->table, job->path)[primitive].group
          || clwrap_context_get_max_group_count (context) != G_MAXSIZE))
    job->path = CLWRAP_PATH_PORTABLE;
  job->shape = clwrap_program_table_get_shapes (job->table, job->path)[primitive];
  job->spec.path = job->path;
  job->spec.defines = g_string_sized_new (1024);
  clwrap_job_define_number (job, "CPU", job->path == CLWRAP_PATH_CPU);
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
  g_free (job->signature);
  if (job->spec.defines != NULL)
    g_string_free (job->spec.defines, TRUE);
}

ClwrapType
clwrap_unsigned_type_of_size (ClwrapType type)
{
  gsize size = CLWRAP_TYPE_SIZE (type);

  return size == 16 ? CLWRAP_VECTOR (CLWRAP_UINT, 4) : CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, size);
}

static gboolean
is_integer (ClwrapType type)
{
  return CLWRAP_TYPE_LANES (type) == 1
         && (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED
             || CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_UNSIGNED);
}

gboolean
clwrap_job_check_number (ClwrapJob *job, const char *what, ClwrapType type, GError **error)
{
  ClwrapDevice *device = clwrap_context_get_device (job->context);

  if (!is_integer (type) && type != CLWRAP_FLOAT && type != CLWRAP_DOUBLE)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "'%s' is of %s, not of an integer type, float or double", what,
                            clwrap_type_get_name (type));
  if (type == CLWRAP_DOUBLE && !clwrap_device_has (device, "fp64"))
    return clwrap_job_fail (job, error, CLWRAP_ERROR_UNSUPPORTED,
                            "'%s' is of double, but %s lacks fp64", what,
                            clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  return TRUE;
}

gboolean
clwrap_job_check_integer (ClwrapJob *job, const char *what, ClwrapArray *array, guint64 must_hold,
                          GError **error)
{
  ClwrapType type = clwrap_type_of (array);
  gsize bits = 8 * CLWRAP_TYPE_SIZE (type) - (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED);

  if (!is_integer (type))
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
clwrap_job_check_movable (ClwrapJob *job, const char *what, ClwrapArray *array, GError **error)
{
  ClwrapType type = clwrap_type_of (array);
  gsize size = CLWRAP_TYPE_SIZE (type);

  return (size <= 16 && (size & (size - 1)) == 0)
         || clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                             "'%s' is of %s, but elements must have 1, 2, 4, 8 or 16 bytes", what,
                             clwrap_type_get_name (type));
}

gboolean
clwrap_job_check_same_type (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, GError **error)
{
  return clwrap_type_of (in) == clwrap_type_of (out)
         || clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID, "'in' is of %s, but 'out' is of %s",
                             clwrap_type_get_name (clwrap_type_of (in)),
                             clwrap_type_get_name (clwrap_type_of (out)));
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

static void
define_with_suffix (ClwrapJob *job, const char *name, const char *suffix, const char *text)
{
  const char *words[] = { "#define ", name, suffix, " ", text, "\n" };

  for (gsize k = 0; k < G_N_ELEMENTS (words); k++)
    g_string_append (job->spec.defines, words[k]);
}

void
clwrap_job_define (ClwrapJob *job, const char *name, const char *text)
{
  define_with_suffix (job, name, "", text);
}

void
clwrap_job_define_number (ClwrapJob *job, const char *name, gsize number)
{
  char text[24];

  g_snprintf (text, sizeof text, "%zu", number);
  clwrap_job_define (job, name, text);
}

void
clwrap_job_define_type (ClwrapJob *job, const char *name, ClwrapType type)
{
  char size[24];

  g_snprintf (size, sizeof size, "%zu", CLWRAP_TYPE_SIZE (type));
  define_with_suffix (job, name, "", clwrap_type_get_name (type));
  define_with_suffix (job, name, "_SIZE", size);
  define_with_suffix (job, name, "_IS_FLOAT", clwrap_type_is_float (type) ? "1" : "0");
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

  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS && job->kernels[k] != NULL; k++)
    most = MIN (most, clwrap_kernel_get_max_group_size (job->kernels[k]));
  return most;
}

gboolean
clwrap_job_build (ClwrapJob *job, const ClwrapKernelSet *kernel_set, gsize local_bytes,
                  GError **error)
{
  gsize most = MIN (clwrap_context_get_max_group_size (job->context),
                    clwrap_job_local_memory (job) / MAX (local_bytes, 1));
  gsize shared = job->spec.defines->len;

  most = MIN (most, clwrap_device_get_number (clwrap_context_get_device (job->context),
                                              CLWRAP_DEVICE_MAX_GROUP_SIZE_X));
  job->spec.kernel_set = kernel_set;
  for (;;)
    {
      gboolean built;

      drop_kernels (job);
      while (job->shape.group > MAX (most, 1))
        job->shape.group /= 2;
      clwrap_job_define_number (job, "GROUP", job->shape.group);
      clwrap_job_define_number (job, "ITEMS", job->shape.items);
      built = clwrap_program_table_get_kernels (job->table, &job->spec, job->kernels, error);
      g_string_truncate (job->spec.defines, shared);
      if (!built)
        {
          g_prefix_error (error, "%s: ", job->name);
          return FALSE;
        }
      most = kernels_limit (job);
      if (job->shape.group <= MAX (most, 1))
        return TRUE;
    }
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
  ClwrapArray *array = clwrap_array_new (job->context, type, length, error);

  if (array == NULL)
    return NULL;
  if (job->temporaries == NULL)
    job->temporaries = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_ptr_array_add (job->temporaries, array);
  return array;
}

ClwrapArray *
clwrap_job_scratch (ClwrapJob *job, ClwrapType type, gsize length, GError **error)
{
  ClwrapArray *array = clwrap_job_temporary (job, type, length, error);
  ClwrapLoan *loan;

  /* A loan makes whatever the buffer holds current, without the promise to write all of it that a
   * kernel's argument would make, and that CLWRAP_DEBUG=check would hold it to. */
  if (array == NULL
      || (loan = clwrap_array_borrow (array, job->context, CLWRAP_OVERWRITE, error)) == NULL)
    return NULL;
  clwrap_loan_return (loan, NULL);
  return array;
}

ClwrapArray *
clwrap_job_input (ClwrapJob *job, ClwrapArray *in, ClwrapArray *out, gboolean in_place,
                  GError **error)
{
  ClwrapType type = clwrap_array_get_element_type (in);
  gsize length = clwrap_array_get_length (in);
  ClwrapArray *copy;

  if (out == NULL || clwrap_array_overlap (in, out) == CLWRAP_OVERLAP_NONE
      || (in_place && clwrap_array_overlap (in, out) == CLWRAP_OVERLAP_SAME
          && length == clwrap_array_get_length (out)))
    return in;
  copy = clwrap_job_temporary (job, type, length, error);
  return copy != NULL && clwrap_array_copy_from (copy, job->context, in, error) ? copy : NULL;
}

ClwrapArg
clwrap_optional (ClwrapArray *array, ClwrapAccess access)
{
  return array != NULL ? clwrap_arg_with_access (clwrap_arg_array (array), access)
                       : clwrap_arg_pointer (NULL);
}

/* A launch's message starts with its kernel, which the caller has never heard of. */
static void
name_job_in_error (const ClwrapJob *job, GError *error)
{
  static const char place[] = "(" CLWRAP_PRIMITIVE_NAME "): ";
  g_autofree char *message = error->message;
  const char *found = strstr (message, place);

  error->message =
      g_strconcat (job->name, ": ", found != NULL ? found + strlen (place) : message, NULL);
}

gboolean
clwrap_job_runv (ClwrapJob *job, guint kernel, gsize groups, const ClwrapArg *args, gsize n_args,
                 GError **error)
{
  ClwrapRange range = clwrap_range_in_groups (
      clwrap_range_with_local (clwrap_range_1d (groups), job->shape.group, 1, 1));
  ClwrapArg all[MAX_ARGS + G_N_ELEMENTS (job->operands)];
  gsize n_operands =
      clwrap_kernel_get_n_params (job->kernels[kernel]) > n_args ? job->n_operands : 0;

  g_assert (n_args <= MAX_ARGS);
  memcpy (all, args, n_args * sizeof *args);
  memcpy (all + n_args, job->operands, n_operands * sizeof *args);
  if (clwrap_kernel_runv (job->kernels[kernel], range, all, n_args + n_operands, error))
    return TRUE;
  if (error != NULL)
    name_job_in_error (job, *error);
  return FALSE;
}
