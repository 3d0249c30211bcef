/* What a walk does at #if, #elif, #else and #endif. */
#pragma once

#include "source/pass.h"

void clwrap_pass_close_conditional (ClwrapPass *pass);

void clwrap_pass_follow_conditional (ClwrapPass *pass, const ClwrapFrame *frame,
                                     const ClwrapDirective *directive);
