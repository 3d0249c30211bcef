/* What a walk does at #line. */
#pragma once

#include "source/pass.h"

/* Generated sources have #line of their own, which must outlast the next include. */
void clwrap_pass_follow_line (ClwrapPass *pass, ClwrapFrame *frame,
                              const ClwrapDirective *directive);
