/* An array as text, laid out as NumPy prints one.  It reads only the elements that it shows. */
#include "array-io/format.h"

#include "array-io/scalar.h"
#include "base/description.h"

/* NumPy's defaults. */
#define MOST_SHOWN_WHOLE 1000
#define EDGE ((gsize) 3)
#define LINE_WIDTH 75

/* Of a struct that is not described. */
#define MOST_BYTES_SHOWN 16

typedef struct
{
  ClwrapArray *array;
  guint dimensions;
  gsize shape[3]; /* the first axis first */
  gboolean elides;
  GPtrArray *cells; /* the text of each element that is shown, in order */
  gsize width;      /* of the widest */
  guint next_cell;
  GString *text;
  gsize line_start;
} Printer;

/* The index that is shown after this one, along an axis of this length. */
static gsize
next_index (gsize index, gsize length, gboolean elides)
{
  return elides && length > 2 * EDGE && index + 1 == EDGE ? length - EDGE : index + 1;
}

static void append_element (GString *text, ClwrapType type, const ClwrapDescription *description,
                            const guchar *data);

static void
append_field (GString *text, const ClwrapField *field, const guchar *data)
{
  gsize count = clwrap_field_count (field);

  g_string_append_printf (text, "%s=%s", field->name, field->lengths[0] > 0 ? "[" : "");
  for (gsize i = 0, previous = 0; i < count; previous = i, i = next_index (i, count, count > 16))
    {
      g_string_append (text, i == 0 ? "" : i == previous + 1 ? " " : " ... ");
      append_element (text, field->type, field->description,
                      data + field->offset + i * CLWRAP_TYPE_SIZE (field->type));
    }
  g_string_append (text, field->lengths[0] > 0 ? "]" : "");
}

static void
append_struct (GString *text, gsize size, const ClwrapDescription *description, const guchar *data)
{
  g_string_append_c (text, '{');
  for (gsize i = 0; description != NULL && i < description->n_fields; i++)
    append_field (g_string_append (text, i > 0 ? ", " : ""), &description->fields[i], data);
  for (gsize i = 0; description == NULL && i < MIN (size, MOST_BYTES_SHOWN); i++)
    g_string_append_printf (text, "%02x", data[i]);
  g_string_append (text, description == NULL && size > MOST_BYTES_SHOWN ? "...}" : "}");
}

static void
append_complex (GString *text, ClwrapType scalar, const guchar *data)
{
  gsize imaginary;

  clwrap_scalar_append (text, scalar, data);
  imaginary = text->len;
  clwrap_scalar_append (text, scalar, data + CLWRAP_TYPE_SIZE (scalar));
  if (text->str[imaginary] != '-')
    g_string_insert_c (text, (gssize) imaginary, '+');
  g_string_append_c (text, 'j');
}

static void
append_element (GString *text, ClwrapType type, const ClwrapDescription *description,
                const guchar *data)
{
  ClwrapLanes lanes = clwrap_lanes_of (type);

  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    append_struct (text, CLWRAP_TYPE_SIZE (type), description, data);
  else if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_COMPLEX)
    append_complex (text, lanes.scalar, data);
  else if (lanes.count == 1)
    clwrap_scalar_append (text, lanes.scalar, data);
  else
    {
      for (guint i = 0; i < lanes.count; i++)
        clwrap_scalar_append (g_string_append (text, i == 0 ? "(" : ", "), lanes.scalar,
                              data + i * CLWRAP_TYPE_SIZE (lanes.scalar));
      g_string_append_c (text, ')');
    }
}

static gboolean
read_cells (Printer *printer, gsize first, gsize count, GError **error)
{
  ClwrapType type = clwrap_array_get_element_type (printer->array);
  g_autofree guchar *data = g_malloc_n (count, CLWRAP_TYPE_SIZE (type));

  if (!clwrap_array_read (printer->array, first, count, data, error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    {
      GString *cell = g_string_new (NULL);

      append_element (cell, type, clwrap_array_get_description (printer->array),
                      data + i * CLWRAP_TYPE_SIZE (type));
      printer->width = MAX (printer->width, cell->len);
      g_ptr_array_add (printer->cells, g_string_free (cell, FALSE));
    }
  return TRUE;
}

/* `outer` is the index within the axes before this one. */
static gboolean
read_axis (Printer *printer, guint axis, gsize outer, GError **error)
{
  gsize length = printer->shape[axis], first = outer * length;

  if (axis + 1 == printer->dimensions)
    return printer->elides && length > 2 * EDGE
               ? read_cells (printer, first, EDGE, error)
                     && read_cells (printer, first + length - EDGE, EDGE, error)
               : read_cells (printer, first, length, error);
  for (gsize i = 0; i < length; i = next_index (i, length, printer->elides))
    if (!read_axis (printer, axis + 1, first + i, error))
      return FALSE;
  return TRUE;
}

/* Goes to where the next item of the axis starts.  On the last axis, that item is this wide. */
static void
separate (Printer *printer, guint axis, gsize width)
{
  GString *text = printer->text;
  guint line_ends = printer->dimensions - 1 - axis;

  if (line_ends == 0 && text->len - printer->line_start + 1 + width + axis < LINE_WIDTH)
    {
      g_string_append_c (text, ' ');
      return;
    }
  g_string_append (text, line_ends == 2 ? "\n\n" : "\n");
  printer->line_start = text->len;
  g_string_append_printf (text, "%*s", (int) axis + 1, "");
}

static void
print_axis (Printer *printer, guint axis)
{
  gsize length = printer->shape[axis];

  g_string_append_c (printer->text, '[');
  for (gsize i = 0, previous = 0; i < length;
       previous = i, i = next_index (i, length, printer->elides))
    {
      if (i > previous + 1)
        {
          separate (printer, axis, strlen ("..."));
          g_string_append (printer->text, "...");
        }
      if (i > 0)
        separate (printer, axis, printer->width);
      if (axis + 1 < printer->dimensions)
        print_axis (printer, axis + 1);
      else
        g_string_append_printf (printer->text, "%*s", (int) printer->width,
                                (char *) printer->cells->pdata[printer->next_cell++]);
    }
  g_string_append_c (printer->text, ']');
}

char *
clwrap_array_format_within (ClwrapArray *array, gsize most, GError **error)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  Printer printer = { .array = array, .cells = cells };
  gsize shape[3];

  if (clwrap_array_get_length (array) == 0)
    return g_strdup ("[]");
  printer.dimensions = clwrap_array_get_shape (array, &shape[0], &shape[1], &shape[2]);
  memcpy (printer.shape, shape + 3 - printer.dimensions, printer.dimensions * sizeof *shape);
  printer.elides = clwrap_array_get_length (array) > most;
  if (!read_axis (&printer, 0, 0, error))
    return NULL;
  printer.text = g_string_new (NULL);
  print_axis (&printer, 0);
  return g_string_free (printer.text, FALSE);
}

char *
clwrap_array_format (ClwrapArray *array, GError **error)
{
  g_return_val_if_fail (array != NULL, NULL);

  return clwrap_array_format_within (array, MOST_SHOWN_WHOLE, error);
}
