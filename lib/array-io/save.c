/* From an array to a .npy file. */
#include <clwrap/array-io.h>

#include "array-io/npy-header.h"
#include "base/error.h"
#include "program-cache/file.h"

static GString *
make_header (ClwrapArray *array)
{
  ClwrapType type = clwrap_array_get_element_type (array);
  gsize shape[CLWRAP_MAX_NPY_AXES] = { [3] = CLWRAP_TYPE_LANES (type) };
  guint dimensions = clwrap_array_get_shape (array, &shape[0], &shape[1], &shape[2]);

  return clwrap_npy_header_make (type, clwrap_array_get_description (array), shape + 3 - dimensions,
                                 dimensions + (shape[3] > 1));
}

/* A vector of 3 takes the room of 4, but not in the file.  Returns the bytes that are left. */
static gsize
remove_padding (char *data, ClwrapType type, gsize length)
{
  gsize size = CLWRAP_TYPE_SIZE (type), kept = CLWRAP_TYPE_LANES (type) == 3 ? size / 4 * 3 : size;

  for (gsize i = 1; kept < size && i < length; i++)
    memmove (data + i * kept, data + i * size, kept);
  return length * kept;
}

gboolean
clwrap_array_save (ClwrapArray *array, const char *path, GError **error)
{
  g_autoptr (GString) header = NULL;
  g_autofree char *contents = NULL;
  ClwrapType type;
  gsize length;

  g_return_val_if_fail (array != NULL && path != NULL, FALSE);

  type = clwrap_array_get_element_type (array);
  length = clwrap_array_get_length (array);
  header = make_header (array);
  if ((contents = g_try_malloc (header->len + length * CLWRAP_TYPE_SIZE (type))) == NULL)
    return clwrap_fail (error, CLWRAP_ERROR_NO_MEMORY,
                        "no room to put a file of %zu bytes together",
                        length * CLWRAP_TYPE_SIZE (type));
  memcpy (contents, header->str, header->len);
  return clwrap_array_read (array, 0, length, contents + header->len, error)
         && clwrap_file_replace (
             path, contents, header->len + remove_padding (contents + header->len, type, length),
             0666, error);
}
