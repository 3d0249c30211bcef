/* Puts headers in the place of their #include. */
#pragma once

#include "source/source.h"

/* Fills in the text, names and spans of source from an array of ClwrapInput.  Where an include is
 * left to the driver, sets unknown and adds the including file's directory to driver_dirs. */
gboolean clwrap_splice (ClwrapSource *source, GPtrArray *roots, GPtrArray *driver_dirs,
                        GError **error);
