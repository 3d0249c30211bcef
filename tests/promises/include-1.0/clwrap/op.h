/** @file
 * Operators for reductions and scans. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup op Operators
 * @ingroup primitives
 * An operator belongs to no context and no type: it works in the type of each call's result.
 * @{ */

/** An associative operator and its identity.  It never changes. */
typedef struct _ClwrapOp ClwrapOp;

/** The operators that the library supplies. */
typedef enum
{
  CLWRAP_BUILTIN_SUM = 1,     /**< See #CLWRAP_OP_SUM. */
  CLWRAP_BUILTIN_PRODUCT = 2, /**< See #CLWRAP_OP_PRODUCT. */
  CLWRAP_BUILTIN_MIN = 3,     /**< See #CLWRAP_OP_MIN. */
  CLWRAP_BUILTIN_MAX = 4,     /**< See #CLWRAP_OP_MAX. */
  CLWRAP_BUILTIN_ARG_MIN = 5, /**< See #CLWRAP_OP_ARG_MIN. */
  CLWRAP_BUILTIN_ARG_MAX = 6, /**< See #CLWRAP_OP_ARG_MAX. */
} ClwrapBuiltinOp;

/** What the caller promises about an operator. */
typedef enum
{
  CLWRAP_OP_ORDERED = 0,          /**< Nothing: `a` always comes before `b` in the array. */
  CLWRAP_OP_COMMUTATIVE = 1 << 0, /**< The order does not matter, so a reduction is faster. */
} ClwrapOpFlags;

/** Addition.  Integers wrap, and floats keep their accuracy at any length. */
#define CLWRAP_OP_SUM (clwrap_op_get_builtin (CLWRAP_BUILTIN_SUM))

/** Multiplication.  Integers wrap. */
#define CLWRAP_OP_PRODUCT (clwrap_op_get_builtin (CLWRAP_BUILTIN_PRODUCT))

/** The least element, or NaN if there is one. */
#define CLWRAP_OP_MIN (clwrap_op_get_builtin (CLWRAP_BUILTIN_MIN))

/** The greatest element, or NaN if there is one. */
#define CLWRAP_OP_MAX (clwrap_op_get_builtin (CLWRAP_BUILTIN_MAX))

/** The index of the first least element, or of the first NaN.  For reductions only. */
#define CLWRAP_OP_ARG_MIN (clwrap_op_get_builtin (CLWRAP_BUILTIN_ARG_MIN))

/** The index of the first greatest element, or of the first NaN.  For reductions only. */
#define CLWRAP_OP_ARG_MAX (clwrap_op_get_builtin (CLWRAP_BUILTIN_ARG_MAX))

/** Returns a built-in operator: the function under #CLWRAP_OP_SUM and its kin.  It is NULL if this
 * release does not know @p which.
 * @lent It lasts as long as the process.
 * @threadsafe @nofail */
CLWRAP_API ClwrapOp *clwrap_op_get_builtin (ClwrapBuiltinOp which);

/** Makes an operator from an OpenCL C expression in `a` and `b`, such as `a ^ b`, and one for its
 * identity, such as `0`.  Both may use `T`, the result's type.  They are compiled at first use, and
 * a mistake is reported then.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapOp *clwrap_op_new (const char *expression, const char *identity,
                                    ClwrapOpFlags flags);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapOp *clwrap_op_ref (ClwrapOp *op);

/** Gives up a reference.  It does nothing to a built-in operator.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_op_unref (ClwrapOp *op);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapOp, clwrap_op_unref)

CLWRAP_FLAGS_ (ClwrapOpFlags)

G_END_DECLS
