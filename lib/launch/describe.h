/* Arguments and launches in words. */
#pragma once

#include "launch/call.h"
#include "launch/geometry.h"

/* "an array of int", for an error. */
char *clwrap_describe_argument (const ClwrapArg *arg);

/* The line for CLWRAP_DEBUG=launches. */
void clwrap_describe_launch (const ClwrapClosure *closure, const ClwrapGeometry *geometry,
                             const ClwrapSlot *slots);
