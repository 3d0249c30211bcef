/* The parser of .npy headers.  What it accepts must be written as a header that means the same. */
#include "array-io/npy-header.h"
#include "base/type.h"
#include "fuzz/fuzz.h"

static gboolean
parse (const guint8 *data, gsize size, ClwrapNpyHeader *header)
{
  gsize header_size;

  return clwrap_npy_header_measure (data, MIN (size, CLWRAP_NPY_PREFIX_SIZE), &header_size, NULL)
         && header_size <= size && clwrap_npy_header_parse (data, header_size, header, NULL);
}

static void
check (const guint8 *data, gsize size)
{
  g_auto (ClwrapNpyHeader) header = { 0 };
  g_auto (ClwrapNpyHeader) again = { 0 };
  g_autoptr (GString) text = NULL;
  g_autofree guchar *element = NULL;
  gsize shape[CLWRAP_MAX_NPY_AXES];

  if (!parse (data, size, &header))
    return;
  g_assert_true (clwrap_type_is_valid (header.dtype.type));
  element = g_malloc0 (CLWRAP_TYPE_SIZE (header.dtype.type));
  clwrap_dtype_swap (&header.dtype, element, 1);
  for (guint i = 0; i < header.n_axes; i++)
    shape[i] = (gsize) header.shape[i];
  text = clwrap_npy_header_make (header.dtype.type, header.dtype.description, shape, header.n_axes);
  g_assert_true (parse ((const guint8 *) text->str, text->len, &again));
  g_assert_cmpuint (again.dtype.type, ==, header.dtype.type);
  g_assert_cmpuint (again.data_size, ==, header.data_size);
}

/* The input is also tried as the dictionary, and as its element type, which few whole files reach.
 */
int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  check (data, size);
  for (int is_type = FALSE; is_type <= TRUE; is_type++)
    {
      g_autoptr (GString) file = g_string_new_len ("\x93NUMPY\1\0\0\0", 10);

      g_string_append (file, is_type ? "{'fortran_order': True, 'shape': (2, 3), 'descr': [(" : "");
      g_string_append_len (file, (const char *) data, (gssize) MIN (size, 60000));
      g_string_append (file, is_type ? ")]}" : "");
      file->str[8] = (char) (file->len - 10);
      file->str[9] = (char) ((file->len - 10) >> 8);
      check ((const guint8 *) file->str, file->len);
    }
  return 0;
}
