/* Mappings: the host's access to the elements in place, for as long as the caller likes. */
#include <stdlib.h>

#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/host-access.h"
#include "memory-object/host-copy.h"

/* Enough for any element. */
#define ALIGNMENT 128

struct _ClwrapMapping
{
  gatomicrefcount refs;
  ClwrapArray *array;
  ClwrapHold hold;
  guchar *memory;  /* of the host's whole copy, which has a pin; NULL for an empty array */
  gpointer packed; /* the elements, for a field that cannot be given in place; or NULL */
};

/* C cannot step through a field whose pitch is not whole elements, or point to a misaligned one. */
static gboolean
needs_packing (const ClwrapArray *array)
{
  gsize size = CLWRAP_TYPE_SIZE (array->type);

  return array->is_field
         && ((array->shape.rows > 1 && array->row_pitch % size != 0)
             || (CLWRAP_TYPE_KIND (array->type) != CLWRAP_KIND_STRUCT
                 && clwrap_array_host_box (array).offset % size != 0));
}

static void
copy_packed (const ClwrapMapping *mapping, gboolean outward)
{
  ClwrapBox in_place = clwrap_array_host_box (mapping->array);
  ClwrapBox packed = clwrap_box_of_range (0, clwrap_box_size (&in_place));

  if (outward)
    clwrap_host_copy_box (mapping->packed, &packed, mapping->memory, &in_place);
  else
    clwrap_host_copy_box (mapping->memory, &in_place, mapping->packed, &packed);
}

static void
pack (ClwrapOperation *operation)
{
  copy_packed (operation->data, TRUE);
}

static gboolean
run_map (ClwrapAttempt *attempt)
{
  ClwrapMapping *mapping = attempt->operation->data;
  ClwrapStorage *storage = mapping->array->storage;

  if (!clwrap_host_access_open (attempt, CLWRAP_HOST_WRITES))
    return FALSE;
  mapping->memory = storage->host.block->host;
  storage->host.resident.pins++;
  clwrap_holds_add (&storage->holds, &mapping->hold);
  if (mapping->packed != NULL)
    clwrap_host_access_work (attempt, pack);
  return TRUE;
}

static gboolean
begin_mapping (ClwrapMapping *mapping, ClwrapAccess access, GError **error)
{
  ClwrapArray *array = mapping->array;
  gsize size = clwrap_box_size (&array->box);

  if (needs_packing (array) && posix_memalign (&mapping->packed, ALIGNMENT, size) != 0)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY, "cannot allocate %zu bytes on the host",
                        size);
  mapping->hold = (ClwrapHold){ .node.box = array->box,
                                .bytes = &array->bytes,
                                .actor = CLWRAP_BY_HOST,
                                .writes = access != CLWRAP_READ };
  return clwrap_operation_run_on (
      array, access,
      (ClwrapOperation){ .action = "mapping the array", .run = run_map, .data = mapping }, error);
}

ClwrapMapping *
clwrap_array_map (ClwrapArray *array, ClwrapAccess access, GError **error)
{
  g_autoptr (ClwrapMapping) mapping = NULL;

  g_return_val_if_fail (array != NULL, NULL);

  if (!clwrap_array_check_access (array, access, error))
    return NULL;
  mapping = g_new0 (ClwrapMapping, 1);
  g_atomic_ref_count_init (&mapping->refs);
  mapping->array = clwrap_array_ref (array);
  return clwrap_array_is_empty (array) || begin_mapping (mapping, access, error)
             ? g_steal_pointer (&mapping)
             : NULL;
}

gpointer
clwrap_mapping_get_data (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, NULL);

  if (mapping->packed != NULL || mapping->memory == NULL)
    return mapping->packed;
  return mapping->memory + clwrap_array_host_box (mapping->array).offset;
}

gsize
clwrap_mapping_get_pitch (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, 0);

  return mapping->packed != NULL
             ? mapping->array->shape.cols
             : mapping->array->row_pitch / CLWRAP_TYPE_SIZE (mapping->array->type);
}

gsize
clwrap_mapping_get_plane_pitch (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, 0);

  return mapping->array->shape.planes <= 1
             ? mapping->array->shape.rows * clwrap_mapping_get_pitch (mapping)
             : mapping->array->plane_pitch / CLWRAP_TYPE_SIZE (mapping->array->type);
}

ClwrapMapping *
clwrap_mapping_ref (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, NULL);

  g_atomic_ref_count_inc (&mapping->refs);
  return mapping;
}

/* The state has had the mapping's writes since it began, so this is no access of its own. */
static void
end_mapping (ClwrapMapping *mapping)
{
  ClwrapStorage *storage = mapping->array->storage;

  if (mapping->packed != NULL && mapping->hold.writes)
    copy_packed (mapping, FALSE);

  CLWRAP_LOCK_SCOPE (&storage->lock);
  clwrap_holds_remove (&storage->holds, &mapping->hold);
  storage->host.resident.pins--;
}

void
clwrap_mapping_unref (ClwrapMapping *mapping)
{
  g_return_if_fail (mapping != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&mapping->refs))
    return;
  if (mapping->memory != NULL)
    end_mapping (mapping);
  clwrap_array_unref (mapping->array);
  free (mapping->packed);
  g_free (mapping);
}
