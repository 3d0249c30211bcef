/* Making an array from the caller's buffer. */
#include <clwrap/interop.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/device-access.h"

static gboolean
check_buffer (ClwrapContext *context, cl_mem buffer, gsize needed, cl_mem *parent, GError **error)
{
  cl_mem_object_type type;
  cl_mem_flags flags;
  cl_context owner;
  gsize size;
  cl_int status;

  if ((status = clGetMemObjectInfo (buffer, CL_MEM_TYPE, sizeof type, &type, NULL)) != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_CONTEXT, sizeof owner, &owner, NULL))
             != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL))
             != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_SIZE, sizeof size, &size, NULL)) != CL_SUCCESS
      || (status = clGetMemObjectInfo (buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof *parent, parent,
                                       NULL))
             != CL_SUCCESS)
    return clwrap_fail_cl (error, status, "cannot examine the buffer");
  if (type != CL_MEM_OBJECT_BUFFER)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the memory object is not a buffer");
  if (owner != context->family->handle)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the buffer belongs to another cl_context");
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY))
    return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                        "the buffer has a CL_MEM_HOST_ flag, which forbids an array's transfers");
  return size >= needed
         || clwrap_fail (error, CLWRAP_ERROR_INVALID,
                         "the buffer has %zu bytes, and the array needs %zu", size, needed);
}

/* Puts a late upload on the context's queue, where every later use of the array waits for it. */
static gboolean
send_contents (ClwrapContext *context, cl_mem buffer, GError **error)
{
  ClwrapCommand migrate = { .kind = CLWRAP_COMMAND_MIGRATE, .to.memory = buffer };
  cl_int status;

  return !(context->device->quirks & CLWRAP_QUIRK_SENDS_CONTENTS_LATE)
         || (status = clwrap_queue_submit_one (context->queue, &migrate, NULL)) == CL_SUCCESS
         || clwrap_fail_cl (error, status, "cannot send the buffer to the device");
}

static void
add_adopted_copy (ClwrapArray *array, ClwrapContext *context, ClwrapBlock *block)
{
  CLWRAP_LOCK_SCOPE (&array->storage->lock);
  array->storage->write_back = TRUE;
  clwrap_device_access_commit (
      context, clwrap_queue_note_raw_commands (context->queue),
      clwrap_storage_add_copy (array->storage, context, &array->box, block), &array->box,
      &array->bytes);
}

ClwrapArray *
clwrap_array_adopt (ClwrapContext *context, ClwrapType type, gsize length, cl_mem buffer,
                    GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  ClwrapBlock *block;
  cl_mem parent;
  cl_int status;

  g_return_val_if_fail (buffer != NULL, NULL);

  if ((array = clwrap_array_new_blank (context, type, length, error)) == NULL
      || !check_buffer (context, buffer, array->storage->size, &parent, error))
    return NULL;
  if (length == 0)
    return g_steal_pointer (&array);
  if (!send_contents (context, buffer, error))
    return NULL;
  if ((status = clRetainMemObject (buffer)) != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot retain the buffer");
      return NULL;
    }
  block = clwrap_block_new (CLWRAP_BLOCK_ADOPTED, array->storage->size, NULL, buffer);
  block->is_sub_buffer = parent != NULL;
  add_adopted_copy (array, context, block);
  return g_steal_pointer (&array);
}
