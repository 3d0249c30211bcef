/* Which copy of an array has which bytes.  The caller serialises all access to one state.
 *
 * A byte is "current" in a holder that has its latest value.  A byte that is current nowhere, and
 * is not among the zeros, is "lost". */
#pragma once

#include "coherence/box-index.h"
#include "coherence/byte-set.h"

/* A copy, as far as coherence knows it. */
typedef struct
{
  ClwrapBoxNode extent;  /* the bytes that it has room for; first, so that a node is its holder */
  ClwrapByteSet current; /* always within the extent */
  gboolean on_host;      /* the host reads and writes its memory directly */
  /* Holders with the same site copy among themselves without a transfer.  It stands for a device,
   * and is NULL for host memory that no device shares. */
  gconstpointer site;
} ClwrapHolder;

typedef struct
{
  ClwrapBoxIndex holders;
  ClwrapHolder *host;  /* has room for everything; bytes pass through it between devices */
  ClwrapByteSet zeros; /* known to be zero, so any holder can make them without a transfer */
} ClwrapCoherence;

typedef gboolean (*ClwrapHolderTest) (const ClwrapHolder *holder, gconstpointer data);

/* In these, `around` is a box that has all of the bytes.  Only holders that meet it are looked at.
 */

/* Makes writer the only holder of the bytes.  With no writer they are lost. */
void clwrap_coherence_write (ClwrapCoherence *coherence, ClwrapHolder *writer,
                             const ClwrapBox *around, const ClwrapByteSet *bytes);

/* Makes the bytes zero, and current in no holder. */
void clwrap_coherence_zero (ClwrapCoherence *coherence, const ClwrapBox *around,
                            const ClwrapByteSet *bytes);

/* Takes from bytes the zeros, and whatever is current in a holder that passes the test. */
void clwrap_coherence_remove_held (const ClwrapCoherence *coherence, const ClwrapBox *around,
                                   ClwrapByteSet *bytes, ClwrapHolderTest test, gconstpointer data);

/* A new array of the holders that may meet the box. */
GPtrArray *clwrap_coherence_list_holders (const ClwrapCoherence *coherence, const ClwrapBox *box);
