#include "platform/quirks.h"

/* A device has the quirks of every row that matches. */
static const struct
{
  ClwrapDeviceText property;
  const char *pattern;
  ClwrapQuirks quirks;
} drivers[] = {
  { CLWRAP_DEVICE_PLATFORM_NAME, "NVIDIA CUDA",
    CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS | CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE },
  { CLWRAP_DEVICE_PLATFORM_NAME, "Portable Computing Language",
    CLWRAP_QUIRK_COSTLY_BINARY | CLWRAP_QUIRK_COMPILES_PER_LOCAL_SIZE },
  { CLWRAP_DEVICE_PLATFORM_NAME, "rusticl",
    CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE | CLWRAP_QUIRK_DOUBLES_LOCAL_MEMORY },
  { CLWRAP_DEVICE_NAME, "llvmpipe*", CLWRAP_QUIRK_CUTS_LOOPS_SHORT },
  { CLWRAP_DEVICE_VERSION, "*pocl-remote*",
    CLWRAP_QUIRK_OVERSTATES_SHARING | CLWRAP_QUIRK_BROKEN_SUB_BUFFERS
        | CLWRAP_QUIRK_BROKEN_HOST_PITCH },
};

ClwrapQuirks
clwrap_quirks_for (ClwrapDevice *device)
{
  ClwrapQuirks quirks = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (drivers); i++)
    if (g_pattern_match_simple (drivers[i].pattern,
                                clwrap_device_get_text (device, drivers[i].property)))
      quirks |= drivers[i].quirks;
  return quirks;
}
