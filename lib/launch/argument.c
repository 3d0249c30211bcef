/* Making arguments.  The launch checks them. */
#include <clwrap/interop.h>

ClwrapArg
clwrap_arg_signed (gint64 number)
{
  return clwrap_arg_signed_ (number);
}

ClwrapArg
clwrap_arg_unsigned (guint64 number)
{
  return clwrap_arg_unsigned_ (number);
}

ClwrapArg
clwrap_arg_real (double number)
{
  return clwrap_arg_real_ (number);
}

ClwrapArg
clwrap_arg_char (char character)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_CHAR, .value.i = character };
}

ClwrapArg
clwrap_arg_value (ClwrapType type, gconstpointer element)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_VALUE, .type = type, .value.pointer = element };
}

ClwrapArg
clwrap_arg_array (ClwrapArray *array)
{
  return clwrap_arg_array_ (array);
}

ClwrapArg
clwrap_arg_image (ClwrapImage *image)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_IMAGE, .value.pointer = image };
}

ClwrapArg
clwrap_arg_sampler (ClwrapSampler *sampler)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_SAMPLER, .value.pointer = sampler };
}

ClwrapArg
clwrap_arg_pointer (gconstpointer pointer)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_POINTER, .value.pointer = pointer };
}

ClwrapArg
clwrap_raw (cl_mem memory)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_RAW, .value.pointer = memory };
}

ClwrapArg
clwrap_arg_host (ClwrapType type, gconstpointer data, gsize length, ClwrapAccess access)
{
  return (ClwrapArg){
    .tag = CLWRAP_ARG_HOST, .type = type, .access = access, .value.pointer = data, .count = length
  };
}

ClwrapArg
clwrap_local (ClwrapType type, gsize count)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_LOCAL, .type = type, .count = count };
}

ClwrapArg
clwrap_arg_with_access (ClwrapArg arg, ClwrapAccess access)
{
  arg.access = access;
  return arg;
}

ClwrapArg
clwrap_arg_with_name (ClwrapArg arg, const char *name)
{
  arg.position = 0;
  arg.name.text = name;
  return arg;
}

ClwrapArg
clwrap_arg_with_index (ClwrapArg arg, guint index)
{
  arg.position = index < G_MAXUINT32 ? index + 1 : index;
  arg.name.bits = 0;
  return arg;
}
