/* The version of the library that is running. */
#include <clwrap/version.h>

guint
clwrap_get_version (void)
{
  return CLWRAP_VERSION;
}

const char *
clwrap_get_version_string (void)
{
  return PACKAGE_VERSION;
}
