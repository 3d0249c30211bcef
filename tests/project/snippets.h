/* The variables that fragments of code in the manual may take for granted. */
#pragma once

#include <clwrap/interop.h>

extern ClwrapContext *context;
extern ClwrapBuildOptions *options;
extern ClwrapProgram *program;
extern ClwrapKernel *kernel, *saxpy;
extern ClwrapArray *array, *x, *y, *u, *next, *in, *out, *large, *count, *grid, *particles;
extern ClwrapFence *fence;
typedef struct
{
  float x, y, z, mass;
} Particle;
extern ClwrapTuner *tuner;
extern ClwrapCandidate *best;
extern float a, rate, *xs, *ys;
extern double seconds;
extern gsize n;
extern char *summary;
extern ClwrapRunFunc run_both;
extern int state;
