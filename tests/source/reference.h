/* Clang's own preprocessor, and what its output shows.  None of this uses the library. */
#pragma once

#include <glib.h>

typedef struct
{
  GPtrArray *tokens;   /* NULL if clang found an error */
  GHashTable *entered; /* the absolute paths of the files that it read */
  char *log;
} Reference;

/* Preprocesses a file as OpenCL C.  flags has NULL after the last. */
Reference *reference_run (const char *path, const char *const *flags);
void reference_free (Reference *reference);

/* Returns NULL if both have the same tokens, or else where they first differ. */
char *reference_compare (const Reference *actual, const Reference *expected);

/* Whether the function of this name can reach a query about the range or the work-group. */
gboolean reference_reaches_query (const Reference *reference, const char *function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reference, reference_free)
