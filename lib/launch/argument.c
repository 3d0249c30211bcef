/* Making arguments, and reading what they say of their elements.  The launch checks them. */
#include "launch/argument.h"

#include <clwrap/interop.h>

#include "base/description.h"
#include "base/type.h"
#include "launch/strided.h"

/* The word CLWRAP_WORD_FOOTPRINT is a pointer to a part, or has these bits and a halo's two widths.
 */
#define FOLLOWS 2u
#define IS_CYCLIC 1u
#define FLAG_BITS 2
#define HALO_BITS 31
#define WIDEST_HALO ((1u << HALO_BITS) - 1) /* stands for all that are wider too */

ClwrapArg
clwrap_arg_signed (gint64 number)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_SIGNED, .value.i = number };
}

ClwrapArg
clwrap_arg_unsigned (guint64 number)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_UNSIGNED, .value.u = number };
}

ClwrapArg
clwrap_arg_real (double number)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_REAL, .value.real = number };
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
clwrap_svm (gconstpointer pointer)
{
  return (ClwrapArg){ .tag = CLWRAP_ARG_SVM, .value.pointer = pointer };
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

ClwrapArg
clwrap_arg_with_type (ClwrapArg arg, ClwrapType type)
{
  if (!clwrap_arg_is_number (&arg))
    return clwrap_arg_with_type_ (arg, type);
  arg.type = type;
  return arg;
}

ClwrapArg
clwrap_arg_with_description (ClwrapArg arg, const ClwrapDescription *description)
{
  g_return_val_if_fail (description != NULL, arg);

  arg.reserved[CLWRAP_WORD_DESCRIPTION] = (guintptr) description;
  return arg;
}

ClwrapArg
clwrap_arg_with_part (ClwrapArg arg, ClwrapArray *part)
{
  g_return_val_if_fail (part != NULL, arg);

  arg.reserved[CLWRAP_WORD_FOOTPRINT] = (guintptr) part;
  return arg;
}

ClwrapArg
clwrap_arg_with_halo (ClwrapArg arg, gsize before, gsize after, gboolean cyclic)
{
  guint64 widths = (guint64) MIN (after, WIDEST_HALO) << HALO_BITS | MIN (before, WIDEST_HALO);

  arg.reserved[CLWRAP_WORD_FOOTPRINT] = widths << FLAG_BITS | FOLLOWS | (cyclic ? IS_CYCLIC : 0);
  return arg;
}

ClwrapArray *
clwrap_arg_get_part (const ClwrapArg *arg)
{
  guint64 word = arg->reserved[CLWRAP_WORD_FOOTPRINT];

  return word & (FOLLOWS | IS_CYCLIC) ? NULL : (ClwrapArray *) (guintptr) word;
}

gboolean
clwrap_arg_follows (const ClwrapArg *arg)
{
  return (arg->reserved[CLWRAP_WORD_FOOTPRINT] & FOLLOWS) != 0;
}

static gsize
read_width (guint64 bits)
{
  return (bits & WIDEST_HALO) == WIDEST_HALO ? G_MAXSSIZE / 2 : (gsize) (bits & WIDEST_HALO);
}

ClwrapHalo
clwrap_arg_get_halo (const ClwrapArg *arg)
{
  guint64 word = clwrap_arg_follows (arg) ? arg->reserved[CLWRAP_WORD_FOOTPRINT] : 0;

  return (ClwrapHalo){ read_width (word >> FLAG_BITS), read_width (word >> (FLAG_BITS + HALO_BITS)),
                       (word & IS_CYCLIC) != 0 };
}

static ClwrapArray *
array_of (const ClwrapArg *arg)
{
  return arg->tag == CLWRAP_ARG_ARRAY ? (ClwrapArray *) arg->value.pointer : NULL;
}

ClwrapType
clwrap_arg_get_element_type (const ClwrapArg *arg)
{
  ClwrapType known = (ClwrapType) arg->reserved[CLWRAP_WORD_TYPE];

  if (array_of (arg) != NULL)
    return clwrap_array_get_element_type (array_of (arg));
  return known != 0 ? known : arg->type;
}

const ClwrapDescription *
clwrap_arg_get_description (const ClwrapArg *arg)
{
  if (arg->reserved[CLWRAP_WORD_DESCRIPTION] != 0)
    return (const ClwrapDescription *) (guintptr) arg->reserved[CLWRAP_WORD_DESCRIPTION];
  return array_of (arg) != NULL ? clwrap_array_get_description (array_of (arg)) : NULL;
}

static gboolean
has_unknown_bits (const ClwrapArg *arg)
{
  gboolean is_memory = arg->tag == CLWRAP_ARG_VALUE || arg->tag == CLWRAP_ARG_HOST;
  guint64 type = clwrap_arg_is_strided (arg) ? 0 : arg->reserved[CLWRAP_WORD_TYPE];

  return arg->tag < CLWRAP_ARG_SIGNED || arg->tag > CLWRAP_ARG_SVM
         || arg->access > CLWRAP_READ_WRITE
         || (arg->reserved[CLWRAP_WORD_FOOTPRINT] & (FOLLOWS | IS_CYCLIC)) == IS_CYCLIC
         || (type != 0
             && (!is_memory || type > G_MAXUINT32 || !clwrap_type_is_valid ((ClwrapType) type)))
         || (arg->reserved[CLWRAP_WORD_DESCRIPTION] != 0 && !is_memory
             && arg->tag != CLWRAP_ARG_ARRAY && arg->tag != CLWRAP_ARG_LOCAL);
}

const char *
clwrap_arg_find_malformation (const ClwrapArg *arg)
{
  if (arg->tag == CLWRAP_ARG_HELPERS)
    return "was given clwrap_helpers(), which is only for a primitive's operands";
  if (arg->tag == CLWRAP_ARG_PLACES)
    return "was given clwrap_places(), which is only for a primitive's operands";
  if (has_unknown_bits (arg))
    return "was given a ClwrapArg with a tag or reserved bits that this release does not know";
  if (arg->access != 0 && arg->tag != CLWRAP_ARG_ARRAY && arg->tag != CLWRAP_ARG_IMAGE
      && arg->tag != CLWRAP_ARG_HOST && arg->tag != CLWRAP_ARG_POINTER
      && !clwrap_arg_is_foreign (arg))
    return "was given a direction, which only arrays, images and host memory have";
  if (clwrap_arg_get_part (arg) != NULL && arg->tag != CLWRAP_ARG_ARRAY)
    return "was given a part, which only arrays have";
  if (clwrap_arg_follows (arg) && arg->tag != CLWRAP_ARG_ARRAY && arg->tag != CLWRAP_ARG_HOST)
    return "was said to follow the range, which only arrays and host memory can";
  if (arg->tag == CLWRAP_ARG_LOCAL && !clwrap_type_is_valid (arg->type))
    return "was given local memory of no known type; clwrap_local() takes a type, such as "
           "CLWRAP_FLOAT, and a count";
  if ((arg->tag == CLWRAP_ARG_VALUE || arg->tag == CLWRAP_ARG_HOST)
      && !clwrap_type_is_valid (arg->type))
    return "was given memory of no known type; for a void pointer, name one in clwrap_arg_host()";
  if ((ClwrapType) arg->reserved[CLWRAP_WORD_TYPE] != 0
      && CLWRAP_TYPE_SIZE (clwrap_arg_get_element_type (arg)) != CLWRAP_TYPE_SIZE (arg->type))
    return "was given a type from clwrap_arg_with_type() that has another size than its elements";
  if (arg->reserved[CLWRAP_WORD_DESCRIPTION] != 0
      && clwrap_arg_get_description (arg)->type != clwrap_arg_get_element_type (arg))
    return "was given a description, but its elements are not structs of that size";
  return NULL;
}
