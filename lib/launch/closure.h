/* The kernels that a program has made, and the names registered in it. */
#pragma once

#include "launch/function.h"

/* A reference to the closure that goes by this name. */
ClwrapClosure *clwrap_closure_find (ClwrapProgram *program, const char *name, GError **error);

/* bound has a pointer for each parameter, NULL where it is open; or is NULL.  All is copied. */
ClwrapClosure *clwrap_closure_new (ClwrapFunction *function, const char *label,
                                   const ClwrapArg *const *bound);
void clwrap_closure_unref (ClwrapClosure *closure);

/* Makes closure go by its label.  FALSE if that name is taken. */
gboolean clwrap_closure_register (ClwrapProgram *program, ClwrapClosure *closure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapClosure, clwrap_closure_unref)
