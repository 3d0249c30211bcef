/* Copying elements out of and into an array. */
#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/host-access.h"
#include "memory-object/host-copy.h"
#include "memory-object/patch.h"

typedef struct
{
  guchar *packed;    /* the caller's memory */
  gsize skip, count; /* in bytes of the array */
  ClwrapBox parts[CLWRAP_MAX_RANGE_BOXES];
  guint n_parts;
} Range;

static void
copy_range (ClwrapOperation *operation)
{
  const ClwrapRequest *request = operation->requests;
  const Range *range = operation->data;
  ClwrapBox whole = clwrap_host_access_locate (request), parts[CLWRAP_MAX_RANGE_BOXES];
  ClwrapBox packed = clwrap_box_of_range (0, 0);
  guchar *memory = request->copy->block->host;

  for (guint i = 0, n_parts = clwrap_box_split_range (&whole, range->skip, range->count, parts);
       i < n_parts; i++)
    {
      packed = clwrap_box_of_range (packed.offset + packed.width, clwrap_box_size (&parts[i]));
      if (clwrap_request_writes (request))
        clwrap_host_copy_box (memory, &parts[i], range->packed, &packed);
      else
        clwrap_host_copy_box (range->packed, &packed, memory, &parts[i]);
    }
}

static gboolean
run_read_or_write (ClwrapAttempt *attempt)
{
  const ClwrapRequest *request = attempt->operation->requests;
  const Range *range = attempt->operation->data;

  if (clwrap_request_writes (request) && range->n_parts == 1 && request->copy == NULL
      && clwrap_patch_try_write (attempt, request, &range->parts[0], range->packed))
    return TRUE;
  if (!clwrap_host_access_open (attempt, CLWRAP_HOST_WRITES))
    return FALSE;
  clwrap_host_access_work (attempt, copy_range);
  return TRUE;
}

static gboolean
read_or_write (ClwrapArray *array, gsize offset, gsize length, guchar *packed, ClwrapAccess access,
               ClwrapOperationFlags flags, GError **error)
{
  gsize total = clwrap_array_get_length (array), size = CLWRAP_TYPE_SIZE (array->type);
  const char *verb = access == CLWRAP_READ ? "read" : "write";
  g_auto (ClwrapByteSet) bytes = { 0 };
  Range range = { .packed = packed, .skip = offset * size, .count = length * size };
  ClwrapRequest request = {
    .array = array, .access = access, .form = CLWRAP_AS_SPAN, .part = length < total ? &bytes : NULL
  };
  ClwrapOperation operation = {
    .action = access == CLWRAP_READ ? "reading the array" : "writing the array",
    .requests = &request,
    .n_requests = 1,
    .flags = flags,
    .run = run_read_or_write,
    .data = &range,
  };

  if (!clwrap_array_check_access (array, access, error))
    return FALSE;
  if (offset > total || length > total - offset)
    return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                        "cannot %s %zu elements from %zu in an array of %zu", verb, length, offset,
                        total);
  if (length == 0)
    return TRUE;
  range.n_parts = clwrap_box_split_range (&array->box, range.skip, range.count, range.parts);
  for (guint i = 0; request.part != NULL && i < range.n_parts; i++)
    {
      g_auto (ClwrapByteSet) part = clwrap_set_of_box (&range.parts[i]);

      clwrap_set_add (&bytes, &part);
    }
  return clwrap_operation_run (&operation, error);
}

gboolean
clwrap_array_read (ClwrapArray *array, gsize offset, gsize length, gpointer out, GError **error)
{
  g_return_val_if_fail (array != NULL && (out != NULL || length == 0), FALSE);

  return read_or_write (array, offset, length, out, CLWRAP_READ, 0, error);
}

gboolean
clwrap_array_write (ClwrapArray *array, gsize offset, gsize length, gconstpointer in,
                    GError **error)
{
  g_return_val_if_fail (array != NULL && (in != NULL || length == 0), FALSE);

  return read_or_write (array, offset, length, (guchar *) in, CLWRAP_OVERWRITE, 0, error);
}

gboolean
clwrap_array_restore (ClwrapArray *array, gconstpointer in, GError **error)
{
  return read_or_write (array, 0, clwrap_array_get_length (array), (guchar *) in, CLWRAP_OVERWRITE,
                        CLWRAP_OPERATION_ESSENTIAL | CLWRAP_OPERATION_SALVAGES, error);
}
