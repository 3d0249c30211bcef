/** @file
 * The one header to include from C++11 or later.  It adds owning handles and exceptions to
 * `clwrap.h`, and needs nothing more from the library.  See @ref cxx. */
#pragma once

#include <clwrap/handle.hpp>
#include <clwrap/array.hpp>
#include <clwrap/kernel.hpp>
#include <clwrap/tuner.hpp>
