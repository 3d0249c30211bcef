/* Chooses the type of each number that is an operand, from its type in C and from the elements that
 * it stands beside. */
#include "primitives/numbers.h"

#include "launch/argument.h"
#include "primitives/op.h"

/* What a call's other operands and its results have, in a lane or a field. */
typedef struct
{
  gboolean wide; /* 64 bits */
  gboolean doubles;
  gboolean floats;      /* or halves, as the elements of an array */
  gboolean signed_ints; /* likewise, among the operands */
  gboolean longs;
} Neighbours;

static gboolean
is_wide (ClwrapType type)
{
  return !clwrap_type_is_struct (type) && CLWRAP_TYPE_SIZE (clwrap_type_lane (type)) == 8;
}

static gboolean
has_floats (ClwrapType type)
{
  return clwrap_type_is_float (clwrap_type_lane (type));
}

static gboolean
has_signed_ints (ClwrapType type)
{
  return clwrap_type_is_signed (clwrap_number_type (type));
}

static gboolean
has_longs (ClwrapType type)
{
  return has_signed_ints (type) && is_wide (type);
}

static void
note (Neighbours *neighbours, ClwrapElement element, gboolean is_array)
{
  neighbours->wide |= clwrap_element_has (element, is_wide);
  neighbours->doubles |= clwrap_element_has (element, clwrap_type_needs_fp64);
  neighbours->floats |= is_array && clwrap_element_has (element, has_floats);
}

static Neighbours
find_neighbours (const ClwrapJob *job)
{
  const ClwrapProgramSpec *spec = &job->spec;
  Neighbours neighbours = { 0 };

  for (guint k = 0; k < spec->n_operands; k++)
    {
      ClwrapElement element = spec->operands[k].element;

      note (&neighbours, element, job->operands[k].has_elements);
      neighbours.signed_ints |=
          job->operands[k].has_elements && clwrap_element_has (element, has_signed_ints);
      neighbours.longs |= clwrap_element_has (element, has_longs);
    }
  for (guint k = 0; k < spec->n_formulas; k++)
    note (&neighbours, spec->formulas[k].value,
          k >= spec->n_operators || !clwrap_op_is_arg (spec->operators[k].op));
  return neighbours;
}

/* A number with no type in C, as from a program that was built against release 1.0, is the
 * narrowest that holds its value. */
static ClwrapType
type_of_unsigned (const ClwrapArg *arg, const Neighbours *neighbours)
{
  gsize size = CLWRAP_TYPE_SIZE (arg->type);
  gboolean fits_long = arg->value.u <= G_MAXINT64;

  if (size == 8)
    return neighbours->signed_ints && fits_long ? CLWRAP_LONG : CLWRAP_ULONG;
  if (size > 0 && size < 4 && arg->value.u <= G_MAXINT32)
    return neighbours->wide ? CLWRAP_LONG : CLWRAP_INT;
  if (size == 4 && neighbours->longs && fits_long)
    return CLWRAP_LONG;
  return neighbours->wide || arg->value.u > G_MAXUINT32 ? CLWRAP_ULONG : CLWRAP_UINT;
}

static ClwrapType
type_of (const ClwrapArg *arg, const Neighbours *neighbours, gboolean has_fp64)
{
  if (arg->tag == CLWRAP_ARG_UNSIGNED)
    return type_of_unsigned (arg, neighbours);
  if (arg->tag == CLWRAP_ARG_REAL)
    return neighbours->doubles || (arg->type == CLWRAP_DOUBLE && has_fp64 && !neighbours->floats)
               ? CLWRAP_DOUBLE
               : CLWRAP_FLOAT;
  return neighbours->wide || CLWRAP_TYPE_SIZE (arg->type) == 8
                 || arg->value.i != (gint32) arg->value.i
             ? CLWRAP_LONG
             : CLWRAP_INT;
}

void
clwrap_numbers_choose_types (ClwrapJob *job)
{
  Neighbours neighbours = find_neighbours (job);

  for (guint k = 0; k < job->spec.n_operands; k++)
    if (clwrap_arg_is_number (&job->operands[k].arg))
      job->spec.operands[k].element.type =
          type_of (&job->operands[k].arg, &neighbours, job->spec.has_fp64);
}

ClwrapType
clwrap_numbers_find_compared_type (const ClwrapJob *job)
{
  ClwrapType common = CLWRAP_LONG;

  for (guint k = 0; k < job->spec.n_operands; k++)
    {
      ClwrapType type = job->operands[k].arg.tag == CLWRAP_ARG_REAL
                            ? CLWRAP_FLOAT
                            : job->spec.operands[k].element.type;

      if (type == CLWRAP_DOUBLE || (type == CLWRAP_FLOAT && common != CLWRAP_DOUBLE)
          || (type == CLWRAP_ULONG && common == CLWRAP_LONG))
        common = type;
    }
  return common;
}
