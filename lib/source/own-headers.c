/* Holds the text of the library's headers for kernels, so that a build needs no installed file. */
#include "source/own-headers.h"

#include <string.h>

static const char random_text[] = {
#include "lib/source/random.cl.inc"
  0
};

const char *
clwrap_own_header_find (const char *name)
{
  return strcmp (name, CLWRAP_RANDOM_HEADER) == 0 ? random_text : NULL;
}
