/* Changes to, and questions about, which copy has which bytes. */
#include "coherence/state.h"

typedef struct
{
  ClwrapHolder *writer;
  const ClwrapByteSet *bytes;
} Write;

typedef struct
{
  ClwrapByteSet *bytes;
  ClwrapHolderTest test;
  gconstpointer data;
} Removal;

static gboolean
invalidate (ClwrapBoxNode *node, gpointer data)
{
  ClwrapHolder *holder = (ClwrapHolder *) node;
  const Write *write = data;

  if (holder != write->writer)
    clwrap_set_remove (&holder->current, write->bytes);
  return FALSE;
}

void
clwrap_coherence_write (ClwrapCoherence *coherence, ClwrapHolder *writer, const ClwrapBox *around,
                        const ClwrapByteSet *bytes)
{
  clwrap_box_index_search (&coherence->holders, around, invalidate, &(Write){ writer, bytes });
  clwrap_set_remove (&coherence->zeros, bytes);
  if (writer != NULL)
    clwrap_set_add (&writer->current, bytes);
}

void
clwrap_coherence_zero (ClwrapCoherence *coherence, const ClwrapBox *around,
                       const ClwrapByteSet *bytes)
{
  clwrap_box_index_search (&coherence->holders, around, invalidate, &(Write){ NULL, bytes });
  clwrap_set_add (&coherence->zeros, bytes);
}

static gboolean
remove_held (ClwrapBoxNode *node, gpointer data)
{
  const ClwrapHolder *holder = (ClwrapHolder *) node;
  const Removal *removal = data;

  if (removal->test (holder, removal->data))
    clwrap_set_remove (removal->bytes, &holder->current);
  return clwrap_set_is_empty (removal->bytes);
}

void
clwrap_coherence_remove_held (const ClwrapCoherence *coherence, const ClwrapBox *around,
                              ClwrapByteSet *bytes, ClwrapHolderTest test, gconstpointer data)
{
  clwrap_set_remove (bytes, &coherence->zeros);
  clwrap_box_index_search (&coherence->holders, around, remove_held,
                           &(Removal){ bytes, test, data });
}

static gboolean
append_holder (ClwrapBoxNode *node, gpointer holders)
{
  g_ptr_array_add (holders, node);
  return FALSE;
}

GPtrArray *
clwrap_coherence_list_holders (const ClwrapCoherence *coherence, const ClwrapBox *box)
{
  GPtrArray *holders = g_ptr_array_new ();

  clwrap_box_index_search (&coherence->holders, box, append_holder, holders);
  return holders;
}
