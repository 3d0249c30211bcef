/* A built cl_program.  All the programs of a family that have one key share one. */
#pragma once

#include "program/signatures.h"
#include "source/source.h"

/* The compiler's log, before it is mapped, and the signatures. */
#define CLWRAP_BUILD_DETAILS "(s" CLWRAP_SIGNATURES_FORMAT ")"

/* PoCL gives the same binary each time that it is asked, whatever has been launched since. */
typedef enum
{
  CLWRAP_BINARY_UNASKED,
  CLWRAP_BINARY_EARLY, /* a later one would hold more code */
  CLWRAP_BINARY_FINAL,
} ClwrapBinaryState;

typedef struct
{
  /* Held while it is being built or stored, so that another thread waits instead of doing the same.
   */
  ClwrapLock lock;
  cl_program handle; /* NULL until it is built; then neither this nor details changes */
  GVariant *details;
  ClwrapBinaryState binary;
  _Atomic gboolean launched;

  /* These belong to the family's table. */
  char *key;
  guint users;
  GList idle;
} ClwrapBuild;

/* The family's build for key, which may be new and empty.  One for NULL is never shared. */
ClwrapBuild *clwrap_build_acquire (ClwrapFamily *family, const char *key);

/* With keep, the last user leaves it for the next, among the few most recent. */
void clwrap_build_release (ClwrapFamily *family, ClwrapBuild *build, gboolean keep);

/* Fills an empty build.  A CLWRAP_ERROR_BUILD has the bare log as its message. */
gboolean clwrap_build_compile (ClwrapBuild *build, ClwrapFamily *family, const ClwrapSource *source,
                               GError **error);

/* Compiles just as clwrap_build_compile() first tries to, so that the driver's cache knows it. */
cl_program clwrap_build_compile_text (ClwrapFamily *family, const char *text, const char *flags,
                                      char **log, GError **error);

/* As clwrap_signatures_read(), for a program that had to be built without argument info because of
 * its kernels with no parameters.  A copy in which a macro gives each of those a parameter can be
 * built with it, and tells the rest. */
GPtrArray *clwrap_build_read_padded_signatures (ClwrapFamily *family, const ClwrapSource *source,
                                                cl_program program, GArray *unresolved,
                                                GError **error);
