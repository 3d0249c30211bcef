/* The types of an expression's operators, and the conversions that give them C's meaning. */
#pragma once

#include "primitives/rewrite.h"

/* C's integer promotion, of a scalar. */
ClwrapType clwrap_promoted_type (ClwrapType type);

/* C's usual arithmetic conversions, of two scalars. */
ClwrapType clwrap_common_type (ClwrapType a, ClwrapType b);

/* The signed integers that comparing two of this type gives. */
ClwrapType clwrap_truth_type (ClwrapType type);

/* The type of a term that is a number, a vector or a complex number; otherwise 0. */
ClwrapType clwrap_term_arithmetic_type (const ClwrapTerm *term);

/* Converts a term as an assignment would.  clwrap_element_converts() must hold for a known one. */
void clwrap_convert (ClwrapRewrite *rewrite, ClwrapTerm *term, ClwrapType type);

/* The same for any term, to an element that need not be a value's.  `what` names that in a mistake.
 */
void clwrap_convert_for_assignment (ClwrapRewrite *rewrite, ClwrapTerm *term, ClwrapElement element,
                                    const char *what);

/* These return the whole term.  `piece` is the operator's. */
ClwrapTerm clwrap_apply_unary (ClwrapRewrite *rewrite, guint piece, ClwrapTerm operand);
ClwrapTerm clwrap_apply_binary (ClwrapRewrite *rewrite, ClwrapTerm left, guint piece,
                                ClwrapTerm right);
ClwrapTerm clwrap_apply_conditional (ClwrapRewrite *rewrite, ClwrapTerm condition, ClwrapTerm yes,
                                     ClwrapTerm no);
