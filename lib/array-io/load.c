/* From a .npy file to an array.  Data are read straight into the array's memory or, if they must be
 * reordered or converted, through one small buffer. */
#include "array-io/load.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "array-io/npy-header.h"
#include "array-io/scalar.h"
#include "base/description.h"
#include "base/error.h"
#include "base/process.h"
#include "base/type.h"

#define BUFFER_SIZE ((gsize) 1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)

typedef struct
{
  FILE *file;
  ClwrapNpyHeader header;
  ClwrapLoadFlags flags;
  ClwrapType type; /* of the array */
  gsize group;     /* how many of the file's elements make one of the array's */
  gboolean has_rounded;
} Loader;

static gboolean
fail_with_errno (GError **error)
{
  return clwrap_fail (error, CLWRAP_ERROR_FILE, "%s", g_strerror (errno));
}

static gboolean
read_exactly (FILE *file, gpointer data, gsize size, GError **error)
{
  if (fread (data, 1, size, file) == size)
    return TRUE;
  return ferror (file) ? fail_with_errno (error)
                       : clwrap_fail (error, CLWRAP_ERROR_FILE, "it is cut short");
}

/* Checks the file's size too, so that nothing is allocated for data that it does not have. */
static gboolean
read_header (Loader *loader, guint64 file_size, GError **error)
{
  guchar prefix[CLWRAP_NPY_PREFIX_SIZE];
  g_autofree guchar *bytes = NULL;
  gsize size = fread (prefix, 1, sizeof prefix, loader->file);

  if (!clwrap_npy_header_measure (prefix, size, &size, error))
    return FALSE;
  if (size > file_size)
    return clwrap_fail (error, CLWRAP_ERROR_FILE, "it is cut short in its header");
  if (fseek (loader->file, 0, SEEK_SET) != 0)
    return fail_with_errno (error);
  return read_exactly (loader->file, bytes = g_malloc (size), size, error)
         && clwrap_npy_header_parse (bytes, size, &loader->header, error)
         && (loader->header.data_size <= file_size - size
             || clwrap_fail (error, CLWRAP_ERROR_FILE,
                             "it is cut short: it declares %" G_GUINT64_FORMAT
                             " bytes of data, and has %" G_GUINT64_FORMAT,
                             loader->header.data_size, file_size - size));
}

static gboolean
choose_type (Loader *loader, ClwrapType wanted, GError **error)
{
  const ClwrapDtype *dtype = &loader->header.dtype;
  ClwrapType own = dtype->type;
  gboolean is_complex = CLWRAP_TYPE_KIND (own) == CLWRAP_KIND_COMPLEX;

  if (wanted != 0 && !clwrap_type_check (wanted, error))
    return FALSE;
  if ((loader->flags & CLWRAP_LOAD_KEEPS_C_TYPES) && is_complex
      && clwrap_lanes_of (wanted).count == 2 && CLWRAP_TYPE_KIND (wanted) == CLWRAP_KIND_FLOAT
      && clwrap_type_scalar (wanted) != CLWRAP_HALF)
    wanted = CLWRAP_TYPE (CLWRAP_KIND_COMPLEX, 1, CLWRAP_TYPE_SIZE (wanted));
  if (wanted == 0
      || ((loader->flags & CLWRAP_LOAD_KEEPS_C_TYPES) && clwrap_type_stands_for (own, wanted)))
    wanted = own;
  loader->type = wanted;
  loader->group = is_complex ? 1 : CLWRAP_TYPE_LANES (wanted);
  if (wanted == own
      || (CLWRAP_TYPE_KIND (own) != CLWRAP_KIND_STRUCT
          && CLWRAP_TYPE_KIND (wanted) != CLWRAP_KIND_STRUCT
          && (!is_complex || clwrap_lanes_of (wanted).count == 2)))
    return TRUE;
  return clwrap_fail (error, CLWRAP_ERROR_INVALID, "its elements are of %s, and not of %s",
                      clwrap_type_get_name (own), clwrap_type_get_name (wanted));
}

/* A last axis that is just a vector's lanes goes, and a longer one is divided. */
static ClwrapArray *
new_array (const Loader *loader, ClwrapContext *context, GError **error)
{
  guint n_axes = loader->header.n_axes;
  guint64 last = loader->header.shape[n_axes - 1];
  gsize shape[CLWRAP_MAX_NPY_AXES] = { 0 };

  for (guint i = 0; i < n_axes; i++)
    shape[i] = (gsize) loader->header.shape[i];
  shape[n_axes - 1] /= loader->group;
  n_axes -= loader->group > 1 && last == loader->group && n_axes > 1;
  if (last % loader->group != 0)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                      "its last axis has %" G_GUINT64_FORMAT " numbers, and a %s takes %zu", last,
                      clwrap_type_get_name (loader->type), loader->group);
  else if (n_axes > 3)
    clwrap_set_error (error, CLWRAP_ERROR_LIMIT,
                      "it has %u dimensions, and an array has at most three", n_axes);
  else if (n_axes == 3)
    return clwrap_array_new_3d (context, loader->type, shape[0], shape[1], shape[2], error);
  else
    return n_axes == 2 ? clwrap_array_new_2d (context, loader->type, shape[0], shape[1], error)
                       : clwrap_array_new (context, loader->type, shape[0], error);
  return NULL;
}

static gboolean
refuse_value (const Loader *loader, ClwrapType scalar, const guchar *value, gsize index,
              GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  clwrap_scalar_append (text, scalar, value);
  return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                      "its %s %s, at index %zu, does not fit the type %s",
                      clwrap_type_get_name (scalar), text->str, index,
                      clwrap_type_get_name (clwrap_lanes_of (loader->type).scalar));
}

/* index is the element's in C's order. */
static gboolean
place_element (Loader *loader, ClwrapLanes from, ClwrapType to, const guchar *element, gsize index,
               guchar *data, GError **error)
{
  gsize from_size = CLWRAP_TYPE_SIZE (from.scalar), to_size = CLWRAP_TYPE_SIZE (to);

  data += index / loader->group * CLWRAP_TYPE_SIZE (loader->type) + index % loader->group * to_size;
  if (from.scalar == to)
    {
      memcpy (data, element, from.count * from_size);
      return TRUE;
    }
  for (guint i = 0; i < from.count; i++, element += from_size, data += to_size)
    {
      ClwrapArg number = clwrap_scalar_read (from.scalar, element);
      ClwrapScalarFit fit = clwrap_scalar_write (to, &number, data);

      loader->has_rounded |= fit == CLWRAP_SCALAR_ROUNDED;
      if (fit == CLWRAP_SCALAR_UNFIT
          || (fit == CLWRAP_SCALAR_ROUNDED && to != CLWRAP_FLOAT
              && !(loader->flags & CLWRAP_LOAD_ROUNDS_ALL)))
        return refuse_value (loader, from.scalar, element, index, error);
    }
  return TRUE;
}

/* The index in C's order of the element that is at this position in the file. */
static gsize
index_of (const ClwrapNpyHeader *header, gsize position)
{
  guint64 index = 0, rest = position;

  if (!header->is_fortran)
    return position;
  for (guint axis = 0; axis < header->n_axes; rest /= header->shape[axis++])
    index = index * header->shape[axis] + rest % header->shape[axis];
  return (gsize) index;
}

/* What no element of the file fills, such as an imaginary part, stays zero. */
static gboolean
read_through_buffer (Loader *loader, guchar *data, GError **error)
{
  const ClwrapNpyHeader *header = &loader->header;
  gsize size = CLWRAP_TYPE_SIZE (header->dtype.type), most = MAX (BUFFER_SIZE / size, 1);
  ClwrapLanes from = clwrap_lanes_of (header->dtype.type);
  ClwrapType to = clwrap_lanes_of (loader->type).scalar;
  g_autofree guchar *buffer = g_malloc (most * size);

  for (gsize done = 0, count; done < header->length; done += count)
    {
      count = (gsize) MIN (most, header->length - done);
      if (!read_exactly (loader->file, buffer, count * size, error))
        return FALSE;
      clwrap_dtype_swap (&header->dtype, buffer, count);
      for (gsize i = 0; i < count; i++)
        if (!place_element (loader, from, to, buffer + i * size, index_of (header, done + i), data,
                            error))
          return FALSE;
    }
  return TRUE;
}

static gboolean
read_data (Loader *loader, ClwrapArray *array, GError **error)
{
  const ClwrapNpyHeader *header = &loader->header;
  ClwrapType own = header->dtype.type;
  gboolean is_as_stored =
      (!header->is_fortran || header->n_axes == 1)
      && clwrap_lanes_of (own).scalar == clwrap_lanes_of (loader->type).scalar
      && loader->group * CLWRAP_TYPE_SIZE (own) == CLWRAP_TYPE_SIZE (loader->type);
  g_autoptr (ClwrapMapping) mapping = NULL;
  guchar *data;

  if (header->length == 0)
    return TRUE;
  mapping = clwrap_array_map (array, is_as_stored ? CLWRAP_OVERWRITE : CLWRAP_READ_WRITE, error);
  if (mapping == NULL)
    return FALSE;
  data = clwrap_mapping_get_data (mapping);
  if (!is_as_stored)
    return read_through_buffer (loader, data, error);
  if (!read_exactly (loader->file, data, (gsize) header->data_size, error))
    return FALSE;
  clwrap_dtype_swap (&header->dtype, data, (gsize) header->length);
  return TRUE;
}

static ClwrapArray *
load (Loader *loader, ClwrapContext *context, const char *path, ClwrapType type, GError **error)
{
  g_autoptr (ClwrapArray) array = NULL;
  g_autoptr (FILE) file = NULL;
  struct stat info;

  /* Opening a FIFO would wait, so look first. */
  if (stat (path, &info) == 0 && !S_ISREG (info.st_mode))
    clwrap_set_error (error, CLWRAP_ERROR_FILE, "it is not a regular file");
  else if ((loader->file = file = fopen (path, "rbe")) == NULL || fstat (fileno (file), &info) != 0)
    fail_with_errno (error);
  else if (read_header (loader, (guint64) info.st_size, error) && choose_type (loader, type, error)
           && (array = new_array (loader, context, error)) != NULL
           && (loader->header.dtype.description == NULL
               || clwrap_array_set_description (array, loader->header.dtype.description, error))
           && read_data (loader, array, error))
    return g_steal_pointer (&array);
  return NULL;
}

ClwrapArray *
clwrap_npy_load (ClwrapContext *context, const char *path, ClwrapType type, ClwrapLoadFlags flags,
                 gboolean *has_rounded, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);
  Loader loader = { .flags = flags };
  ClwrapArray *array = load (&loader, context, path, type, error);

  clwrap_npy_header_clear (&loader.header);
  *has_rounded = loader.has_rounded;
  if (array == NULL)
    g_prefix_error (error, "cannot read %s: ", name);
  return array;
}

ClwrapArray *
clwrap_array_load (ClwrapContext *context, const char *path, ClwrapType type, GError **error)
{
  g_return_val_if_fail (context != NULL && path != NULL, NULL);

  return clwrap_process_check (error)
             ? clwrap_npy_load (context, path, type, 0, &(gboolean){ FALSE }, error)
             : NULL;
}
