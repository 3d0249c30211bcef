/* How often the process has built each source that has program-scope variables. */
#pragma once

#include <glib.h>

/* Returns 0 for a source's digest that has not been added, and then 1, 2 and so on. */
guint clwrap_instances_take_number (const char *digest);

/* Returns FALSE if the digest has been added before. */
gboolean clwrap_instances_add (const char *digest);
