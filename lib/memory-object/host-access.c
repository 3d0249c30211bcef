/* The host's ways to the elements: mappings, read and write. */
#include "base/process.h"
#include "memory-object/array.h"
#include "memory-object/parallel.h"
#include "memory-object/transfer.h"

struct _ClwrapMapping
{
  gatomicrefcount refs;
  ClwrapArray *array;
  ClwrapHold hold;
  gpointer data;
};

/* Copies bytes of the array, counted as if its rows were packed, to or from packed. */
static void
copy_packed (const ClwrapArray *array, gsize skip, gsize count, guchar *packed, gboolean inward)
{
  gsize width = array->cols * CLWRAP_TYPE_SIZE (array->type);
  guchar *data = clwrap_array_host_data (array);

  for (gsize run; count > 0; skip += run, packed += run, count -= run)
    {
      guchar *row = data + skip / width * array->pitch + skip % width;

      run = array->pitch == width ? count : MIN (count, width - skip % width);
      clwrap_parallel_copy (inward ? row : packed, inward ? packed : row, run);
    }
}

static gboolean
read_or_write (ClwrapArray *array, gsize offset, gsize length, guchar *packed, ClwrapAccess access,
               GError **error)
{
  gsize total = clwrap_array_get_length (array), size = CLWRAP_TYPE_SIZE (array->type);
  gboolean writes = access != CLWRAP_READ;
  g_autoptr (ClwrapLocked) storage = NULL;
  g_auto (ClwrapSpanSet) bytes = { 0 };
  CLWRAP_ENSURE_ERROR (error);

  if (!clwrap_array_check_access (array, access, error))
    return FALSE;
  if (offset > total || length > total - offset)
    return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                        "cannot %s %zu elements from %zu in an array of %zu",
                        writes ? "write" : "read", length, offset, total);
  if (length == 0)
    return TRUE;

  clwrap_region_add_part (&array->region, offset * size, length * size, &bytes);
  storage = clwrap_storage_locked (array->storage);
  if (!clwrap_storage_check_holds (storage, &array->region, writes, CLWRAP_BY_HOST, error)
      || !clwrap_transfer_to_host (storage, &bytes, access, "reading the array", error))
    return FALSE;
  copy_packed (array, offset * size, length * size, packed, writes);
  return TRUE;
}

gboolean
clwrap_array_read (ClwrapArray *array, gsize offset, gsize length, gpointer out, GError **error)
{
  g_return_val_if_fail (array != NULL && (out != NULL || length == 0), FALSE);

  return read_or_write (array, offset, length, out, CLWRAP_READ, error);
}

gboolean
clwrap_array_write (ClwrapArray *array, gsize offset, gsize length, gconstpointer in,
                    GError **error)
{
  g_return_val_if_fail (array != NULL && (in != NULL || length == 0), FALSE);

  return read_or_write (array, offset, length, (guchar *) in, CLWRAP_OVERWRITE, error);
}

static gboolean
begin_mapping (ClwrapMapping *mapping, ClwrapArray *array, ClwrapAccess access, GError **error)
{
  g_auto (ClwrapSpanSet) bytes = clwrap_region_to_set (&array->region);
  g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (array->storage);

  if (!clwrap_storage_check_holds (storage, &array->region, access != CLWRAP_READ, CLWRAP_BY_HOST,
                                   error)
      || !clwrap_transfer_to_host (storage, &bytes, access, "mapping the array", error))
    return FALSE;
  clwrap_storage_add_hold (storage, &mapping->hold, CLWRAP_BY_HOST, &array->region,
                           access != CLWRAP_READ);
  mapping->data = clwrap_array_host_data (array);
  return TRUE;
}

ClwrapMapping *
clwrap_array_map (ClwrapArray *array, ClwrapAccess access, GError **error)
{
  g_autofree ClwrapMapping *mapping = g_new0 (ClwrapMapping, 1);
  CLWRAP_ENSURE_ERROR (error);

  g_return_val_if_fail (array != NULL, NULL);

  if (!clwrap_array_check_access (array, access, error)
      || (!clwrap_array_is_empty (array) && !begin_mapping (mapping, array, access, error)))
    return NULL;
  g_atomic_ref_count_init (&mapping->refs);
  mapping->array = clwrap_array_ref (array);
  return g_steal_pointer (&mapping);
}

gpointer
clwrap_mapping_get_data (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, NULL);

  return mapping->data;
}

gsize
clwrap_mapping_get_pitch (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, 0);

  return mapping->array->pitch / CLWRAP_TYPE_SIZE (mapping->array->type);
}

ClwrapMapping *
clwrap_mapping_ref (ClwrapMapping *mapping)
{
  g_return_val_if_fail (mapping != NULL, NULL);

  g_atomic_ref_count_inc (&mapping->refs);
  return mapping;
}

void
clwrap_mapping_unref (ClwrapMapping *mapping)
{
  g_return_if_fail (mapping != NULL);

  if (clwrap_forked || !g_atomic_ref_count_dec (&mapping->refs))
    return;
  if (mapping->data != NULL)
    {
      g_autoptr (ClwrapLocked) storage = clwrap_storage_locked (mapping->array->storage);

      g_queue_unlink (&storage->holds, &mapping->hold.link);
    }
  clwrap_array_unref (mapping->array);
  g_free (mapping);
}
