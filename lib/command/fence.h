/* Putting a fence together. */
#pragma once

#include <clwrap/fence.h>

#include "command/queue.h"

/* A fence for these commands, which the driver is told to start.  With none it is done. */
ClwrapFence *clwrap_fence_new_for_commands (const ClwrapQueuePoint *commands, guint count,
                                            GError **error);
