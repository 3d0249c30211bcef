/* Finding the installed devices, and putting them in an order of our own. */
#include <CL/cl_ext.h>

#include "base/lock.h"
#include "base/process.h"
#include "platform/device.h"

/* Also keeps two threads out of a driver's start-up, which some do not survive. */
static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GPtrArray *known;

static guint
rank (const ClwrapDevice *device)
{
  if (device->type == CLWRAP_DEVICE_TYPE_GPU)
    return device->integrated ? 2 : 3;
  return device->type == CLWRAP_DEVICE_TYPE_ACCELERATOR;
}

/* The sort is stable, so identical devices keep their platform's order. */
static gint
compare_devices (gconstpointer left, gconstpointer right)
{
  const ClwrapDevice *a = *(ClwrapDevice *const *) left, *b = *(ClwrapDevice *const *) right;
  /* The clock rate and the memory are left out: drivers report them as they are at the moment. */
  const guint64 merits[][2] = {
    { clwrap_device_check_usable (a, NULL) != 0, clwrap_device_check_usable (b, NULL) != 0 },
    { rank (a), rank (b) },
    { a->int64 != 0, b->int64 != 0 },
    { a->fp64 != 0, b->fp64 != 0 },
    { a->number[CLWRAP_DEVICE_COMPUTE_UNITS], b->number[CLWRAP_DEVICE_COMPUTE_UNITS] },
    { a->shares_memory != 0, b->shares_memory != 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (merits); i++)
    if (merits[i][0] != merits[i][1])
      return merits[i][0] > merits[i][1] ? -1 : 1;
  for (gsize i = 0; i < G_N_ELEMENTS (a->text); i++)
    if (!g_str_equal (a->text[i], b->text[i]))
      return strcmp (a->text[i], b->text[i]);
  return 0;
}

/* One broken driver must not hide the others, so only the first failure is kept, in *first_error.
 */
static void
add_platform (GPtrArray *devices, cl_platform_id platform, GError **first_error)
{
  g_autofree cl_device_id *ids = NULL;
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);

  if (status == CL_SUCCESS && count > 0)
    {
      ids = g_new0 (cl_device_id, count);
      status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, count, ids, NULL);
    }
  if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND && *first_error == NULL)
    clwrap_set_cl_error (first_error, status, "cannot list a platform's devices");

  for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
    {
      g_autoptr (ClwrapDevice) device =
          clwrap_device_new (ids[i], *first_error == NULL ? first_error : NULL);

      if (device != NULL && device->available)
        g_ptr_array_add (devices, g_steal_pointer (&device));
    }
}

static GPtrArray *
find_devices (GError **first_error)
{
  GPtrArray *devices = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_device_unref);
  g_autofree cl_platform_id *platforms = NULL;
  cl_uint count = 0;
  cl_int status = clGetPlatformIDs (0, NULL, &count);

  if (status == CL_SUCCESS && count > 0)
    {
      platforms = g_new0 (cl_platform_id, count);
      status = clGetPlatformIDs (count, platforms, NULL);
    }
  if (status != CL_SUCCESS && status != CL_PLATFORM_NOT_FOUND_KHR)
    clwrap_set_cl_error (first_error, status, "cannot list the OpenCL platforms");
  for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
    add_platform (devices, platforms[i], first_error);
  g_ptr_array_sort (devices, compare_devices);
  return devices;
}

static gpointer
copy_device (gconstpointer device, G_GNUC_UNUSED gpointer unused)
{
  return clwrap_device_ref ((ClwrapDevice *) device);
}

GPtrArray *
clwrap_device_list_all (GError **error)
{
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (GError) first_error = NULL;

  if (!clwrap_process_check (error))
    return NULL;
  clwrap_process_watch_forks ();
  CLWRAP_LOCK_SCOPE (&lock);
  if (known == NULL)
    {
      devices = find_devices (&first_error);
      if (first_error == NULL)
        known = g_steal_pointer (&devices);
      else if (devices->len > 0)
        return g_steal_pointer (&devices); /* not kept: the next call may find more */
      else
        {
          g_propagate_error (error, g_steal_pointer (&first_error));
          return NULL;
        }
    }
  return g_ptr_array_copy (known, copy_device, NULL);
}

ClwrapDevice *
clwrap_device_for_id (cl_device_id id, GError **error)
{
  g_autoptr (GPtrArray) devices = clwrap_device_list_all (error);

  if (devices == NULL)
    return NULL;
  for (guint i = 0; i < devices->len; i++)
    if (((ClwrapDevice *) devices->pdata[i])->id == id)
      return clwrap_device_ref (devices->pdata[i]);
  return clwrap_device_new (id, error);
}
