/* Carrying out what coherence plans.  The storage is locked throughout. */
#pragma once

#include "memory-object/storage.h"

/* Why bytes move, kept in parts since it is rarely printed. */
typedef struct
{
  const char *action; /* "reading the array", or a kernel's label */
  const char *param;  /* the declaration of the kernel's parameter, or NULL */
} ClwrapReason;

typedef struct
{
  ClwrapContext *context; /* whose device needs the bytes; NULL for the host */
  ClwrapReason why;
  gboolean background; /* keep off the launch queue, and wait for as little as possible */
  gboolean skips_lost;
} ClwrapTransfer;

/* Makes wanted current in target.  Commands may still be in flight on return. */
gboolean clwrap_transfer_update (const ClwrapTransfer *transfer, ClwrapCopy *target,
                                 const ClwrapSpanSet *wanted, GError **error);

/* Waits until the host may touch these bytes of its copy, which must have its memory. */
gboolean clwrap_transfer_open_host (ClwrapStorage *storage, const ClwrapSpanSet *bytes,
                                    ClwrapAccess access, GError **error);

/* All that a host access needs: memory, current bytes unless it overwrites, and the wait.  A write
 * is on record when this returns. */
gboolean clwrap_transfer_to_host (ClwrapStorage *storage, const ClwrapSpanSet *bytes,
                                  ClwrapAccess access, const char *action, GError **error);

/* Orders the next command on queue after those on a device's copy, or a shared one. */
gboolean clwrap_transfer_open_device (ClwrapCopy *copy, ClwrapQueue *queue, gboolean writes,
                                      GError **error);
