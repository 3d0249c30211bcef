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
  gboolean too_old;          /* its OpenCL is before 1.2 */
  gboolean other_byte_order; /* than the host's */
  gboolean int64;
  gboolean fp64;
  gboolean images;
  gboolean integrated;    /* its memory is the host's */
  gboolean shares_memory; /* and it can work in memory that the library or the caller allocated */
};

/* Reads a device's properties. */
ClwrapDevice *clwrap_device_new (cl_device_id id, GError **error);

/* Fails if no context can be opened on the device. */
gboolean clwrap_device_check_usable (const ClwrapDevice *device, GError **error);

/* A new array of every usable device, the most capable first. */
GPtrArray *clwrap_device_list_all (GError **error);

/* The listed device with this handle, or a new one, as for a sub-device. */
ClwrapDevice *clwrap_device_for_id (cl_device_id id, GError **error);

const char *clwrap_device_type_name (ClwrapDeviceType type);
