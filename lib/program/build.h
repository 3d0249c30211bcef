/* A built cl_program.  The programs of a family that have one key share one. */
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
  /* Guards the next five.  It is held while the build is being made or stored, so that another
   * thread waits instead of doing the same.  That of a link may be held while its parts' are. */
  ClwrapLock lock;
  cl_program handle; /* NULL until it is built; then neither this nor details changes */
  GVariant *details;
  ClwrapBinaryState binary;
  gboolean claimed;  /* it has variables, and so serves one program only */
  GHashTable *types; /* of a unit: the ClwrapType of each name that has been probed; or NULL */

  _Atomic gboolean launched;

  /* The lock of the family's table guards these, but key never changes. */
  char *key;
  gboolean listed;
  guint users;
  GList idle;
} ClwrapBuild;

/* The family's build for key, which may be new and empty.  One for NULL is never shared. */
ClwrapBuild *clwrap_build_acquire (ClwrapFamily *family, const char *key, gboolean is_link);

/* With keep, the last user leaves it for the next, among the few most recent. */
void clwrap_build_release (ClwrapFamily *family, ClwrapBuild *build, gboolean keep);

/* The rest need the build's lock. */

/* Fills an empty build, which takes over program.  It adds what the source shows of the kernels to
 * their signatures, which are NULL for a unit or a library. */
void clwrap_build_fill (ClwrapBuild *build, cl_program program, const char *log,
                        GPtrArray *signatures, const ClwrapSource *source);

/* Draws the conclusions in the details again if another release drew them.  Returns TRUE if that
 * was an earlier one. */
gboolean clwrap_build_update_conclusions (ClwrapBuild *build, const ClwrapSource *source);

/* If the build has variables that outlast a launch, claims it, so that the next program with its
 * key gets another. */
void clwrap_build_claim_if_stateful (ClwrapFamily *family, ClwrapBuild *build,
                                     const ClwrapSource *source);
