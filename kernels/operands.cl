/* The arrays and numbers of an expression.  The host defines RESULT, and OPERANDS (array, single,
 * number), which applies one of three macros to the type and position of each operand.  It puts the
 * body of clwrap_expression() after all the kernels, where a mistake in it can upset nothing else.
 */

#define POINTER_PARAM(type, k) , global const type *operand##k
#define NUMBER_PARAM(type, k) , type operand##k
#define OPERAND(type, k) , operand##k
#define OPERAND_AT_I(type, k) , operand##k[i]
#define OPERAND_AT_0(type, k) , operand##k[0]

#define SOURCE_PARAMS ulong cols OPERANDS (POINTER_PARAM, POINTER_PARAM, NUMBER_PARAM)
#define SOURCE_ARGS cols OPERANDS (OPERAND, OPERAND, OPERAND)
#define ELEMENT_PARAMS OPERANDS (NUMBER_PARAM, NUMBER_PARAM, NUMBER_PARAM)
#define ELEMENT_ARGS OPERANDS (OPERAND_AT_I, OPERAND_AT_0, OPERAND)

/* A stencil passes its window as one more parameter. */
#ifndef WINDOW_PARAM

FUNCTION RESULT clwrap_expression (ulong i, ulong row, ulong col ELEMENT_PARAMS);

/* The divisions vanish unless the expression uses row or col. */
FUNCTION RESULT
evaluate (ulong i, SOURCE_PARAMS)
{
  return clwrap_expression (i, i / cols, i % cols ELEMENT_ARGS);
}

#define VALUE(i) evaluate (i, SOURCE_ARGS)
#endif
