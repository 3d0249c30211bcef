/* Random sequences of calls on arrays, checked step by step against plain C. */
#pragma once

#include <clwrap.h>

/* Three contexts, with the kernels that the sequences launch. */
typedef struct _World World;

typedef enum
{
  WORLD_ZERO_COPY = 1 << 0,
  WORLD_SIBLING = 1 << 1, /* the third context is a sibling of the first */
  WORLD_LARGE = 1 << 2,   /* arrays of megabytes, which take other paths through the transfers */
  /* Borrowers use the contexts' own queues, which changes how those are flushed and waited for. */
  WORLD_LENDS_QUEUES = 1 << 3,
} WorldFlags;

/* The first context is on the default device.  The second is on another platform if there is one,
 * or else on another device if there is one.  The layer must be installed. */
World *world_new (WorldFlags flags);
void world_free (World *world);

typedef enum
{
  FAULT_NONE,
  FAULT_REFUSAL,   /* the driver refuses a call */
  FAULT_NO_MEMORY, /* it does so for lack of memory, from which the library tries to recover */
  FAULT_ON_DEVICE, /* it accepts a command, which then fails */
} FaultKind;

typedef struct
{
  FaultKind kind;
  guint64 skip; /* the calls or commands that pass first */
} Fault;

/* Arms the layer with a fault. */
void fault_arm (Fault fault);

/* Runs one sequence, and returns whether it got as far as the fault.  On any departure from the
 * model it prints the steps and aborts. */
gboolean world_run (World *world, guint32 seed, guint n_steps, Fault fault);

/* Runs one sequence on each of several threads.  They share the contexts, kernels and budgets, and
 * each has its own part of two common arrays.  Values and errors are checked, but not traffic. */
void world_run_threads (World *world, guint32 seed, guint n_steps);

/* What all sequences so far have done, to show that they test something. */
typedef struct
{
  guint64 steps, refusals, evictions;
  guint64 moved, stale; /* the bytes that crossed, and those that the model allowed */
} Tally;

Tally world_get_tally (const World *world);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (World, world_free)
