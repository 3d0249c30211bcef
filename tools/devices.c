/* clwrap devices */
#include <stdio.h>

#include "command.h"
#include "platform/device.h"

static void
add_row (Table *table, ClwrapDevice *device, guint index, gboolean is_default)
{
  static const char *const features[] = { "fp64", "fp16", "images", "spirv", "shared-memory" };
  g_autoptr (GString) present = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (features); i++)
    if (clwrap_device_has (device, features[i]))
      g_string_append_printf (present, "%s%s", present->len > 0 ? "," : "", features[i]);
  table_add (table, "%s %u", is_default ? "*" : " ", index);
  table_add (table, "%s", clwrap_device_type_name (clwrap_device_get_device_type (device)));
  table_add (table, "%s", clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  table_add (table, "%s", clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME));
  table_add (table, "%s", clwrap_device_get_text (device, CLWRAP_DEVICE_DRIVER_VERSION));
  table_add (table, "%" G_GUINT64_FORMAT,
             clwrap_device_get_number (device, CLWRAP_DEVICE_COMPUTE_UNITS));
  table_add_size (table, clwrap_device_get_number (device, CLWRAP_DEVICE_GLOBAL_MEMORY));
  table_add (table, "%s", present->len > 0 ? present->str : "-");
}

int
command_devices (int argc, char **argv)
{
  static const char *const titles[] = { "INDEX",  "TYPE",  "NAME",   "PLATFORM",
                                        "DRIVER", "UNITS", "MEMORY", "FEATURES" };
  g_auto (Table) table = table_new ("llllrrrl");
  g_auto (GStrv) operands = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) all = NULL;
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (ClwrapDevice) chosen = NULL;

  if (!command_parse (
          argc, argv, "[SELECTOR]",
          "Lists the devices, the most capable first, and marks the default with *.\n"
          "A selector is terms that must all hold, such as gpu,has=fp64 or pocl,index=1.",
          NULL, NULL, &operands))
    return STATUS_USAGE;
  if (g_strv_length (operands) > 1)
    return command_usage_error ("give one selector, with commas between its terms");
  if ((all = clwrap_device_list (NULL, &error)) == NULL)
    return command_fail (error);
  if ((devices = clwrap_device_list (operands[0], &error)) == NULL)
    return command_usage_error ("%s", error->message);

  /* Where nothing matches, selecting says what there is, or what to install. */
  chosen = clwrap_device_select (devices->len == 0 ? operands[0] : NULL, &error);
  if (devices->len > 0)
    table_add_heading (&table, titles);
  for (guint i = 0; i < all->len; i++)
    if (g_ptr_array_find (devices, all->pdata[i], NULL))
      add_row (&table, all->pdata[i], i, all->pdata[i] == chosen);
  table_print (&table);
  if (g_ptr_array_find (devices, chosen, NULL))
    printf ("* the default\n");
  return chosen != NULL ? STATUS_OK : command_fail (error);
}
