/* Launches that may be cut: those of a team, and those whose arguments follow the range.  Each
 * piece becomes an ordinary launch, on parts or on views of the arrays. */
#pragma once

#include "launch/call.h"

gboolean clwrap_cut_launch_applies (const ClwrapFunction *function, const ClwrapRange *range,
                                    const ClwrapSlot *slots);

/* For arguments that fit, alone and together. */
gboolean clwrap_cut_launch_run (ClwrapKernel *kernel, const ClwrapRange *range, ClwrapSlot *slots,
                                GError **error);
