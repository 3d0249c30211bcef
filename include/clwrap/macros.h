/** @file
 * What every public header needs. */
#pragma once

#include <glib.h>

/** Marks a function that the library exports. */
#define CLWRAP_API __attribute__ ((visibility ("default")))
