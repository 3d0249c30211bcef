/* LAYER_STRICT_ORDER: finding commands that meet on a buffer with nothing to order them.
 *
 * PoCL and NVIDIA order such commands by themselves, so there the mistake gives the right values.
 * Each queue and each event has a vector clock: the last command of every queue that it follows. */
#include "layer/internal.h"

/* For each queue, by its number, the last command that the host has seen end. */
static GArray *ended;

static gboolean
follows (const GArray *clock, Tick tick)
{
  if (tick.serial <= g_array_index (ended, guint64, tick.queue))
    return TRUE;
  for (guint i = 0; i < clock->len; i++)
    if (g_array_index (clock, Tick, i).queue == tick.queue)
      return tick.serial <= g_array_index (clock, Tick, i).serial;
  return FALSE;
}

/* Also drops what has ended, which keeps clocks short. */
static void
advance (GArray **clock, Tick tick)
{
  if (*clock == NULL)
    *clock = g_array_new (FALSE, FALSE, sizeof (Tick));
  if (follows (*clock, tick))
    return;
  for (guint i = (*clock)->len; i-- > 0;)
    {
      Tick old = g_array_index (*clock, Tick, i);

      if (old.queue == tick.queue || old.serial <= g_array_index (ended, guint64, old.queue))
        g_array_remove_index_fast (*clock, i);
    }
  g_array_append_val (*clock, tick);
}

static void
note_ended (const GArray *clock)
{
  for (guint i = 0; clock != NULL && i < clock->len; i++)
    {
      Tick tick = g_array_index (clock, Tick, i);
      guint64 *last = &g_array_index (ended, guint64, tick.queue);

      *last = MAX (*last, tick.serial);
    }
}

/* A buffer's clock holds its readers since the last write. */
static void
use_memory (const Command *command, const Handle *queue, cl_mem object, gboolean writes)
{
  Handle *memory = handle_find (object);

  if (memory != NULL && memory->parent != NULL)
    memory = handle_find (memory->parent);
  if (memory == NULL)
    return;
  if (memory->last.serial != 0 && !follows (queue->clock, memory->last))
    g_error ("%s may overtake a write on another queue", command->function);
  if (!writes)
    {
      advance (&memory->clock, queue->last);
      return;
    }
  for (guint i = 0; memory->clock != NULL && i < memory->clock->len; i++)
    if (!follows (queue->clock, g_array_index (memory->clock, Tick, i)))
      g_error ("%s may overtake a read on another queue", command->function);
  g_clear_pointer (&memory->clock, g_array_unref);
  memory->last = queue->last;
}

static void
take_turn (const Command *command, Handle *queue)
{
  if (ended == NULL)
    ended = g_array_new (FALSE, TRUE, sizeof (guint64));
  if (queue->last.serial++ == 0)
    {
      queue->last.queue = ended->len;
      g_array_set_size (ended, ended->len + 1);
    }
  advance (&queue->clock, queue->last);
  for (cl_uint i = 0; i < command->n_waits; i++)
    {
      const GArray *clock = handle_find (command->waits[i])->clock;

      for (guint k = 0; clock != NULL && k < clock->len; k++)
        advance (&queue->clock, g_array_index (clock, Tick, k));
    }
}

void
order_note_command (const Command *command)
{
  const Handle *kernel = handle_find (command->kernel);
  Handle *queue = handle_find (command->queue);

  if (!plays (LAYER_STRICT_ORDER))
    return;
  take_turn (command, queue);
  use_memory (command, queue, command->reads, FALSE);
  use_memory (command, queue, command->writes, TRUE);
  for (guint i = 0; kernel != NULL && kernel->arguments != NULL && i < kernel->arguments->len; i++)
    {
      const Argument *argument = &g_array_index (kernel->arguments, Argument, i);

      use_memory (command, queue, argument->memory, argument->written);
    }
  if (command->event != NULL)
    handle_find (*command->event)->clock = g_array_copy (queue->clock);
  if (command->blocking)
    note_ended (queue->clock);
}

void
order_note_ended (cl_uint n_events, const cl_event *events)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  for (cl_uint i = 0; i < n_events; i++)
    if (handle_find (events[i]) != NULL)
      note_ended (handle_find (events[i])->clock);
}

gboolean
order_may_write (cl_kernel kernel, cl_uint index)
{
  cl_kernel_arg_type_qualifier type;
  cl_kernel_arg_access_qualifier access;

  return plays (LAYER_STRICT_ORDER)
         && below.clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type,
                                      &type, NULL)
                == CL_SUCCESS
         && below.clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access,
                                      &access, NULL)
                == CL_SUCCESS
         && !(type & CL_KERNEL_ARG_TYPE_CONST) && access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
}
