#include "model/sequence.h"
#include "support/support.h"

static guint
distance (ClwrapDevice *a, ClwrapDevice *b)
{
  return (guint) (a != b)
         + !g_str_equal (clwrap_device_get_text (a, CLWRAP_DEVICE_PLATFORM_NAME),
                         clwrap_device_get_text (b, CLWRAP_DEVICE_PLATFORM_NAME));
}

static ClwrapContext *
context_far_from (ClwrapContext *first)
{
  ClwrapDevice *near = clwrap_context_get_device (first), *far = near;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) devices = NULL;
  ClwrapContext *context;

  assert_ok (devices = clwrap_device_list (NULL, &error));
  for (guint i = 0; i < devices->len; i++)
    if (distance (near, devices->pdata[i]) > distance (near, far))
      far = devices->pdata[i];
  assert_ok (context = clwrap_context_new_for_device (far, &error));
  return context;
}

static void
equip (World *world, Station *station)
{
  g_autofree char *path = support_data_path ("model/model.cl");
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (GError) error = NULL;

  if (!(world->flags & WORLD_LENDS_QUEUES))
    assert_ok (station->own_queue = clCreateCommandQueue (
                   clwrap_context_get_cl_context (station->context),
                   clwrap_device_get_cl_device (clwrap_context_get_device (station->context)), 0,
                   NULL));
  clwrap_build_options_define_int (options, "IMAGES", world->images);
  assert_ok (program = clwrap_program_new_from_file (station->context, path, options, &error));
  assert_ok (station->set = clwrap_kernel_new (program, "set", &error));
  assert_ok (station->blend = clwrap_kernel_new (program, "blend", &error));
  if (!world->images)
    return;
  assert_ok (station->paint = clwrap_kernel_new (program, "paint", &error));
  assert_ok (station->sample = clwrap_kernel_new (program, "sample", &error));
}

World *
world_new (WorldFlags flags)
{
  World *world = g_new0 (World, 1);
  Station *stations = world->stations;
  g_autoptr (GError) error = NULL;

  world->flags = flags;
  stations[0] = (Station){ .context = support_context (), .place = 2 };
  stations[1] = (Station){ .context = context_far_from (stations[0].context), .place = 4 };
  stations[2].place = flags & WORLD_SIBLING ? stations[0].place : 8;
  assert_ok (stations[2].context = flags & WORLD_SIBLING
                                       ? clwrap_context_new_sibling (stations[0].context, &error)
                                       : clwrap_context_new (NULL, &error));
  world->images = TRUE;
  for (guint i = 0; i < N_CONTEXTS; i++)
    {
      ClwrapDevice *device = clwrap_context_get_device (stations[i].context);

      clwrap_context_set_zero_copy (stations[i].context, (flags & WORLD_ZERO_COPY) != 0);
      if ((flags & WORLD_ZERO_COPY) && clwrap_device_has (device, "shared-memory"))
        world->sharing |= HOST | stations[i].place;
      world->images = world->images && clwrap_device_has (device, "images");
      g_test_message ("context %u: %s", i, clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
    }
  for (guint i = 0; i < N_CONTEXTS; i++)
    equip (world, &stations[i]);
  return world;
}

void
world_free (World *world)
{
  for (Station *station = world->stations; station < world->stations + N_CONTEXTS; station++)
    {
      g_clear_pointer (&station->own_queue, clReleaseCommandQueue);
      clwrap_kernel_unref (station->set);
      clwrap_kernel_unref (station->blend);
      g_clear_pointer (&station->paint, clwrap_kernel_unref);
      g_clear_pointer (&station->sample, clwrap_kernel_unref);
      clwrap_context_unref (station->context);
    }
  g_free (world);
}

Tally
world_get_tally (const World *world)
{
  return world->tally;
}
