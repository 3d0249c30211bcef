/* The table of which driver has which quirk. */
#include "platform/quirks.h"

/* A device has the quirks of every row that matches. */
static const struct
{
  const char *pattern;
  ClwrapDeviceText property;
  ClwrapQuirks quirks;
} drivers[] = {
  { "NVIDIA CUDA", CLWRAP_DEVICE_PLATFORM_NAME,
    CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS | CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE
        | CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS | CLWRAP_QUIRK_DETACHES_EARLY_SUB_BUFFERS },
  { "OpenCL ?.? CUDA", CLWRAP_DEVICE_VERSION,
    CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH | CLWRAP_QUIRK_LATE_CALLBACKS },
  { "Oclgrind", CLWRAP_DEVICE_PLATFORM_NAME, CLWRAP_QUIRK_NOT_THREAD_SAFE },
  { "Portable Computing Language", CLWRAP_DEVICE_PLATFORM_NAME,
    CLWRAP_QUIRK_COSTLY_BINARY | CLWRAP_QUIRK_COMPILES_PER_LOCAL_SIZE
        | CLWRAP_QUIRK_SHARES_VARIABLES },
  { "*PoCL HSTR: basic*", CLWRAP_DEVICE_VERSION,
    CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH | CLWRAP_QUIRK_COSTLY_DECLARATIONS },
  { "*PoCL HSTR: pthread*", CLWRAP_DEVICE_VERSION,
    CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH | CLWRAP_QUIRK_COSTLY_DECLARATIONS },
  { "*PoCL HSTR: cpu*", CLWRAP_DEVICE_VERSION,
    CLWRAP_QUIRK_STARTS_WITHOUT_FLUSH | CLWRAP_QUIRK_COSTLY_DECLARATIONS },
  { "*PoCL 7.*", CLWRAP_DEVICE_PLATFORM_VERSION, CLWRAP_QUIRK_NO_OVERLAPPING_SUB_BUFFERS },
  { "rusticl", CLWRAP_DEVICE_PLATFORM_NAME,
    CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE | CLWRAP_QUIRK_DOUBLES_LOCAL_MEMORY
        | CLWRAP_QUIRK_UNMAPS_ONLY_ENDED_MAPS },
  { "llvmpipe*", CLWRAP_DEVICE_NAME, CLWRAP_QUIRK_CUTS_LOOPS_SHORT },
  { "*pocl-remote*", CLWRAP_DEVICE_VERSION,
    CLWRAP_QUIRK_OVERSTATES_SHARING | CLWRAP_QUIRK_BROKEN_SUB_BUFFERS
        | CLWRAP_QUIRK_BROKEN_HOST_PITCH | CLWRAP_QUIRK_SENDS_CONTENTS_LATE },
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
