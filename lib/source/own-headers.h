/* The headers that the library has for its callers' kernels. */
#pragma once

#define CLWRAP_RANDOM_HEADER "clwrap/random.cl"

/* The text of the header with this name, or NULL. */
const char *clwrap_own_header_find (const char *name);
