/* Where a driver departs from the specification or from the others.  quirks.c says which does. */
#pragma once

#include <clwrap/device.h>

typedef enum
{
  /* -cl-kernel-arg-info breaks the build of a program that has a kernel with no parameters. */
  CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS = 1 << 0,
  /* Asking for the binary compiles every kernel, and a binary taken after the launches holds the
   * code for their local sizes too. */
  CLWRAP_QUIRK_COSTLY_BINARY = 1 << 1,
  /* Each new local size compiles the kernel again, so few should be used. */
  CLWRAP_QUIRK_COMPILES_PER_LOCAL_SIZE = 1 << 2,
  /* CL_KERNEL_WORK_GROUP_SIZE is at most 256, or 32, though most kernels run in larger groups. */
  CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE = 1 << 3,
  /* It passes on its server's CL_DEVICE_HOST_UNIFIED_MEMORY, though a network lies between. */
  CLWRAP_QUIRK_OVERSTATES_SHARING = 1 << 4,
  /* A launch on a new sub-buffer crashes if the device has written to the parent. */
  CLWRAP_QUIRK_BROKEN_SUB_BUFFERS = 1 << 5,
  /* Transfers of rectangles and of images go wrong unless the host's rows are packed. */
  CLWRAP_QUIRK_BROKEN_HOST_PITCH = 1 << 6,
  /* A work-item's loops end, with no error, after 65,535 turns in all. */
  CLWRAP_QUIRK_CUTS_LOOPS_SHORT = 1 << 7,
  /* CL_KERNEL_LOCAL_MEM_SIZE is twice what the kernel declares. */
  CLWRAP_QUIRK_DOUBLES_LOCAL_MEMORY = 1 << 8,
  /* A buffer's first contents are sent with the first command that uses it, and a read on another
   * queue does not wait for them. */
  CLWRAP_QUIRK_SENDS_CONTENTS_LATE = 1 << 9,
  /* Sub-buffers that overlap give wrong values, and crash when one is released. */
  CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS = 1 << 10,
  /* It crashes if two threads wait for commands at once, so the library starts none that do. */
  CLWRAP_QUIRK_NOT_THREAD_SAFE = 1 << 11,
  /* It starts a command as soon as that is enqueued, so a flush would only cost time. */
  CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH = 1 << 12,
  /* Most of a small build goes into reading the declarations of the built-in functions.  It leaves
   * them out if the flags define _OPENCL_H_. */
  CLWRAP_QUIRK_COSTLY_DECLARATIONS = 1 << 13,
  /* It calls an event's callback up to 20 ms late.  Asking for one can also deadlock it, if a
   * download into unpinned memory is in flight. */
  CLWRAP_QUIRK_FAULTY_CALLBACKS = 1 << 14,
  /* It refuses to queue an unmap until the map has run. */
  CLWRAP_QUIRK_UNMAPS_ONLY_ENDED_MAPS = 1 << 15,
  /* The programs of a process that have the same code and flags share their variables. */
  CLWRAP_QUIRK_SHARES_VARIABLES = 1 << 16,
  /* Until a buffer is first used on the device, what was written through one sub-buffer is lost
   * when an overlapping one is used, even after the first has been released. */
  CLWRAP_QUIRK_DETACHES_EARLY_SUB_BUFFERS = 1 << 17,
  /* A buffer over host memory is a copy, which each map and unmap renews, unless its size is a
   * multiple of CLWRAP_CACHE_LINE. */
  CLWRAP_QUIRK_SHARES_WHOLE_CACHE_LINES = 1 << 18,
  /* It reports unified memory, but a buffer over host memory is always such a copy. */
  CLWRAP_QUIRK_COPIES_HOST_POINTERS = 1 << 19,
  /* The build log lists the compiler's stages, even if nothing is wrong. */
  CLWRAP_QUIRK_LOGS_BUILD_STAGES = 1 << 20,
  /* CL_DEVICE_MAX_WORK_GROUP_SIZE is only a default: a kernel that requires more gets it. */
  CLWRAP_QUIRK_RUNS_LARGER_REQUIRED_GROUPS = 1 << 21,
  /* Copies of a struct go wrong if the compiler pads it. */
  CLWRAP_QUIRK_MISCOPIES_PADDED_STRUCTS = 1 << 22,
  /* It aborts if a kernel runs on two queues at once, with an offset on only one.  Programs with
   * the same code and flags count as one. */
  CLWRAP_QUIRK_CONFUSES_CONCURRENT_OFFSETS = 1 << 23,
  /* It refuses a launch with a buffer for a parameter that has ever had shared virtual memory. */
  CLWRAP_QUIRK_KEEPS_SVM_PARAMETERS = 1 << 24,
  /* For a CPU, it now and then compiles a kernel so that all of a work-group's items get a value
   * that only the last one should.  Whether it does depends on the addresses that malloc() gives.
   */
  CLWRAP_QUIRK_MISCOMPILES_WORK_GROUPS = 1 << 25,
} ClwrapQuirks;

#define CLWRAP_CACHE_LINE 64

ClwrapQuirks clwrap_quirks_for (ClwrapDevice *device);

/* The name of one quirk, for a report. */
const char *clwrap_quirk_name (ClwrapQuirks quirk);
