/* What the benchmarks of launches and memory share.  Any failure ends the program. */
#pragma once

#include <clwrap/interop.h>

G_BEGIN_DECLS

extern GError *error;

void need (gboolean succeeded, const char *what);

#define NEED(call) need ((call) ? TRUE : FALSE, #call)
#define NEED_CL(call) need ((call) == CL_SUCCESS, #call)

/* bench-core.cl on one context, and the same built afresh on a cl_context of its own. */
typedef struct
{
  ClwrapContext *context;
  ClwrapProgram *program;
  cl_context raw_context;
  cl_command_queue raw_queue;
  cl_program raw_program;
} Sides;

/* Prints a heading with the default device's name. */
Sides sides_open (const char *title);
void sides_close (Sides *sides);

cl_mem raw_buffer (const Sides *sides, cl_mem_flags flags, gsize bytes);

/* One way to do the job.  It returns the seconds that count. */
typedef double (*Contender) (gpointer data);

double seconds_now (void);

/* Runs the contenders in turn, round after round, and gives each one's median. */
void race (const Contender *contenders, guint count, guint rounds, gpointer data, double *medians);

G_END_DECLS
