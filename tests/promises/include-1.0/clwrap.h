/** @file
 * The one header to include.  It does not pull in `CL/cl.h`; `clwrap/interop.h` does. */
#pragma once

#include <clwrap/version.h>
#include <clwrap/error.h>
#include <clwrap/type.h>
#include <clwrap/device.h>
#include <clwrap/context.h>
#include <clwrap/counter.h>
#include <clwrap/profile.h>
#include <clwrap/array.h>
#include <clwrap/placement.h>
#include <clwrap/image.h>
#include <clwrap/build-options.h>
#include <clwrap/precision.h>
#include <clwrap/program.h>
#include <clwrap/range.h>
#include <clwrap/argument.h>
#include <clwrap/kernel.h>
#include <clwrap/op.h>
#include <clwrap/primitives.h>
#include <clwrap/candidate.h>
#include <clwrap/tuner.h>
