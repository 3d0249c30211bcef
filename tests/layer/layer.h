/* An OpenCL layer that watches the library from below, and makes the driver misbehave.
 *
 * A test links $(layer_ldadd) and calls layer_install() before anything uses OpenCL.  Any other
 * program gets the layer through OPENCL_LAYERS.  All functions are thread-safe. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Makes the loader take the layer, and aborts if it does not.  This starts the drivers, so set
 * their variables first.  Child processes inherit the layer. */
void layer_install (void);

typedef enum
{
  /* These grow until layer_reset(). */
  LAYER_CALLS,           /* all but releases, which cannot fail */
  LAYER_COMMANDS,        /* the clEnqueue calls that were accepted */
  LAYER_BYTES_TO_DEVICE, /* written to buffers and images, as ranges or rectangles */
  LAYER_BYTES_TO_HOST,
  LAYER_BYTES_ON_DEVICE, /* copied between buffers and images */
  LAYER_BYTES_BY_MAPS,   /* copied by maps and unmaps, where a role keeps a copy of host memory */
  LAYER_EVENTS,
  LAYER_FAULTS, /* calls refused and commands failed on request */

  /* These say how things stand. */
  LAYER_LIVE_HANDLES,
  LAYER_DEVICE_MEMORY, /* the bytes that count against layer_limit_memory() */
  LAYER_N_COUNTS
} LayerCount;

guint64 layer_count (LayerCount which);

/* How often a function, such as "clCreateBuffer", was called since layer_reset(). */
guint64 layer_count_calls (const char *function);

/* The live handles by kind, as in "1 context, 2 event". */
char *layer_describe_handles (void);

/* Zeroes the counts that grow, and calls off the faults that are still to come. */
void layer_reset (void);

#define LAYER_ALWAYS G_MAXUINT64

/* Lets `skip` calls of function pass, or of any function for NULL, and answers the next `times`
 * with status.  The driver does not see them. */
void layer_refuse_calls (const char *function, guint64 skip, guint64 times, int status);

/* Lets `skip` commands of function pass, or of any function for NULL.  The next one is accepted,
 * does none of its work and fails on the device.  So does each command that waits for it, or is
 * queued behind it before the next clFinish(), which succeeds.  Only events show the failure. */
void layer_fail_command (const char *function, guint64 skip);

/* Keeps the next command of function from starting, as a long launch before it would, until
 * layer_release_command().  The process ends if that takes a minute: some call waits for it. */
void layer_hold_command (const char *function);

/* Lets the oldest held command start. */
void layer_release_command (void);

/* Calls off the faults that are still to come. */
void layer_call_off (void);

/* While this is on, no call meets a fault or brings one nearer.  It is for a test's own calls. */
void layer_suspend_faults (gboolean suspend);

/* From now on any call aborts, and so does any release. */
void layer_forbid_calls (void);

/* The function that met the last fault, or NULL. */
const char *layer_last_fault (void);

/* Refuses allocations past this many bytes on all devices together; 0 lifts the limit.  Buffers in
 * host memory do not count, and devices still report all their memory. */
void layer_limit_memory (guint64 bytes);

/* Ways to be another driver.  The variable TEST_LAYER_PLAYS takes the same as a list of words, such
 * as "no-fp64,no-images". */
typedef enum
{
  LAYER_NO_FP64 = 1 << 0,
  LAYER_NO_IMAGES = 1 << 1,
  LAYER_GROUPS_OF_ONE = 1 << 2,
  LAYER_LITTLE_LOCAL_MEMORY = 1 << 3, /* LAYER_LOCAL_MEMORY bytes */
  LAYER_NO_ARG_INFO_FROM_BINARIES = 1 << 4,
  LAYER_NO_BINARIES = 1 << 5,
  LAYER_NEW_DRIVER_VERSION = 1 << 6,
  LAYER_REVERSED_PLATFORMS = 1 << 7,
  LAYER_OWN_MEMORY = 1 << 8, /* it does not share the host's */
  /* A buffer over host memory is a copy, which only maps and unmaps bring up to date. */
  LAYER_CACHED_HOST_MEMORY = 1 << 9,
  /* A buffer takes its memory, or fails to, in the first command that uses it. */
  LAYER_LATE_ALLOCATION = 1 << 10,
  /* It calls itself PoCL-Remote, and refuses what that gets wrong: sub-buffers and host pitches. */
  LAYER_REMOTE = 1 << 11,
  /* It aborts if commands of two queues use one buffer, one of them to write, and neither an event
   * nor the host's wait for one orders them.  As on Rusticl, clFinish() does not. */
  LAYER_STRICT_ORDER = 1 << 12,
  LAYER_OLD_GPU = 1 << 13, /* the first device to be asked is a GPU with OpenCL 1.1 */
  /* It reports the version of NVIDIA's devices, and aborts if it is asked for a callback. */
  LAYER_FAULTY_CALLBACKS = 1 << 14,
  LAYER_NO_LINKER = 1 << 15,
  /* Commands seem to start up to 20 microseconds early, and to take up to 3 more. */
  LAYER_UNSTEADY_CLOCK = 1 << 16,
  LAYER_NO_INT64 = 1 << 17, /* the embedded profile */
  LAYER_OTHER_BYTE_ORDER = 1 << 18,
  LAYER_NO_SUBNORMALS = 1 << 19, /* it takes subnormal floats for 0 */
  LAYER_32_BIT_ADDRESSES = 1 << 20,
  LAYER_ONLY_FOUR_CHANNELS = 1 << 21, /* of images */

  /* Vendors' drivers, with the names that the library knows them by; see vendors.c. */
  LAYER_INTEL_CPU = 1 << 22,
  LAYER_INTEL_INTEGRATED = 1 << 23,
  LAYER_INTEL_ARC = 1 << 24,
  LAYER_MALI = 1 << 25,
  LAYER_CLVK = 1 << 26,
  LAYER_AMD = 1 << 27,

  LAYER_IDLE_KERNELS = 1 << 28, /* a launch succeeds, and does nothing */
  /* It has the same names on every machine, and its binaries are sources, so a cache can be kept.
   */
  LAYER_ABACUS = 1 << 29,
} LayerRoles;

#define LAYER_LOCAL_MEMORY 1024

/* The library reads a device's properties once, so roles that change them must come first. */
void layer_play (LayerRoles roles);

G_END_DECLS
