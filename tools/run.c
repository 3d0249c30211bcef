/* clwrap run */
#include <stdio.h>

#include "base/process.h"
#include "invocation.h"

static double
count_bytes (const Invocation *invocation)
{
  double bytes = 0;

  for (guint i = 0; i < invocation->n_values; i++)
    {
      ClwrapArray *array = invocation->values[i].array;

      if (array != NULL)
        bytes += (double) (clwrap_array_get_length (array)
                           * CLWRAP_TYPE_SIZE (clwrap_array_get_element_type (array)));
    }
  return bytes;
}

static gboolean
launch_repeatedly (const Invocation *invocation, ClwrapKernel *kernel, ClwrapRange range, int count,
                   GError **error)
{
  for (int i = 0; i < count; i++)
    if (!clwrap_kernel_runv (kernel, range, invocation->args, invocation->n_values, error))
      return FALSE;
  return clwrap_context_finish (invocation->settings.context, error);
}

static double
get_statistic (ClwrapProfile *profile, ClwrapStatistic statistic)
{
  return clwrap_profile_get_statistic (profile, CLWRAP_ACTIVITY_LAUNCH, NULL, statistic);
}

/* One more launch comes first, to bring back the arrays that were read on the host. */
static gboolean
print_times (const Invocation *invocation, ClwrapKernel *kernel, ClwrapRange range, GError **error)
{
  g_autoptr (ClwrapProfile) profile = NULL;
  guint64 start;
  double mean;

  if (!launch_repeatedly (invocation, kernel, range, 1, error)
      || (profile = clwrap_profile_start (NULL, error)) == NULL)
    return FALSE;
  start = clwrap_now ();
  if (!launch_repeatedly (invocation, kernel, range, invocation->repeats, error))
    return FALSE;
  mean = (double) (clwrap_now () - start) / 1e9 / invocation->repeats;
  if (!clwrap_profile_stop (profile, error))
    return FALSE;
  printf ("%d launch%s: ", invocation->repeats, invocation->repeats == 1 ? "" : "es");
  if (get_statistic (profile, CLWRAP_STATISTIC_MEAN) > 0)
    printf ("mean %.4f ms, from %.4f to %.4f",
            (mean = get_statistic (profile, CLWRAP_STATISTIC_MEAN)) * 1e3,
            get_statistic (profile, CLWRAP_STATISTIC_LEAST) * 1e3,
            get_statistic (profile, CLWRAP_STATISTIC_MOST) * 1e3);
  else
    printf ("mean %.4f ms by the host's clock", mean * 1e3);
  printf ("; %.2f GB/s, counting each array once\n", count_bytes (invocation) / mean / 1e9);
  return TRUE;
}

int
command_run (int argc, char **argv)
{
  g_auto (Invocation) invocation = { 0 };
  const GOptionEntry entries[] = {
    { "local", 'l', 0, G_OPTION_ARG_FILENAME, &invocation.local_text,
      "Use work-groups of this size", "N[,N[,N]]" },
    { "repeat", 0, 0, G_OPTION_ARG_INT, &invocation.repeats, "Then time N more launches", "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;
  gsize local[3] = { 1, 1, 1 };
  ClwrapRange range;
  int status = invocation_parse (
      &invocation, argc, argv,
      "Runs a kernel once.  Without --save, it prints a summary of each output.", entries);

  if (status != STATUS_OK)
    return status;
  range = invocation.range;
  if (invocation.local_text != NULL)
    {
      guint count = parse_sizes (invocation.local_text, local);

      if (count == 0 || count > range.dimensions || local[0] == 0 || local[1] == 0 || local[2] == 0)
        return command_usage_error ("--local needs a size for each dimension of the range, such as "
                                    "64 or 16,16");
      range = clwrap_range_with_local (range, local[0], local[1], local[2]);
    }
  if ((kernel = invocation_build (&invocation, invocation.settings.options, &error)) == NULL)
    return command_fail (error);
  if (invocation.wants_help)
    return invocation_list_parameters (kernel);
  if ((status = invocation_bind (&invocation, kernel)) != STATUS_OK
      || (status = invocation_run (&invocation, kernel, range, invocation.saves == NULL))
             != STATUS_OK)
    return status;
  return invocation.repeats == 0 || print_times (&invocation, kernel, range, &error)
             ? STATUS_OK
             : command_fail (error);
}
