/* What a walk does at the pragmas that change what is included later. */
#pragma once

#include "source/pass.h"

/* operand is what follows pop_macro. */
void clwrap_pass_pop_macro (ClwrapPass *pass, const char *operand);

/* Notes that the file is not to be read again. */
void clwrap_pass_note_once (ClwrapPass *pass, const ClwrapFrame *frame);

/* Copies the text between two directives, which starts on `line`. */
void clwrap_pass_copy_code (ClwrapPass *pass, const ClwrapFrame *frame, gsize start, gsize end,
                            guint line);
