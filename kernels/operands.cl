/* The operands, expressions and outputs of a call.  lib/primitives/bindings.c defines, for them:
 *
 *   OPERAND_PARAMS, OPERAND_ARGS   what a kernel gets, each after a comma
 *   ELEMENT_PARAMS, ELEMENT_ARGS   what an expression gets at `place`, likewise
 *   OPERAND_k (place)              operand k as it lies in memory, of the type IN for operand 0
 *   EACH_RESULT (X), RESULT_k      X (k) for each expression, and the type of its value
 *   EACH_TARGET (X), STORED_k      X (k) for each output, and the type of its elements
 *   TARGET_PARAMS, TARGET_ARGS     what a kernel gets for the outputs, each before a comma
 *   TARGET_k (place), TO_STORED_k  an output's element, and a value as that
 *
 * The bodies of the expressions come after all the kernels, where a mistake in one can upset
 * nothing else.  The host also defines GRID if there are several planes, and WALKS_ROWS if anything
 * may depend on a place's row or column. */

typedef struct
{
  ulong i, plane, row, col;
} Place;

#if WALKS_ROWS

/* An inverse is ULONG_MAX divided by its number. */
#define SHAPE_PARAMS ulong cols, ulong rows, ulong inverse_cols, ulong inverse_rows
#define SHAPE_ARGS cols, rows, inverse_cols, inverse_rows

FUNCTION ulong
quotient (ulong n, ulong divisor, ulong inverse)
{
  ulong estimate = mul_hi (n, inverse);

  return estimate + (n - estimate * divisor >= divisor);
}

#else

#define SHAPE_PARAMS ulong cols, ulong rows
#define SHAPE_ARGS cols, rows
#define quotient(n, divisor, inverse) ((n) / (divisor))

#endif

/* A job may be a piece of a larger call, which the host has cut along the dimension CUT_ALONG, 0
 * for planes.  An expression then sees its place in the whole.  `cut_origin` has the piece's first
 * plane, row and column there and, if CUT_IN_ORDER, its first i.  `cut_from` has the whole's rows
 * and columns, and then a stencil's slices in its window, and before the piece's own. */
#ifdef CUT_ALONG

#define SOURCE_PARAMS SHAPE_PARAMS, ulong4 cut_origin, ulong4 cut_from OPERAND_PARAMS
#define SOURCE_ARGS SHAPE_ARGS, cut_origin, cut_from OPERAND_ARGS
#define IN_WHOLE(place) place_in_whole (place, cut_origin, cut_from)

FUNCTION Place
place_in_whole (Place place, ulong4 origin, ulong4 whole)
{
  place.plane += origin.x;
  place.row += origin.y;
  place.col += origin.z;
  place.i =
      CUT_IN_ORDER ? place.i + origin.w : (place.plane * whole.x + place.row) * whole.y + place.col;
  return place;
}

#else

#define SOURCE_PARAMS SHAPE_PARAMS OPERAND_PARAMS
#define SOURCE_ARGS SHAPE_ARGS OPERAND_ARGS
#define IN_WHOLE(place) (place)

#endif

/* The divisions vanish unless something uses more than i. */
FUNCTION Place
find_place (ulong i, SHAPE_PARAMS)
{
  ulong line = quotient (i, cols, inverse_cols);
  ulong plane = GRID ? quotient (line, rows, inverse_rows) : 0;
  Place place = { i, plane, line - plane * rows, i - line * cols };

  return place;
}

#define PLACE(i) find_place (i, SHAPE_ARGS)

FUNCTION Place
place_to_the_right (Place place, ulong distance)
{
  place.i += distance;
  place.col += distance;
  return place;
}

/* For an output that is indexed by i alone. */
FUNCTION Place
place_in_sequence (ulong i)
{
  Place place = { i, 0, 0, 0 };

  return place;
}

/* Runs a statement, which may use k and `place`, for `count` places that are `step` apart.  If they
 * are in one row it divides only once, and a CPU can vectorize the loop. */
#define EACH_PLACE(k, first, count, step, statement)                                              \
  {                                                                                               \
    Place start = PLACE (first);                                                                  \
                                                                                                  \
    if (!WALKS_ROWS || start.col + ((count) -1) * (step) < cols)                                  \
      EACH (k, count)                                                                             \
        {                                                                                         \
          Place place =                                                                           \
              WALKS_ROWS ? place_to_the_right (start, k * (step)) : PLACE ((first) + k * (step)); \
                                                                                                  \
          statement;                                                                              \
        }                                                                                         \
    else                                                                                          \
      EACH (k, count)                                                                             \
        {                                                                                         \
          Place place = PLACE ((first) + k * (step));                                             \
                                                                                                  \
          statement;                                                                              \
        }                                                                                         \
  }

/* A stencil's expression gets its window too. */
#ifndef WINDOW_PARAM
#define WINDOW_PARAM
#define WINDOW_ARG
#endif

#define DECLARE_EXPRESSION(k)                                               \
  FUNCTION RESULT_##k clwrap_expression_##k (ulong i, ulong row, ulong col, \
                                             ulong clwrap_plane ELEMENT_PARAMS WINDOW_PARAM);
#define DECLARE_VALUE(k) RESULT_##k value##k;
#define COMPUTE_VALUE(k) \
  values.value##k =      \
      clwrap_expression_##k (seen.i, seen.row, seen.col, seen.plane ELEMENT_ARGS WINDOW_ARG);

EACH_RESULT (DECLARE_EXPRESSION)

/* What the expressions give at one place. */
typedef struct
{
  EACH_RESULT (DECLARE_VALUE)
} Values;

FUNCTION Values
evaluate (Place place, SOURCE_PARAMS WINDOW_PARAM)
{
  Place seen = IN_WHOLE (place);
  Values values;

  EACH_RESULT (COMPUTE_VALUE)
  return values;
}

#define VALUES(place) evaluate (place, SOURCE_ARGS)
#define VALUE(i) VALUES (PLACE (i)).value0
