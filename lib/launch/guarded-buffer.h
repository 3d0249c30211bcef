/* A copy of a kernel's buffer that lies between two guards, and what the kernel has done to it. The
 * functions that take a queue submit to it, and leave the waiting to the caller. */
#pragma once

#include "memory-object/request.h"

/* It stands in for one buffer, however many arguments have that. */
typedef struct
{
  const ClwrapRequest *request; /* the first of those arguments */
  guint index;                  /* of the argument to blame */
  ClwrapAccess access;
  ClwrapType type; /* as the kernel sees it */
  gboolean may_write;
  gsize size, guard;
  cl_mem original, with_guards, inner;
  guchar *in_part;   /* for each byte: it may be written; or NULL if no part was declared */
  guchar *before;    /* the elements of an input, or of an array with a part */
  guchar *after;     /* with both guards */
  guchar *untouched; /* for each byte of an output: it has held the poison after every run */
} ClwrapGuardedBuffer;

/* Says which of the storage's bytes the kernel may write.  Call it first.  FALSE if the host lacks
 * the memory. */
gboolean clwrap_guarded_buffer_limit_writes (ClwrapGuardedBuffer *buffer,
                                             const ClwrapByteSet *part);

/* With finds_unwritten, an output starts as poison and not as the original. */
cl_int clwrap_guarded_buffer_allocate (ClwrapGuardedBuffer *buffer, ClwrapContext *context,
                                       gboolean finds_unwritten);

/* No command may still be using it. */
void clwrap_guarded_buffer_clear (ClwrapGuardedBuffer *buffer);

/* Before the kernel: fills the guards and the inside. */
cl_int clwrap_guarded_buffer_load (const ClwrapGuardedBuffer *buffer, ClwrapQueue *queue,
                                   guchar poison);

/* After the kernel: reads what the two checks below look at. */
cl_int clwrap_guarded_buffer_read (const ClwrapGuardedBuffer *buffer, ClwrapQueue *queue);

/* Fails with CLWRAP_ERROR_CHECK if a guard, an input or a byte outside the part has changed. */
gboolean clwrap_guarded_buffer_check_bounds (const ClwrapGuardedBuffer *buffer, GError **error);

/* Fails with CLWRAP_ERROR_CHECK if some of an output has held the poison after every run.  It goes
 * by lanes, and by whole structs, since padding need not be written.  Lanes under `least` bytes are
 * not checked. */
gboolean clwrap_guarded_buffer_check_written (const ClwrapGuardedBuffer *buffer, guchar poison,
                                              gsize least, GError **error);
