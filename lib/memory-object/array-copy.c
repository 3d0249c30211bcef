/* Copying the elements of one array into another. */
#include <clwrap/placement.h>

#include "base/description.h"
#include "base/process.h"
#include "command/context-life.h"
#include "memory-object/array.h"
#include "memory-object/fast-path.h"
#include "memory-object/host-access.h"
#include "memory-object/host-copy.h"
#include "memory-object/transfer-log.h"

static void
copy_host_memory (ClwrapOperation *operation)
{
  const ClwrapRequest *from = &operation->requests[0], *to = &operation->requests[1];
  ClwrapBox from_box = clwrap_host_access_locate (from), to_box = clwrap_host_access_locate (to);

  clwrap_host_copy_box (to->copy->block->host, &to_box, from->copy->block->host, &from_box);
}

static gboolean
run_copy_on_host (ClwrapAttempt *attempt)
{
  if (!clwrap_host_access_open (attempt, CLWRAP_HOST_WRITES))
    return FALSE;
  clwrap_host_access_work (attempt, copy_host_memory);
  return TRUE;
}

static cl_int
submit_copy (ClwrapOperation *operation)
{
  const ClwrapRequest *from = &operation->requests[0], *to = &operation->requests[1];
  ClwrapBox from_box = clwrap_device_access_locate (from),
            to_box = clwrap_device_access_locate (to);
  ClwrapMemory source = clwrap_memory_on_device (from->copy);
  ClwrapMemory destination = clwrap_memory_on_device (to->copy);
  ClwrapBatch batch = { .context = operation->context, .queue = operation->context->queue };
  g_autoptr (ClwrapTransferRecord) record = clwrap_transfer_record_batch (
      operation, &batch, CLWRAP_ACTIVITY_COPY, clwrap_box_size (&to_box));
  ClwrapPiece piece;

  clwrap_piece_between (&from_box, &to_box, &piece);
  clwrap_batch_copy (&batch, &source, &destination, &piece);
  if (batch.status != CL_SUCCESS)
    clwrap_transfer_record_drop (record);
  operation->has_begun |= batch.status != CL_SUCCESS && batch.serial != 0;
  return batch.status;
}

/* One command copies between two boxes where they lie, if they have one shape.  Within one buffer,
 * OpenCL also wants the same pitches.  Other views are packed first. */
static ClwrapForm
choose_form (const ClwrapArray *from, const ClwrapArray *to)
{
  ClwrapPiece piece;

  return clwrap_piece_between (&from->box, &to->box, &piece)
                 && (from->storage != to->storage
                     || memcmp (piece.pitch[0], piece.pitch[1], sizeof piece.pitch[0]) == 0)
             ? CLWRAP_AS_BOX
             : CLWRAP_AS_SPAN;
}

gboolean
clwrap_array_copy_from (ClwrapArray *array, ClwrapContext *place, ClwrapArray *source,
                        GError **error)
{
  ClwrapRequest requests[] = { { .array = source, .access = CLWRAP_READ },
                               { .array = array, .access = CLWRAP_OVERWRITE } };
  ClwrapOperation operation = { .context = place,
                                .action = "copying the array",
                                .requests = requests,
                                .n_requests = 2,
                                .run = place != NULL ? clwrap_device_access_run_task
                                                     : run_copy_on_host,
                                .submit = submit_copy };
  const ClwrapField *field;
  ClwrapOverlap overlap;

  g_return_val_if_fail (array != NULL && source != NULL, FALSE);

  if (!clwrap_array_check_access (array, CLWRAP_OVERWRITE, error))
    return FALSE;
  if (array->type != source->type
      || clwrap_array_get_length (array) != clwrap_array_get_length (source))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "cannot copy %zu elements of %s into %zu of %s",
                        clwrap_array_get_length (source), clwrap_type_get_name (source->type),
                        clwrap_array_get_length (array), clwrap_type_get_name (array->type));
  if ((field = clwrap_description_find_difference (clwrap_array_get_description (array),
                                                   clwrap_array_get_description (source)))
      != NULL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "cannot copy %s into %s, since they differ in the field '%s'",
                        clwrap_array_get_description (source)->name,
                        clwrap_array_get_description (array)->name, field->name);
  if ((overlap = clwrap_array_overlap (array, source)) == CLWRAP_OVERLAP_PARTIAL)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "cannot copy between views that overlap");
  if (overlap == CLWRAP_OVERLAP_SAME || clwrap_array_is_empty (array))
    return TRUE;
  requests[0].form = requests[1].form =
      place != NULL ? choose_form (source, array) : CLWRAP_AS_SPAN;
  if (G_UNLIKELY (clwrap_n_observers > 0) && place != NULL)
    clwrap_context_start_timing (place);
  return place != NULL ? clwrap_task_run (&operation, submit_copy, error)
                       : clwrap_operation_run (&operation, error);
}
