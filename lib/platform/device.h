/* A device's properties, which are read once and never change, and the list of devices. */
#pragma once

#include <CL/cl.h>

#include "platform/quirks.h"

struct _ClwrapDevice
{
  gatomicrefcount refs;
  cl_device_id id;
  cl_platform_id platform;
  ClwrapDeviceType type;
  ClwrapQuirks quirks;
  char *text[CLWRAP_DEVICE_PLATFORM_VERSION + 1];
  guint64 number[CLWRAP_DEVICE_ADDRESS_BITS + 1];
  guint64 max_image_2d[2];
  guint64 max_image_3d[3];
  gboolean available;
  gboolean too_old; /* its OpenCL is before 1.2 */
  gboolean fp64;
  gboolean images;
  gboolean shares_memory;
};

/* Reads a device's properties. */
ClwrapDevice *clwrap_device_new (cl_device_id id, GError **error);

/* A new array of every usable device, the most capable first. */
GPtrArray *clwrap_device_list_all (GError **error);

/* The listed device with this handle, or a new one, as for a sub-device. */
ClwrapDevice *clwrap_device_for_id (cl_device_id id, GError **error);

const char *clwrap_device_type_name (ClwrapDeviceType type);
