/* Wraps the host memory among a launch's arguments in arrays, and fetches the results. */
#include "launch/host-memory.h"

#include "memory-object/array.h"

static gboolean
is_written (const ClwrapSlot *slot)
{
  return slot->access != CLWRAP_READ;
}

/* Outputs in one place are one buffer, as arrays would be.  An input there is a copy taken before.
 */
static ClwrapArray *
wrap (const ClwrapFunction *function, const ClwrapSlot *slots, guint index, GError **error)
{
  const ClwrapSlot *slot = &slots[index];
  ClwrapAccess access = slot->access;
  gboolean isolated = !is_written (slot) && function->signature->params[index].writes;

  for (guint i = 0; i < function->signature->n_params; i++)
    {
      if (i == index || clwrap_call_host_overlap (slot, &slots[i]) == CLWRAP_OVERLAP_NONE)
        continue;
      if (is_written (slot) != is_written (&slots[i]))
        isolated = TRUE;
      else if (is_written (slot) && i < index)
        return clwrap_array_ref (slots[i].array);
      else
        access |= slots[i].access;
    }
  return clwrap_array_wrap_argument (function->context, slot->arg->type, (gsize) slot->arg->count,
                                     (gpointer) slot->arg->value.pointer, access, isolated, error);
}

gboolean
clwrap_host_memory_begin (const ClwrapClosure *closure, ClwrapSlot *slots, GError **error)
{
  guint n_params = closure->function->signature->n_params;

  for (guint i = 0; i < n_params; i++)
    if (slots[i].arg->tag == CLWRAP_ARG_HOST
        && (slots[i].array = wrap (closure->function, slots, i, error)) == NULL)
      {
        clwrap_call_blame (closure, i, error);
        return FALSE;
      }
  return TRUE;
}

gboolean
clwrap_host_memory_end (const ClwrapClosure *closure, ClwrapSlot *slots, gboolean launched,
                        GError **error)
{
  guint n_params = closure->function->signature->n_params;
  gboolean succeeded = launched;

  for (guint i = 0; succeeded && i < n_params; i++)
    if (slots[i].arg->tag == CLWRAP_ARG_HOST && is_written (&slots[i])
        && !(succeeded = clwrap_array_fetch_result (slots[i].array, error)))
      clwrap_call_blame (closure, i, error);
  for (guint i = 0; i < n_params; i++)
    if (slots[i].arg->tag == CLWRAP_ARG_HOST)
      g_clear_pointer (&slots[i].array, clwrap_array_unref);
  return succeeded;
}
