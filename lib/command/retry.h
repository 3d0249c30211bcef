/* The library's one rule for a call that the driver refuses.
 *
 * A refusal normally goes back to the caller, who has lost nothing and may call again.  Some work
 * cannot be handed back: a wait, the rest of a launch that has begun, or saving data at a release.
 * That is tried once more, since drivers also refuse for passing reasons such as lack of memory. */
#pragma once

#include <glib.h>

/* A zeroed struct, for one piece of work. */
typedef struct
{
  guint refusals;
} ClwrapRetry;

/* Counts a refusal, and tells whether to try again. */
static inline gboolean
clwrap_retry_after_refusal (ClwrapRetry *retry)
{
  return ++retry->refusals < 2;
}
