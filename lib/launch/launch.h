/* A launch on its way to the driver. */
#pragma once

#include "launch/call.h"
#include "launch/geometry.h"

typedef struct
{
  ClwrapOperation operation;
  ClwrapKernel *kernel;
  ClwrapSlot *slots;
  ClwrapGeometry geometry;
  guint refused;        /* the argument that the driver would not take, or G_MAXUINT */
  cl_event *bulk_event; /* if set, gets the event of the first of two commands */
} ClwrapLaunch;

/* Sets the arguments and queues the kernel, under the queue's lock. */
cl_int clwrap_launch_enqueue (ClwrapLaunch *launch, cl_event *event);
