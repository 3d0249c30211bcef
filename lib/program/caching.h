/* One program's dealings with the caches: where its build comes from, and when it is stored.  These
 * functions take the build's lock themselves. */
#pragma once

#include "program/build.h"
#include "program/compiler.h"

typedef struct _ClwrapBuildRequest ClwrapBuildRequest;

struct _ClwrapBuildRequest
{
  ClwrapSource *source;
  ClwrapCompilerInput input; /* as the driver is first given it */
  const char *variant;       /* tells apart builds of one source from different inputs; or NULL */

  /* Fills the empty build, whose lock is held, if no cache has it.  A CLWRAP_ERROR_BUILD has the
   * bare log as its message. */
  gboolean (*fill) (ClwrapBuild *build, ClwrapFamily *family, const ClwrapBuildRequest *request,
                    GError **error);
  gpointer data; /* for fill */
};

typedef enum
{
  CLWRAP_AT_RELEASE_NOTHING,
  CLWRAP_AT_RELEASE_NOTE, /* that the key has come once */
  CLWRAP_AT_RELEASE_STORE,
  CLWRAP_AT_RELEASE_IMPROVE, /* replace an early binary, if there have been launches */
} ClwrapAtRelease;

typedef struct
{
  ClwrapContext *context; /* not counted */
  ClwrapSource *source;
  ClwrapBuild *build;
  gboolean hit;

  ClwrapCacheSettings settings;
  ClwrapAtRelease at_release; /* under the build's lock */
  char *label;
  char *unknown; /* why the build has no key */

  /* Where a binary gets better with launches, the input is kept to compile it again. */
  gboolean improves;
  ClwrapCompilerInput input;
  char *flags; /* the input's, if they are not the source's */
} ClwrapCaching;

/* Finds the build in memory or on disk, or has the request fill it.  Fails as that does, and never
 * because of the disk cache. */
ClwrapCaching *clwrap_caching_begin (ClwrapContext *context, const ClwrapBuildRequest *request,
                                     GError **error);

/* As clwrap_program_store(). */
gboolean clwrap_caching_store (ClwrapCaching *caching, GError **error);

/* Gives up replacing an early binary at the release.  A later run may still do so. */
void clwrap_caching_skip_improvement (ClwrapCaching *caching);

/* Stores the build if that is due, and frees caching. */
void clwrap_caching_end (ClwrapCaching *caching);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapCaching, clwrap_caching_end)
