/* The default shapes of each path, and the path for a device. */
#include "primitives/shapes.h"

#include "platform/quirks.h"

/* tests/bench/tune-primitives searches for these on the device at hand. */
const ClwrapShape clwrap_default_shapes[CLWRAP_N_PATHS][CLWRAP_N_PRIMITIVES] = {
  [CLWRAP_PATH_CPU] = {
    [CLWRAP_PRIMITIVE_MAP] = { 1, 64, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_RANDOM] = { 1, 64, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_REDUCE] = { 1, 1024, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SCAN] = { 1, 256, .groups_per_unit = 1, .lead_percent = 50 },
    [CLWRAP_PRIMITIVE_SELECT] = { 1, 512, .groups_per_unit = 1, .lead_percent = 50 },
    [CLWRAP_PRIMITIVE_HISTOGRAM] = { 1, 64, .groups_per_unit = 4, .counter_copies = 4 },
    [CLWRAP_PRIMITIVE_SORT_KEYS] = { 1, 128, .groups_per_unit = 1 },
    [CLWRAP_PRIMITIVE_SORT_PAIRS] = { 1, 64, .groups_per_unit = 1 },
    [CLWRAP_PRIMITIVE_GATHER] = { 1, 64, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SCATTER] = { 1, 64, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SCATTER_REDUCE] = { 1, 64, .groups_per_unit = 1 },
    [CLWRAP_PRIMITIVE_RUNS] = { 1, 64, .groups_per_unit = 4 },
    [CLWRAP_PRIMITIVE_UNIQUE] = { 1, 64, .groups_per_unit = 4 },
    [CLWRAP_PRIMITIVE_OFFSETS] = { 1, 16, .groups_per_unit = 1 },
    [CLWRAP_PRIMITIVE_SEGMENTS] = { 1, 1024, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SEARCH] = { 1, 32, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_MERGE_SORT] = { 1, 8192, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_TOP] = { 1, 64, .groups_per_unit = 2 },
    [CLWRAP_PRIMITIVE_TRANSPOSE] = { 1, 1, .groups_per_unit = 8, .tile_side = 64 },
    [CLWRAP_PRIMITIVE_STENCIL] = { 1, 1024, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_GRID_STENCIL] = { 1, 1024, .groups_per_unit = 8, .depth = 1 },
  },
  [CLWRAP_PATH_PORTABLE] = {
    [CLWRAP_PRIMITIVE_MAP] = { 256, 4, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_RANDOM] = { 256, 4, .groups_per_unit = 16 },
    [CLWRAP_PRIMITIVE_REDUCE] = { 256, 16, .groups_per_unit = 16 },
    [CLWRAP_PRIMITIVE_SCAN] = { 256, 8, .groups_per_unit = 16, .recounted_tiles = 16 },
    [CLWRAP_PRIMITIVE_SELECT] = { 256, 8, .groups_per_unit = 8, .recounted_tiles = 16 },
    [CLWRAP_PRIMITIVE_HISTOGRAM] = { 256, 8, .groups_per_unit = 6, .counter_copies = 8 },
    [CLWRAP_PRIMITIVE_SORT_TILE] = { 256, 17, .groups_per_unit = 0 },
    [CLWRAP_PRIMITIVE_SORT_BYTES] = { 256, 16, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SORT_KEYS] = { 256, 23, .groups_per_unit = 4 },
    [CLWRAP_PRIMITIVE_SORT_PAIRS] = { 256, 11, .groups_per_unit = 4 },
    [CLWRAP_PRIMITIVE_GATHER] = { 256, 4, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_SCATTER] = { 256, 4, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SCATTER_REDUCE] = { 256, 8, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_RUNS] = { 128, 16, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_UNIQUE] = { 128, 16, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_OFFSETS] = { 256, 8, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SEGMENTS] = { 256, 8, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_LONG_SEGMENTS] = { 512, 8, .groups_per_unit = 4 },
    [CLWRAP_PRIMITIVE_SEARCH] = { 256, 4, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_MERGE_SORT] = { 128, 25, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_TOP] = { 256, 8, .groups_per_unit = 6 },
    [CLWRAP_PRIMITIVE_TRANSPOSE] = { 256, 1, .groups_per_unit = 4096, .tile_side = 32 },
    [CLWRAP_PRIMITIVE_STENCIL] = { 256, 8, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_GRID_STENCIL] = { 128, 16, .groups_per_unit = 4096, .depth = 4 },
  },
  [CLWRAP_PATH_NVIDIA] = {
    [CLWRAP_PRIMITIVE_MAP] = { 256, 4, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_RANDOM] = { 256, 4, .groups_per_unit = 16 },
    [CLWRAP_PRIMITIVE_REDUCE] = { 256, 16, .groups_per_unit = 16 },
    [CLWRAP_PRIMITIVE_SCAN] = { 256, 32, .groups_per_unit = 0, .local_items = 44 },
    [CLWRAP_PRIMITIVE_SELECT] = { 256, 44, .groups_per_unit = 0 },
    [CLWRAP_PRIMITIVE_HISTOGRAM] = { 256, 8, .groups_per_unit = 6, .counter_copies = 8 },
    [CLWRAP_PRIMITIVE_SORT_TILE] = { 512, 9, .groups_per_unit = 0 },
    [CLWRAP_PRIMITIVE_SORT_BYTES] = { 256, 16, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_SORT_KEYS] = { 256, 38, .groups_per_unit = 6 },
    [CLWRAP_PRIMITIVE_SORT_PAIRS] = { 256, 38, .groups_per_unit = 6 },
    [CLWRAP_PRIMITIVE_GATHER] = { 256, 4, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_SCATTER] = { 256, 4, .groups_per_unit = 8 },
    [CLWRAP_PRIMITIVE_RUNS] = { 256, 24, .groups_per_unit = 0 },
    [CLWRAP_PRIMITIVE_UNIQUE] = { 256, 44, .groups_per_unit = 0 },
    [CLWRAP_PRIMITIVE_TRANSPOSE] = { 256, 1, .groups_per_unit = 4096, .tile_side = 64 },
    [CLWRAP_PRIMITIVE_STENCIL] = { 256, 16, .groups_per_unit = 4096 },
    [CLWRAP_PRIMITIVE_GRID_STENCIL] = { 64, 32, .groups_per_unit = 4096, .depth = 4 },
  },
};

ClwrapPath
clwrap_path_for (ClwrapDevice *device)
{
  if (clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU)
    return clwrap_quirks_for (device) & CLWRAP_QUIRK_CUTS_LOOPS_SHORT ? CLWRAP_PATH_PORTABLE
                                                                      : CLWRAP_PATH_CPU;

  /* Other drivers for the same cards need not take inline PTX. */
  if (g_str_equal (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME), "NVIDIA CUDA")
      && clwrap_device_get_number (device, CLWRAP_DEVICE_LOCAL_MEMORY) >= 48 * 1024)
    return CLWRAP_PATH_NVIDIA;
  return CLWRAP_PATH_PORTABLE;
}

/* Intel's extension is there in OpenCL C 1.2, and Khronos's only from 2.0 on. */
const char *
clwrap_sub_group_flags_for (ClwrapDevice *device)
{
  const char *version = clwrap_device_get_text (device, CLWRAP_DEVICE_VERSION);

  if (clwrap_device_has (device, "cl_intel_subgroups"))
    return "";
  if (!clwrap_device_has (device, "cl_khr_subgroups"))
    return NULL;
  return g_str_has_prefix (version, "OpenCL 2.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}
