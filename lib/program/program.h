/* What kernels need of their program. */
#pragma once

#include <clwrap/program.h>

#include "source/signature.h"
#include "platform/context.h"

/* The driver's program.  It is the same for as long as program lives. */
cl_program clwrap_program_get_handle (ClwrapProgram *program);

/* Lends the signature of the source's kernel of this name, or returns NULL. */
const ClwrapSignature *clwrap_program_find_signature (ClwrapProgram *program, const char *name);

/* As clwrap_probe_types(), in the text that has each kernel.  The answers are cached. */
gboolean clwrap_program_resolve_types (ClwrapProgram *program, GArray *unresolved, GError **error);

/* Lends the same program as it was built for a member of its team. */
ClwrapProgram *clwrap_program_get_member (ClwrapProgram *program, guint member);

/* As clwrap_source_find_range_query(). */
ClwrapRangeQuery *clwrap_program_find_range_query (ClwrapProgram *program, const char *kernel,
                                                   guint axis);

/* Whether it may have variables that outlast a launch. */
gboolean clwrap_program_is_stateful (ClwrapProgram *program);

/* Called at the first launch of each cl_kernel: a binary taken later holds more code. */
void clwrap_program_note_launch (ClwrapProgram *program);

/* Whether it is a unit or a library, and so has no kernels yet. */
gboolean clwrap_program_is_linkable (ClwrapProgram *program);

/* Makes its release quick: an early binary in the cache is then left for a later run to replace. */
void clwrap_program_skip_improvement (ClwrapProgram *program);

/* Where kernel.c keeps the names registered in program.  Cleared before the program goes. */
ClwrapAttachments *clwrap_program_get_attachments (ClwrapProgram *program);

/* Makes program stop holding a reference to its context, so that an attachment of that context can
 * keep it and its kernels.  They must not outlive the attachment. */
void clwrap_program_disown_context (ClwrapProgram *program);
