/* The state of one sequence, for the files that take its steps. */
#pragma once

#include <clwrap/interop.h>

#include "model/ledger.h"
#include "model/model.h"

#define N_CONTEXTS 3
#define N_SUBJECTS 4
#define N_VIEWS 10
#define N_THREADS 4
#define LARGEST_SMALL_ARRAY 2048
#define LARGE_ARRAY ((gsize) 1 << 19)

/* In elements: a multiple of every device's alignment for sub-buffers. */
#define ALIGNED ((gsize) 128)

typedef struct
{
  ClwrapContext *context;
  Places place;
  cl_command_queue own_queue; /* for borrowers, or NULL if they use the context's */
  ClwrapKernel *set, *blend;
  ClwrapKernel *paint, *sample; /* NULL without images */
} Station;

struct _World
{
  WorldFlags flags;
  Station stations[N_CONTEXTS];
  Places sharing;
  gboolean images;
  Tally tally;
};

/* The arrays that threads share.  Each has some columns of the first, and a range of the second. */
#define COMMON_ROWS 64
#define COMMON_COLS 256
typedef struct
{
  ClwrapArray *matrix, *line;
} Common;

/* An array under test, with the memory that it was made from. */
typedef struct
{
  Ledger ledger;
  const Station *home;
  ClwrapArray *array;
  ClwrapImage *image;
  cl_mem adopted;
  guint32 *allocation, *wrapped;
  gsize wrapped_pitch, wrapped_plane_pitch;
  gboolean has_gaps;  /* its rows lie apart, though the ledger's do not */
  gboolean is_common; /* other threads use the rest of its parent */
} Subject;

typedef struct
{
  ClwrapArray *array;
  Subject *subject;
  Patch patch;
  gboolean read_only;
} View;

typedef struct
{
  World *world;
  guint32 seed;
  guint n_steps;
  Fault fault;
  const Common *common; /* NULL unless other threads run sequences too */
  Tally tally;
  gsize largest; /* the most elements in an array */
  GRand *random;
  GString *story;
  Subject subjects[N_SUBJECTS];
  View views[N_VIEWS]; /* the first ones are the whole subjects */

  /* A mapping that outlives its step. */
  ClwrapMapping *mapping;
  View mapped;
  gboolean mapping_writes;

  guint thread; /* which part of the common arrays is its own */

  /* The step in progress. */
  GError *error;
  Allowance allowance;
  guint64 own_reads; /* the bytes that the test read through raw OpenCL */
  guint64 faults_before;
  guint64 evictions[N_CONTEXTS];
  gboolean interrupted; /* a fault made it fail */
} Sequence;

/* Prints the steps so far and aborts. */
G_NORETURN void sequence_fail (Sequence *sequence, const char *format, ...) G_GNUC_PRINTF (2, 3);

#define TELL(sequence, ...) g_string_append_printf ((sequence)->story, __VA_ARGS__)

/* A number from 0 to limit - 1. */
gsize pick (Sequence *sequence, gsize limit);

/* Whether a command may have failed on a device. */
gboolean sequence_had_failure (const Sequence *sequence);

/* The errors that a call must give one of, and those that it may give, as bits. */
typedef struct
{
  guint must, may;
} Errors;

void errors_add (Errors *errors, ClwrapError code, Answer answer);

/* Checks the outcome of a call that was given &sequence->error, and returns succeeded. */
gboolean judge (Sequence *sequence, gboolean succeeded, Errors errors);

/* Checks elements that the library has handed to the host, and that lie with these pitches. */
void check_values (Sequence *sequence, const Patch *patch, const guint32 *values, gsize pitch,
                   gsize plane_pitch);

/* subjects.c */
guint32 *subject_find_wrapped (Subject *subject, const Cell *cell);
void subject_make (Sequence *sequence, guint index);
void subject_release (Sequence *sequence, guint index);
void step_replace (Sequence *sequence);

/* views.c */
void step_view (Sequence *sequence);
const View *pick_view (Sequence *sequence);

/* steps.c */
typedef void (*Step) (Sequence *sequence);
Step pick_step (Sequence *sequence);
void step_finish (Sequence *sequence);
void end_mapping (Sequence *sequence);
void read_view (Sequence *sequence, const View *view);
