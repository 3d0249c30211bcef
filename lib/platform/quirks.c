#include "platform/quirks.h"

static const struct
{
  const char *platform;
  ClwrapQuirks quirks;
} drivers[] = {
  { "NVIDIA CUDA", CLWRAP_QUIRK_ARG_INFO_NEEDS_PARAMETERS | CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE },
  { "Portable Computing Language",
    CLWRAP_QUIRK_COSTLY_BINARY | CLWRAP_QUIRK_COMPILES_PER_LOCAL_SIZE },
};

ClwrapQuirks
clwrap_quirks_for (ClwrapDevice *device)
{
  for (gsize i = 0; i < G_N_ELEMENTS (drivers); i++)
    if (g_str_equal (drivers[i].platform,
                     clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME)))
      return drivers[i].quirks;
  return 0;
}
