/* Staging: large transfers of unpinned memory.  Several threads copy it through small pinned chunks
 * while the device moves the chunks before, which is faster than a driver's own single thread. */
#pragma once

#include "command/queue.h"

#define CLWRAP_STAGING_THRESHOLD ((gsize) 8 << 20)

/* Tells whether the family has, or can now get, the pinned memory to stage with.  It may wait. */
gboolean clwrap_staging_is_ready (ClwrapFamily *family);

/* Moves bytes between host and buffer on queue, and waits. */
gboolean clwrap_staging_run (ClwrapFamily *family, ClwrapQueue *queue, gboolean is_upload,
                             cl_mem buffer, gsize offset, guchar *host, gsize bytes,
                             GError **error);
