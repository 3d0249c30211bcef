/* One program's dealings with the caches: where its build comes from, and when it is stored. */
#pragma once

#include "program/build.h"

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
  ClwrapBuild *build;
  gboolean hit;

  ClwrapCacheSettings settings;
  gboolean transient;
  ClwrapAtRelease at_release; /* under the build's lock */
  char *name;
  char *label;
  char *unknown; /* why the build has no key */
  char *text;    /* with flags, to compile it again; NULL where binaries do not improve */
  char *flags;
  GBytes *module; /* compiled in place of text, if it is not NULL */
} ClwrapCaching;

/* Finds the build in memory or on disk, or compiles it.  Fails as clwrap_build_compile() does, and
 * never because of the disk cache. */
ClwrapCaching *clwrap_caching_begin (ClwrapContext *context, const ClwrapSource *source,
                                     GError **error);

gboolean clwrap_caching_store (ClwrapCaching *caching, GError **error);

/* Stores the build if that is due, and frees caching. */
void clwrap_caching_end (ClwrapCaching *caching);
