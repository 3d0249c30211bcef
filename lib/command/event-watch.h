/* Learning that an event has ended, without clSetEventCallback().  It is for drivers with
 * CLWRAP_QUIRK_FAULTY_CALLBACKS. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

typedef void (CL_CALLBACK *ClwrapEventCallback) (cl_event event, cl_int status, void *data);

/* As clSetEventCallback() for CL_COMPLETE.  A thread of the library's calls back, with no event. */
cl_int clwrap_event_watch (cl_event event, ClwrapEventCallback callback, void *data);
