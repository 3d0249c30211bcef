/* Plain C memory as an argument: an array wraps it for the length of one call. */
#pragma once

#include "launch/call.h"

/* Gives each slot of host memory its array.  On failure too, end with clwrap_host_memory_end(). */
gboolean clwrap_host_memory_begin (const ClwrapClosure *closure, ClwrapSlot *slots, GError **error);

/* Fetches the results if the kernel was launched, and waits until the memory is the caller's.
 */
gboolean clwrap_host_memory_end (const ClwrapClosure *closure, ClwrapSlot *slots, gboolean launched,
                                 GError **error);
