/* Numbers, files, zeros and random numbers as arguments.  Types come from the kernel's signature.
 */
#include "values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "array-io/load.h"
#include "array-io/scalar.h"

/* Small enough for every integer type, and for sums that do not overflow. */
#define RANDOM_INTEGER_END 100

gboolean
fail_usage (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error,
                     g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, format, args));
  va_end (args);
  return FALSE;
}

guint
parse_sizes (const char *text, gsize sizes[3])
{
  g_auto (GStrv) words = g_strsplit_set (text, ",xX", -1);
  guint count = g_strv_length (words);

  for (guint i = 0; i < count; i++)
    {
      guint64 size;

      if (count > 3
          || !g_ascii_string_to_unsigned (g_strstrip (words[i]), 10, 0, G_MAXSSIZE, &size, NULL)
          /* 1,000 is more likely a thousand than a shape. */
          || (words[i][0] == '0' && words[i][1] != '\0'))
        return 0;
      sizes[i] = (gsize) size;
    }
  return count;
}

static gboolean
is_struct (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT;
}

/* A vector of two looks the same in a signature, so what would differ between them is refused. */
static gboolean
may_be_complex (ClwrapType type, const BuildSettings *settings)
{
  return settings->precision >= CLWRAP_PRECISION_COMPLEX_FLOAT
         && type == clwrap_precision_get_element_type (settings->precision);
}

const char *
value_describe_forms (const ClwrapParam *param)
{
  switch (param->kind)
    {
    case CLWRAP_PARAM_GLOBAL:
    case CLWRAP_PARAM_CONSTANT:
      return is_struct (param->type) ? "a .npy file of records, or zeros:SHAPE"
                                     : "a .npy file, zeros:SHAPE or random:SHAPE";
    case CLWRAP_PARAM_LOCAL:
      return "local:COUNT, the elements for each work-group";
    case CLWRAP_PARAM_VALUE:
      return is_struct (param->type)               ? "a .npy file of one record"
             : CLWRAP_TYPE_LANES (param->type) > 1 ? "a number, or one for each lane with commas"
                                                   : "a number";
    default:
      return "nothing that the command line can give";
    }
}

static gboolean
refuse_form (const Value *value, const char *text, GError **error)
{
  return fail_usage (error, "it takes %s, not '%s'", value_describe_forms (value->param), text);
}

/* What follows "form:" in any letter case, or NULL. */
static const char *
after_form (const char *text, const char *form)
{
  gsize length = strlen (form);

  return g_ascii_strncasecmp (text, form, length) == 0 && text[length] == ':' ? text + length + 1
                                                                              : NULL;
}

/* An integer stays one, so that all of its 64 bits count. */
static gboolean
parse_number (const char *text, ClwrapArg *number)
{
  const char *digits = text + (*text == '-' || *text == '+');
  guint base = g_ascii_strncasecmp (digits, "0x", 2) == 0 ? 16 : 10;
  char *end;

  errno = 0;
  *number = *text == '-' ? clwrap_arg_signed (g_ascii_strtoll (text, &end, base))
                         : clwrap_arg_unsigned (g_ascii_strtoull (text, &end, base));
  if (end > text && *end == '\0' && errno == 0 && (*text != '-' || number->value.i != 0))
    return TRUE;
  errno = 0;
  *number = clwrap_arg_real (g_ascii_strtod (text, &end));
  return end > text && errno == 0 && (*end == '\0' || g_ascii_strcasecmp (end, "f") == 0);
}

static gboolean
make_numbers (Value *value, const BuildSettings *settings, const char *text, GError **error)
{
  ClwrapType type = value->param->type;
  ClwrapLanes lanes = clwrap_lanes_of (type);
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  guint count = g_strv_length (words);

  if (count == 2 && lanes.count <= 1)
    return fail_usage (error, "it takes one number, with a point and not a comma, not '%s'", text);
  if (count != 2 && may_be_complex (type, settings))
    return fail_usage (error, "it takes a real and an imaginary part, such as 2,0, not '%s'", text);
  if (count == 0 || (count != 1 && count != lanes.count))
    return refuse_form (value, text, error);
  value->element = g_malloc0 (MAX (CLWRAP_TYPE_SIZE (type), 1));
  for (guint i = 0; i < MAX (lanes.count, 1); i++)
    {
      const char *word = g_strstrip (words[i % count]);
      ClwrapNumber converted;

      if (!parse_number (word, &value->arg))
        return refuse_form (value, text, error);
      if (type != 0 && !clwrap_number_convert (&value->arg, lanes.scalar, &converted))
        return fail_usage (error, "%s does not fit the type %s", word,
                           clwrap_type_get_name (lanes.scalar));
      memcpy ((guchar *) value->element + i * CLWRAP_TYPE_SIZE (lanes.scalar), &converted,
              CLWRAP_TYPE_SIZE (lanes.scalar));
    }
  if (lanes.count > 1)
    value->arg = clwrap_arg_value (type, value->element);
  return TRUE;
}

static ClwrapArray *
load (const Value *value, const BuildSettings *settings, const char *path, GError **error)
{
  g_autofree char *shown = escape_text (path, "");
  gboolean has_rounded;
  ClwrapArray *array = clwrap_npy_load (settings->context, path, value->param->type,
                                        CLWRAP_LOAD_KEEPS_C_TYPES, &has_rounded, error);

  if (array != NULL && may_be_complex (value->param->type, settings)
      && CLWRAP_TYPE_KIND (clwrap_array_get_element_type (array)) != CLWRAP_KIND_COMPLEX)
    {
      fail_usage (error, "it takes complex numbers in this precision, and %s holds real ones",
                  shown);
      g_clear_pointer (&array, clwrap_array_unref);
    }
  if (array != NULL && has_rounded)
    fprintf (stderr, "clwrap: note: the float64 values of %s were rounded to float, for %s\n",
             shown, value->param->name);
  return array;
}

static gboolean
make_struct (Value *value, const BuildSettings *settings, const char *path, GError **error)
{
  g_autoptr (ClwrapArray) array = load (value, settings, path, error);

  if (array == NULL)
    return FALSE;
  if (clwrap_array_get_length (array) != 1)
    return fail_usage (error, "it takes one record, and %s has %zu", path,
                       clwrap_array_get_length (array));
  value->element = g_malloc (CLWRAP_TYPE_SIZE (value->param->type));
  value->arg = clwrap_arg_value (value->param->type, value->element);
  if (clwrap_array_get_description (array) != NULL)
    value->arg = clwrap_arg_with_description (value->arg, clwrap_array_get_description (array));
  return clwrap_array_read (array, 0, 1, value->element, error);
}

static ClwrapArray *
new_zeros (const Value *value, const BuildSettings *settings, const char *shape, GError **error)
{
  ClwrapType type = value->param->type != 0 ? value->param->type : CLWRAP_UCHAR;
  gsize sizes[3];

  /* It is then saved and shown as complex numbers. */
  if (may_be_complex (type, settings))
    type = CLWRAP_TYPE (CLWRAP_KIND_COMPLEX, 1, CLWRAP_TYPE_SIZE (type));
  switch (parse_sizes (shape, sizes))
    {
    case 1:
      return clwrap_array_new (settings->context, type, sizes[0], error);
    case 2:
      return clwrap_array_new_2d (settings->context, type, sizes[0], sizes[1], error);
    case 3:
      return clwrap_array_new_3d (settings->context, type, sizes[0], sizes[1], sizes[2], error);
    default:
      fail_usage (error, "a shape is one to three sizes, such as 1000 or 3,4, not '%s'", shape);
      return NULL;
    }
}

/* A half has no more bits than its type holds, so none rounds up to 1. */
static gboolean
fill_at_random (ClwrapArray *array, ClwrapContext *context, guint32 seed, GError **error)
{
  ClwrapType scalar = clwrap_lanes_of (clwrap_array_get_element_type (array)).scalar;
  g_autoptr (ClwrapArray) numbers = clwrap_array_reinterpret (array, scalar, error);

  if (numbers == NULL)
    return FALSE;
  if (scalar == CLWRAP_FLOAT || scalar == CLWRAP_DOUBLE)
    return clwrap_random (context, numbers, CLWRAP_RANDOM_UNIFORM, seed, 0, error);
  return clwrap_map (context, numbers,
                     scalar == CLWRAP_HALF
                         ? "(random_ushort (a, i) >> 5) * 0x1p-11f"
                         : "random_uint (a, i) % " G_STRINGIFY (RANDOM_INTEGER_END),
                     error, (guint64) seed);
}

static gboolean
make_array (Value *value, const BuildSettings *settings, const char *text, guint32 seed,
            GError **error)
{
  const char *zeros = after_form (text, "zeros"), *random = after_form (text, "random");
  ClwrapArg number;

  if (random != NULL ? is_struct (value->param->type)
                     : zeros == NULL && !g_file_test (text, G_FILE_TEST_EXISTS)
                           && (*text == '\0' || parse_number (text, &number)
                               || text[strspn (text, G_CSET_a_2_z G_CSET_A_2_Z)] == ':'))
    return refuse_form (value, text, error);
  value->array = zeros != NULL || random != NULL
                     ? new_zeros (value, settings, zeros != NULL ? zeros : random, error)
                     : load (value, settings, text, error);
  value->arg = clwrap_arg_array (value->array);
  return value->array != NULL
         && (random == NULL || fill_at_random (value->array, settings->context, seed, error));
}

static gboolean
make_local (Value *value, const char *text, GError **error)
{
  const char *count = after_form (text, "local");
  gsize sizes[3];

  if (parse_sizes (count != NULL ? count : text, sizes) != 1)
    return refuse_form (value, text, error);
  value->arg = clwrap_local (value->param->type != 0 ? value->param->type : CLWRAP_UCHAR, sizes[0]);
  return TRUE;
}

gboolean
value_make (Value *value, const BuildSettings *settings, const char *text, guint32 seed,
            GError **error)
{
  switch (value->param->kind)
    {
    case CLWRAP_PARAM_GLOBAL:
    case CLWRAP_PARAM_CONSTANT:
      return make_array (value, settings, text, seed, error);
    case CLWRAP_PARAM_LOCAL:
      return make_local (value, text, error);
    case CLWRAP_PARAM_VALUE:
      return is_struct (value->param->type) ? make_struct (value, settings, text, error)
                                            : make_numbers (value, settings, text, error);
    default:
      return fail_usage (error,
                         "images, samplers and parameters of unknown type need a host program");
    }
}

void
value_clear (Value *value)
{
  g_clear_pointer (&value->array, clwrap_array_unref);
  g_free (value->element);
}
