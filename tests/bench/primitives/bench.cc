/* Times the primitives beside their peers, checks every result, and prints Markdown tables. */
#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include <clwrap/interop.h>

#include "library.h"
#include "race.h"

using std::size_t;
using std::string;

namespace
{

/* The library comes first. */
std::vector<Entry>
enter (Workload &work, ClwrapContext *context, G_GNUC_UNUSED bool with_boost)
{
  ClwrapDevice *device = clwrap_context_get_device (context);
  std::vector<Entry> entries;

  entries.push_back ({ "clwrap", std::make_unique<Library> (work, context, false) });
  if (clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU)
    entries.push_back ({ "OpenMP", new_openmp (work) });
  else
    entries.push_back ({ "portable", std::make_unique<Library> (work, context, true) });
#ifdef WITH_CUB
  if (string (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME)) == "NVIDIA CUDA")
    entries.push_back ({ "CUB", new_cub (work) });
#endif
#ifdef WITH_BOOST
  if (with_boost)
    entries.push_back ({ "Boost", new_boost (work, clwrap_device_get_cl_device (device)) });
#endif
  return entries;
}

/* The bytes that a task must move, as a multiple of a copy's; 0 where that is not what limits it.
 */
double
copies_in (Task task)
{
  return task == Task::map ? 1.5 : task == Task::transpose || task == Task::stencil ? 1 : 0;
}

/* Whose time is divided by whose, in the column for entry k. */
std::pair<const Entry *, const Entry *>
ratio_for (const std::vector<Entry> &entries, size_t k)
{
  if (entries[k].name == "portable")
    return { &entries.back (), &entries[k] };
  if (entries[k].name == "Boost")
    return { &entries[k], &entries[0] };
  return { &entries[0], &entries[k] };
}

void
print_row (Task task, const std::vector<Entry> &entries, double scale, double copy_ms)
{
  double ours = median (entries[0].times);

  std::printf ("| %s |", task_names[size_t (task)].c_str ());
  for (const Entry &entry : entries)
    if (entry.times.empty ())
      std::printf (" |");
    else
      std::printf (" %.4g%s |", median (entry.times) * scale, entry.right ? "" : " (wrong)");
  for (size_t k = 1; k < entries.size (); k++)
    {
      auto [over, under] = ratio_for (entries, k);

      if (over == under || over->times.empty () || under->times.empty ())
        std::printf (" |");
      else
        std::printf (" %.2f |", median (over->times) / median (under->times));
    }
  if (copy_ms * copies_in (task) > 0)
    std::printf (" %.0f%%", 100 * copy_ms * copies_in (task) / ours);
  std::printf (" |\n");
  std::fflush (stdout);
}

void
print_table (ClwrapContext *context, size_t n, const std::vector<Task> &tasks, bool with_boost)
{
  Workload work (n);
  std::vector<Entry> entries = enter (work, context, with_boost);
  bool is_short = n < 100000;
  double copy_ms = 0;
  string heads = "| Task |";

  for (const Entry &entry : entries)
    heads += " " + entry.name + " |";
  for (size_t k = 1; k < entries.size (); k++)
    heads += " " + ratio_for (entries, k).first->name + " / " + ratio_for (entries, k).second->name
             + " |";
  std::printf ("\n%zu elements, in %s:\n\n%s Bandwidth / copy's |\n|---|", n,
               is_short ? "microseconds" : "milliseconds", heads.c_str ());
  for (size_t k = 0; k < 2 * entries.size (); k++)
    std::printf ("--:|");
  std::printf ("\n");
  for (Task task : tasks)
    {
      race (task, work, entries, 9, 10);
      if (task == Task::copy)
        copy_ms = median (entries[0].times);
      print_row (task, entries, is_short ? 1000 : 1, copy_ms);
    }
}

void
run (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("[TASK...]");
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapContext) context = nullptr;
  gboolean no_boost = FALSE;
  int length = 0;
  const GOptionEntry options[] = {
    { "length", 'n', 0, G_OPTION_ARG_INT, &length, "Time only this length", "N" },
    { "no-boost", 0, 0, G_OPTION_ARG_NONE, &no_boost, "Leave out Boost.Compute", nullptr },
    {},
  };
  std::vector<Task> tasks;

  g_option_context_add_main_entries (parser, options, nullptr);
  if (g_option_context_parse (parser, &argc, &argv, &error))
    context = clwrap_context_new (nullptr, &error);
  require (error);
  if (length < 0)
    throw std::runtime_error ("the length must be positive");
  for (const string &name : argc > 1 ? std::vector<string> (argv + 1, argv + argc) : task_names)
    tasks.push_back (task_named (name));

  ClwrapDevice *device = clwrap_context_get_device (context);
  bool is_large = clwrap_device_get_device_type (device) != CLWRAP_DEVICE_TYPE_CPU
                  && clwrap_device_get_number (device, CLWRAP_DEVICE_GLOBAL_MEMORY) >> 30 >= 48;

  std::printf ("Primitives on %s\n", clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  print_table (context, length > 0 ? size_t (length) : size_t (1) << (is_large ? 28 : 24), tasks,
               !no_boost);
  if (length == 0)
    print_table (context, 1000, tasks, !no_boost);
}

} // namespace

int
main (int argc, char **argv)
{
  return run_program (run, argc, argv);
}
