/* What a stored result's Source stands for: the text of every candidate, wherever its files lie. */
#pragma once

#include "tuning/tuner.h"

typedef struct
{
  char *digest;       /* SHA-256, in hexadecimal */
  char *unknown;      /* why files that it does not cover may go into a candidate, or NULL */
  GHashTable *paths;  /* of the files that it covers */
  GPtrArray *remarks; /* a sentence for each tuned macro that has no effect */
} ClwrapSourceDigest;

/* Reads the files as a build would.  Clear *digest also after a failure. */
gboolean clwrap_source_digest_make (ClwrapSourceDigest *digest, const ClwrapTunerSettings *settings,
                                    GError **error);

/* The digest that release 1.0 gave the source, or NULL if that leaves out a file. */
char *clwrap_source_digest_make_old (const ClwrapSourceDigest *digest,
                                     const ClwrapTunerSettings *settings);

void clwrap_source_digest_clear (ClwrapSourceDigest *digest);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClwrapSourceDigest, clwrap_source_digest_clear)
