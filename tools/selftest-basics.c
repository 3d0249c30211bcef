/* The checks of launches, transfers, views and the cache. */
#include <ftw.h>
#include <glib/gstdio.h>

#include "selftest.h"

/* The width of the matrices and the image.  Their rows are then not aligned. */
#define COLS 53

static const char source[] = {
#include "tools/selftest.cl.inc"
  0
};

typedef struct
{
  gint8 sign;
  short offset;
  int factor;
} Line;

static ClwrapKernel *
get_kernel (ClwrapContext *context, const char *name, GError **error)
{
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;

  clwrap_build_options_define_int (options, "IMAGES", g_str_equal (name, "read_pixels"));
  program = clwrap_program_new_from_source (context, "selftest.cl", source, options, error);
  return program != NULL ? clwrap_kernel_new (program, name, error) : NULL;
}

static gboolean
add (ClwrapKernel *kernel, ClwrapArray *array, int amount, GError **error)
{
  return clwrap_kernel_run (kernel, clwrap_range_1d (clwrap_array_get_length (array)), error, array,
                            amount);
}

/* Expects each element of the input to have grown by this much. */
static gboolean
expect_added (Selftest *test, int amount, GError **error)
{
  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = test->values[i] + amount;
  return selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_launches (Selftest *test, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "add", error);

  if (kernel == NULL)
    return FALSE;
  if (clwrap_kernel_get_param_type (kernel, 0) != CLWRAP_INT)
    selftest_mismatch (test, "the type behind a typedef was not found");
  for (int amount = 1; amount <= 4; amount++)
    if (!add (kernel, test->input, amount, error))
      return FALSE;
  return expect_added (test, 10, error);
}

static gboolean
check_arguments (Selftest *test, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "apply_line", error);
  const Line line = { .sign = -1, .factor = 3, .offset = 7 };
  ClwrapArray *out;

  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = -(3 * test->values[i] + 7);
  return kernel != NULL && (out = selftest_new_array (test, test->n, error))
         && clwrap_kernel_run (kernel, clwrap_range_1d (test->n), error,
                               clwrap_host_in (test->values, test->n), clwrap_value (line), out)
         && selftest_expect (test, out, test->expected, error);
}

static gboolean
check_work_groups (Selftest *test, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "reverse_groups", error);
  gsize group, covered;

  if (kernel == NULL)
    return FALSE;
  group = CLAMP (clwrap_kernel_get_max_group_size (kernel), 1, 64);
  covered = test->n / group * group;
  for (gsize i = 0; i < test->n; i++)
    test->expected[i] = test->values[i < covered ? i - i % group + (group - 1 - i % group) : i];
  return clwrap_kernel_run (kernel,
                            clwrap_range_with_local (clwrap_range_1d (covered), group, 1, 1), error,
                            test->input, clwrap_local (CLWRAP_INT, group))
         && selftest_expect (test, test->input, test->expected, error);
}

/* The host and the device change the array in turn, and it ends up in a copy. */
static gboolean
take_turns (Selftest *test, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "add", error);
  g_autoptr (ClwrapFence) fence = NULL;
  const int filler = 9;
  ClwrapArray *copy;

  for (guint turn = 0; turn < 4; turn++)
    {
      g_autoptr (ClwrapMapping) mapping = NULL;

      if (kernel == NULL || !add (kernel, test->input, 1, error)
          || (mapping = clwrap_array_map (test->input, CLWRAP_READ_WRITE, error)) == NULL)
        return FALSE;
      for (gsize i = 0; i < test->n; i++)
        ((int *) clwrap_mapping_get_data (mapping))[i] += 10;
    }
  return (copy = selftest_new_array (test, test->n, error))
         && clwrap_array_copy_from (copy, test->context, test->input, error)
         && clwrap_array_fill (test->input, test->context, &filler, error)
         && clwrap_array_copy_from (test->input, test->context, copy, error)
         && (fence = clwrap_array_start_fetch (test->input, CLWRAP_HOST, error))
         && clwrap_fence_wait (fence, error) && expect_added (test, 44, error);
}

static gboolean
check_transfers (Selftest *test, GError **error)
{
  clwrap_context_set_zero_copy (test->context, FALSE);
  return take_turns (test, error);
}

static gboolean
check_zero_copy (Selftest *test, GError **error)
{
  clwrap_context_set_zero_copy (test->context, TRUE);
  if (!take_turns (test, error))
    return FALSE;
  if (clwrap_context_get_counter (test->context, CLWRAP_COUNTER_BYTES_TO_DEVICE) > 0)
    selftest_mismatch (test, "the array was copied to the device");
  return TRUE;
}

/* Ranges that overlap, with starts that are aligned and not, then a rectangle and a column. */
static gboolean
check_views (Selftest *test, GError **error)
{
  const gsize rows = test->n / COLS;
  const gsize ranges[][2] = { { 1024, 1024 }, { 0, 1536 }, { 3, test->n - 5 } };
  const gsize boxes[][4] = { { 2, 5, rows - 3, 17 }, { 0, 11, rows, 1 } };
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "add", error);
  ClwrapArray *view, *matrix;

  memcpy (test->expected, test->values, test->n * sizeof (int));
  for (gsize k = 0; k < G_N_ELEMENTS (ranges); k++)
    {
      if (kernel == NULL
          || !(view = selftest_keep (
                   test, clwrap_array_view (test->input, ranges[k][0], ranges[k][1], error)))
          || !add (kernel, view, 1000, error))
        return FALSE;
      for (gsize i = 0; i < ranges[k][1]; i++)
        test->expected[ranges[k][0] + i] += 1000;
    }
  if (!(view = selftest_keep (test, clwrap_array_view (test->input, 0, rows * COLS, error)))
      || !(matrix = selftest_keep (test, clwrap_array_reshape (view, rows, COLS, error))))
    return FALSE;
  for (gsize k = 0; k < G_N_ELEMENTS (boxes); k++)
    {
      const gsize *box = boxes[k];

      if (!(view = selftest_keep (
                test, clwrap_array_view_2d (matrix, box[0], box[1], box[2], box[3], error)))
          || !add (kernel, view, 10000, error))
        return FALSE;
      for (gsize i = 0; i < box[2] * box[3]; i++)
        test->expected[(box[0] + i / box[3]) * COLS + box[1] + i % box[3]] += 10000;
    }
  return selftest_expect (test, test->input, test->expected, error);
}

static gboolean
check_two_queues (Selftest *test, GError **error)
{
  g_autoptr (ClwrapContext) sibling = NULL;
  g_autoptr (ClwrapKernel) first = NULL;
  g_autoptr (ClwrapKernel) second = NULL;

  return (sibling = clwrap_context_new_sibling (test->context, error))
         && (first = get_kernel (test->context, "add", error))
         && (second = get_kernel (sibling, "add", error)) && add (first, test->input, 1, error)
         && add (second, test->input, 2, error) && add (first, test->input, 4, error)
         && expect_added (test, 7, error);
}

/* The budget holds one array, and two are in use. */
static gboolean
check_eviction (Selftest *test, GError **error)
{
  g_autoptr (ClwrapKernel) kernel = get_kernel (test->context, "add", error);
  ClwrapArray *other;

  clwrap_context_set_zero_copy (test->context, FALSE);
  clwrap_context_set_memory_budget (test->context, test->n * sizeof (int));
  return kernel != NULL && (other = selftest_new_array (test, test->n, error))
         && add (kernel, test->input, 1, error) && add (kernel, other, 1, error)
         && add (kernel, test->input, 2, error) && expect_added (test, 3, error);
}

static gboolean
check_images (Selftest *test, GError **error)
{
  const gsize rows = MIN (test->n / COLS, 2048);
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (ClwrapImage) image = NULL;
  g_autoptr (ClwrapSampler) sampler = NULL;
  ClwrapArray *out;

  return (kernel = get_kernel (test->context, "read_pixels", error))
         && (image = clwrap_image_new_2d (test->context, CLWRAP_VECTOR (CLWRAP_UCHAR, 4), COLS,
                                          rows, CLWRAP_IMAGE_DEFAULT, error))
         && (sampler =
                 clwrap_sampler_new (CLWRAP_ADDRESS_CLAMP_TO_EDGE, CLWRAP_SAMPLER_DEFAULT, error))
         && (out = selftest_new_array (test, rows * COLS, error))
         && clwrap_array_write (clwrap_image_get_pixels (image), 0, rows * COLS, test->values,
                                error)
         && clwrap_kernel_run (kernel, clwrap_range_for_image (image), error, image, sampler, out)
         && selftest_expect (test, out, test->values, error);
}

/* In a new context, which has no programs of its own yet. */
static gboolean
add_through_cache (Selftest *test, const char *dir, gboolean is_stored, GError **error)
{
  g_autoptr (ClwrapContext) context =
      clwrap_context_new_for_device (clwrap_context_get_device (test->context), error);
  g_autoptr (ClwrapKernel) kernel = NULL;

  if (context == NULL)
    return FALSE;
  clwrap_context_set_cache_mode (context, CLWRAP_CACHE_ON);
  clwrap_context_set_cache_max_size (context, G_MAXINT);
  clwrap_context_set_cache_dir (context, dir);
  if ((kernel = get_kernel (context, "add", error)) == NULL || !add (kernel, test->input, 1, error))
    return FALSE;
  if (is_stored && !clwrap_program_is_from_cache (clwrap_kernel_get_program (kernel)))
    selftest_mismatch (test, "a stored program was compiled again");
  return is_stored || clwrap_program_store (clwrap_kernel_get_program (kernel), error);
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int type,
              G_GNUC_UNUSED struct FTW *walk)
{
  return g_remove (path);
}

static gboolean
check_cache (Selftest *test, GError **error)
{
  g_autofree char *dir = g_dir_make_tmp ("clwrap-selftest-XXXXXX", error);
  gboolean ran;

  if (dir == NULL)
    return FALSE;
  ran = add_through_cache (test, dir, FALSE, error) && add_through_cache (test, dir, TRUE, error)
        && expect_added (test, 2, error);
  nftw (dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  return ran;
}

const SelftestCheck selftest_basic_checks[] = {
  { "launches", check_launches, NULL },
  { "arguments", check_arguments, NULL },
  { "work-groups", check_work_groups, NULL },
  { "transfers", check_transfers, NULL },
  { "zero-copy", check_zero_copy, "shared-memory" },
  { "views", check_views, NULL },
  { "two queues", check_two_queues, NULL },
  { "eviction", check_eviction, NULL },
  { "images", check_images, "images" },
  { "cache", check_cache, NULL },
  { NULL, NULL, NULL },
};
