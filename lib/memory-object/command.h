/* The OpenCL commands that move one piece between copies. */
#pragma once

#include "memory-object/storage.h"

/* A run of commands on one queue.  After a refusal the later ones are not tried. */
typedef struct
{
  ClwrapQueue *queue;
  gboolean events;        /* give each command an event */
  gboolean no_host_pitch; /* rows that are not packed on the host go one by one */
  ClwrapCommandDone done;
  gpointer (*done_data) (gpointer data); /* makes done's argument from data, for each command */
  gpointer data;
  guint64 serial; /* of the last command, or 0 */
  cl_int status;
} ClwrapCommands;

/* Uploads, downloads or copies within the device, by what from and to are.  The host's copy counts
 * as a device's if on_device is set. */
void clwrap_commands_copy (ClwrapCommands *commands, ClwrapCopy *from, ClwrapCopy *to,
                           gboolean on_device, const ClwrapPiece *piece);

/* Zeros the destination side of piece. */
void clwrap_commands_zero (ClwrapCommands *commands, ClwrapCopy *to, const ClwrapPiece *piece);
