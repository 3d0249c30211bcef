/* State that a higher unit keeps on a context or a family, which knows nothing about it.  The state
 * must not hold a counted reference to its owner. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

#define CLWRAP_MAX_ATTACHMENTS 16

/* A unit defines one of these, statically, for each kind of state. */
typedef struct
{
  gpointer (*create) (gpointer owner);
  GDestroyNotify destroy;
  _Atomic guint slot; /* 0 until first used */
} ClwrapAttachmentKey;

typedef struct
{
  _Atomic gpointer state[CLWRAP_MAX_ATTACHMENTS];
  ClwrapAttachmentKey *order[CLWRAP_MAX_ATTACHMENTS];
  guint count;
} ClwrapAttachments;

gpointer clwrap_attachments_create (ClwrapAttachments *attachments, ClwrapAttachmentKey *key,
                                    gpointer owner);

/* The state for key, made on first use.  Takes no lock after that. */
static inline gpointer
clwrap_attachments_get (ClwrapAttachments *attachments, ClwrapAttachmentKey *key, gpointer owner)
{
  /* GCC 12 loads an atomic subscript plainly, unless it is told. */
  gpointer state = attachments->state[atomic_load (&key->slot)];

  return G_LIKELY (state != NULL) ? state : clwrap_attachments_create (attachments, key, owner);
}

/* Destroys the newest first.  A destructor may still use, or make, other attachments. */
void clwrap_attachments_clear (ClwrapAttachments *attachments);
