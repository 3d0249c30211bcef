/* The OpenCL C through which kernels reach a call's operands, outputs and operators. */
#pragma once

#include "primitives/spec.h"

/* Appends the declarations of the structs, which come before everything else.  descriptions are
 * from clwrap_spec_list_descriptions(). */
void clwrap_bindings_write_structs (GString *text, const ClwrapProgramSpec *spec,
                                    GPtrArray *descriptions);

/* Appends the macros that kernels/operands.cl lists. */
void clwrap_bindings_write_macros (GString *text, const ClwrapProgramSpec *spec);

/* Appends the macros that kernels/op.cl needs for operator k, and kernels/accumulator.cl for all.
 */
void clwrap_bindings_write_operator (GString *text, const ClwrapProgramSpec *spec, guint k);
void clwrap_bindings_write_accumulator (GString *text, const ClwrapProgramSpec *spec);

/* Appends the parameters in which an expression gets its operands, each after a comma. */
void clwrap_bindings_write_params (GString *text, const ClwrapProgramSpec *spec, gboolean named);

/* The type that an operator works in, which is T in kernels/op.cl. */
ClwrapElement clwrap_operator_working_type (const ClwrapOperator *combiner);

/* At least the size of an Acc in kernels/accumulator.cl. */
gsize clwrap_bindings_acc_size (const ClwrapProgramSpec *spec);
