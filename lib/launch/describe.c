/* Arguments and launches as text, for errors and logs.  It changes nothing. */
#include "launch/describe.h"

#include "base/description.h"
#include "base/process.h"
#include "launch/argument.h"
#include "memory-object/image.h"

/* The bytes of a vector or struct that a log shows. */
#define SHOWN_BYTES 32

/* The shortest text that reads back as the same number, or as the same float. */
static char *
format_real (double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE], format[16];

  for (int digits = 6; digits <= 17; digits++)
    {
      double again;

      g_snprintf (format, sizeof format, "%%.%dg", digits);
      again = g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, number), NULL);
      if (again == number || (double) (float) again == number)
        break;
    }
  return g_strdup (text);
}

/* NULL unless it is a number. */
static char *
format_number (const ClwrapArg *arg)
{
  if (arg->tag == CLWRAP_ARG_SIGNED || arg->tag == CLWRAP_ARG_CHAR)
    return g_strdup_printf ("%" G_GINT64_FORMAT, arg->value.i);
  if (arg->tag == CLWRAP_ARG_UNSIGNED)
    return g_strdup_printf ("%" G_GUINT64_FORMAT, arg->value.u);
  return arg->tag == CLWRAP_ARG_REAL ? format_real (arg->value.real) : NULL;
}

char *
clwrap_describe_argument (const ClwrapArg *arg)
{
  g_autofree char *number = format_number (arg);
  const char *type =
      clwrap_element_get_name (clwrap_arg_get_element_type (arg), clwrap_arg_get_description (arg));
  const ClwrapImage *image = arg->value.pointer;

  if (number != NULL)
    return g_strdup_printf ("the number %s", number);
  if (arg->tag == CLWRAP_ARG_LOCAL)
    return g_strdup_printf ("local memory of %s", type);
  if (arg->value.pointer == NULL)
    return g_strdup ("NULL");
  switch (arg->tag)
    {
    case CLWRAP_ARG_VALUE:
      return g_strdup_printf ("a value of %s", type);
    case CLWRAP_ARG_ARRAY:
      return g_strdup_printf ("an array of %s", type);
    case CLWRAP_ARG_HOST:
      return g_strdup_printf ("host memory of %s", type);
    case CLWRAP_ARG_IMAGE:
      return g_strdup_printf ("a %u-D image", image->pixels->storage->image->dimensions);
    case CLWRAP_ARG_SAMPLER:
      return g_strdup ("a sampler");
    case CLWRAP_ARG_RAW:
      return g_strdup ("a cl_mem");
    case CLWRAP_ARG_SVM:
      return g_strdup ("shared virtual memory");
    default:
      return g_strdup ("a bare pointer");
    }
}

static void
append_value (GString *line, const ClwrapSlot *slot)
{
  static const char *const directions[] = {
    [CLWRAP_READ] = "in", [CLWRAP_OVERWRITE] = "overwrite", [CLWRAP_READ_WRITE] = "inout"
  };
  const ClwrapArg *arg = slot->arg;
  g_autofree char *number = format_number (arg);
  g_autofree char *kind = clwrap_describe_argument (arg);
  const char *type = clwrap_type_get_name (slot->array != NULL ? slot->array->type : arg->type);

  if (number != NULL)
    g_string_append (line, number);
  else if (arg->tag == CLWRAP_ARG_HOST)
    g_string_append_printf (line, "host %s[%" G_GUINT64_FORMAT "]", type, arg->count);
  else if (arg->tag == CLWRAP_ARG_LOCAL)
    g_string_append_printf (line, "local %s[%" G_GUINT64_FORMAT "]", type, arg->count);
  else if (slot->array != NULL)
    {
      const ClwrapExtents *shape = &slot->array->shape;
      const gsize sizes[] = { shape->planes, shape->rows, shape->cols };

      g_string_append_printf (line, "%s%s", arg->tag == CLWRAP_ARG_IMAGE ? "image " : "", type);
      for (gsize i = G_N_ELEMENTS (sizes) - shape->dimensions; i < G_N_ELEMENTS (sizes); i++)
        g_string_append_printf (line, "[%zu]", sizes[i]);
    }
  else if (arg->tag == CLWRAP_ARG_VALUE)
    {
      g_string_append_printf (line, "%s <", type);
      for (gsize i = 0; i < MIN (slot->size, SHOWN_BYTES); i++)
        g_string_append_printf (line, "%s%02x", i > 0 && i % 4 == 0 ? " " : "",
                                ((const guchar *) arg->value.pointer)[i]);
      g_string_append (line, slot->size > SHOWN_BYTES ? " ...>" : ">");
    }
  else
    g_string_append (line, kind);
  if (slot->access != 0)
    g_string_append_printf (line, " %s", directions[slot->access]);
  if (clwrap_arg_get_part (arg) != NULL)
    g_string_append_printf (line, " (%zu bytes of it)",
                            clwrap_set_size (&clwrap_arg_get_part (arg)->bytes));
}

void
clwrap_describe_launch (const ClwrapClosure *closure, const ClwrapGeometry *geometry,
                        const ClwrapSlot *slots)
{
  const ClwrapSignature *signature = closure->function->signature;
  g_autofree char *global = clwrap_geometry_format (geometry->global, geometry->dimensions);
  g_autofree char *local = clwrap_geometry_format (geometry->local, geometry->dimensions);
  g_autofree char *offset = clwrap_geometry_format (geometry->offset, geometry->dimensions);
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < signature->n_params; i++)
    {
      g_string_append_printf (line, "%s%s = ", i > 0 ? ", " : "", signature->params[i].name);
      append_value (line, &slots[i]);
    }
  g_string_append_printf (line, "), %s items", global);
  if (geometry->local[0] != 0)
    g_string_append_printf (line, " in groups of %s", local);
  if ((geometry->offset[0] | geometry->offset[1] | geometry->offset[2]) != 0)
    g_string_append_printf (line, " from %s", offset);
  if (geometry->rest != 0)
    g_string_append_printf (line, ", the last %zu apart", geometry->rest);
  clwrap_log ("launch: %s (%s", closure->label, line->str);
}
