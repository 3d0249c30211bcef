/* What the parts of the layer share. */
#pragma once

/* The dispatch table has typed entries only for the versions that are declared. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>

#include "layer/layer.h"

#pragma GCC visibility push(hidden)

/* The next layer, or the loader. */
extern cl_icd_dispatch below;

/* Guards the counts, the faults and the handles.  It is never held across a call to the driver. */
extern GMutex state_lock;
extern guint64 counts[LAYER_N_COUNTS];

extern gboolean forbidden;

gboolean plays (LayerRoles role);

/* Counts a call, and returns the status to refuse it with, or CL_SUCCESS. */
cl_int enter (const char *function);

/* Tells whether this command is the one to fail.  Needs the lock. */
gboolean command_is_doomed (const char *function);

/* Starts a wrapper that returns a status. */
#define ENTER(function)                  \
  G_STMT_START                           \
  {                                      \
    cl_int refusal_ = enter (#function); \
    if (refusal_ != CL_SUCCESS)          \
      return refusal_;                   \
  }                                      \
  G_STMT_END

/* For a wrapper that returns a handle.  Stores status if it is wanted, and tells if it is bad. */
static inline gboolean
refuses (cl_int status, cl_int *status_out)
{
  if (status_out != NULL)
    *status_out = status;
  return status != CL_SUCCESS;
}

typedef enum
{
  KIND_CONTEXT,
  KIND_QUEUE,
  KIND_MEMORY,
  KIND_SAMPLER,
  KIND_PROGRAM,
  KIND_KERNEL,
  KIND_EVENT,
  N_KINDS
} Kind;

/* A command, by the number of its queue and its place there, from 1. */
typedef struct
{
  guint queue;
  guint64 serial;
} Tick;

typedef struct
{
  cl_mem memory; /* or NULL */
  gboolean written;
  size_t local_bytes;
} Argument;

/* What is known of a handle that the program holds. */
typedef struct
{
  Kind kind;
  guint refs;
  gboolean failed;      /* an event, or a queue until its next clFinish() */
  gboolean from_binary; /* a program or kernel */
  const char *saved_as; /* the same; see saving.c */
  GArray *arguments;    /* a kernel's, by index */

  cl_mem parent;
  guint64 size;       /* the device memory that it needs */
  gboolean allocated; /* and has */
  guchar *host;       /* the host memory that it is a copy of */
  GArray *windows;    /* its live mappings */

  Tick last;     /* a queue's last command, or the last that wrote to a memory object */
  GArray *clock; /* of ticks; see order.c */
} Handle;

typedef struct
{
  const char *function;
  cl_command_queue queue;
  cl_uint n_waits;
  const cl_event *waits;
  cl_event *event;

  cl_mem reads, writes;
  cl_kernel kernel;
  cl_bool blocking;
  LayerCount way; /* where its bytes go */
  guint64 bytes;
  gboolean failed;
} Command;

/* Starts to follow a new handle, and returns it.  NULL is ignored. */
gpointer handle_add (gpointer handle, Handle facts);

/* Needs the lock.  NULL if the handle is not known. */
Handle *handle_find (gconstpointer handle);

/* Gives a memory object its device memory, if it has none yet.  Needs the lock. */
gboolean memory_allocate (cl_mem memory);

/* Refuses a launch that the played device could not run, and may choose its local size. */
cl_int roles_check_launch (cl_kernel kernel, cl_uint dimensions, const size_t **local);

/* Answers a query with these bytes. */
cl_int answer (gconstpointer data, size_t needed, size_t room, void *value, size_t *size);
#define ANSWER(type, ...) answer (&(type){ __VA_ARGS__ }, sizeof (type), room, value, size)
#define ANSWER_TEXT(text) answer (text, strlen (text) + 1, room, value, size)

/* Answers with the driver's text, less `without`, which may be NULL, and with suffix added. */
cl_int answer_edited (cl_device_id device, cl_device_info name, const char *without,
                      const char *suffix, size_t room, void *value, size_t *size);

/* The queries, as the vendor that is played answers them, or else as the driver does. */
cl_int vendor_get_device_info (cl_device_id device, cl_device_info name, size_t room, void *value,
                               size_t *size);
cl_int vendor_get_group_info (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                              size_t room, void *value, size_t *size);
cl_int vendor_get_build_info (cl_program program, cl_device_id device, cl_program_build_info name,
                              size_t room, void *value, size_t *size);
cl_int vendor_check_launch (cl_kernel kernel, cl_uint dimensions, const size_t *local);

/* Tells whether a buffer over this host memory is a copy of it. */
gboolean vendor_copies_host_memory (gconstpointer host, size_t size);

/* With TEST_LAYER_SAVES, these keep a program that was built, and what a launch of it needs. */
void save_program (cl_program program, const char *options);
void save_launch (cl_kernel kernel);

/* Puts a barrier before the command if it is the one to hold. */
void hold_if_wanted (const Command *command);

/* Takes note of a command that was accepted.  Needs the lock. */
void order_note_command (const Command *command);

/* The host has seen these events end. */
void order_note_ended (cl_uint n_events, const cl_event *events);

/* Tells whether the signature lets the kernel write to an argument.  FALSE if that is not known. */
gboolean order_may_write (cl_kernel kernel, cl_uint index);

/* Each part puts its wrappers into the table. */
void handles_hook (cl_icd_dispatch *table);
void memory_hook (cl_icd_dispatch *table);
void commands_hook (cl_icd_dispatch *table);
void roles_hook (cl_icd_dispatch *table);
void abacus_hook (cl_icd_dispatch *table); /* after the others */

#pragma GCC visibility pop
