/* Times the primitives over a range of lengths and element widths, beside CUB, cuRAND and CUDA
 * where it has them.  It checks every result, and prints Markdown tables. */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "library.h"
#include "race.h"

using std::size_t;
using std::string;

namespace
{

constexpr size_t rounds = 5;
constexpr double batch_ms = 2;

struct Options
{
  int first = 10, last = 0, step = 1, bits = 0;
  gboolean with_portable = FALSE, without_portable = FALSE;
  std::vector<Task> tasks = { Task::sum_int, Task::scan,          Task::select,    Task::sort_keys,
                              Task::random,  Task::random_normal, Task::round_trip };
};

/* A contender's time over CUB's. */
struct Ratio
{
  Task task;
  size_t entry;
  double value;
  string where;
};

struct Sweep
{
  ClwrapContext *context;
  Options options;
  bool with_cub;
  std::vector<string> names;
  std::vector<Ratio> ratios;
};

/* The tasks that have one width are timed at a few lengths only. */
bool
is_timed_at (Task task, size_t width, int power, const Options &options)
{
  if (has_any_width (task))
    return true;
  return width == sizeof (Word)
         && (options.first == options.last || power == 12 || power == 20
             || (power == 26 && task != Task::round_trip));
}

void
note_fallback (const char *, GLogLevelFlags, const char *message, gpointer reason)
{
  if (std::strstr (message, "used the portable kernels") != nullptr)
    *static_cast<string *> (reason) = message;
}

/* Otherwise a kernel that does not build would show only as a slow time. */
void
refuse_fallback (ClwrapContext *context, Task task, Contender &library)
{
  string reason;
  guint handler = g_log_set_handler ("clwrap", G_LOG_LEVEL_MESSAGE, note_fallback, &reason);

  clwrap_context_set_debug (context, CLWRAP_DEBUG_LAUNCHES);
  time_batch (task, library, 1);
  clwrap_context_set_debug (context, CLWRAP_DEBUG_NONE);
  g_log_remove_handler ("clwrap", handler);
  if (!reason.empty ())
    throw std::runtime_error (reason);
}

void
print_row (Sweep &sweep, Task task, size_t width, int power, const std::vector<Entry> &entries)
{
  std::printf ("| %s | %zu | 2^%d |", task_names[size_t (task)].c_str (), 8 * width, power);
  for (const Entry &entry : entries)
    std::printf (" %.1f%s |", 1000 * median (entry.times), entry.right ? "" : " (wrong)");
  for (size_t k = 0; sweep.with_cub && k + 1 < entries.size (); k++)
    {
      double value = median (entries[k].times) / median (entries.back ().times);

      sweep.ratios.push_back (
          { task, k, value,
            "2^" + std::to_string (power) + " of " + std::to_string (8 * width) + " bits" });
      std::printf (" %.2f |", value);
    }
  std::printf ("\n");
  std::fflush (stdout);
}

std::unique_ptr<Contender>
new_contender (const string &name, Workload &work, ClwrapContext *context)
{
#ifdef WITH_CUB
  if (name == "CUB")
    return new_cub (work);
#endif
  return std::make_unique<Library> (work, context, name == "portable");
}

void
time_point (Sweep &sweep, size_t width, int power)
{
  Workload work (size_t (1) << power, width);
  std::vector<Entry> entries;

  for (const string &name : sweep.names)
    entries.push_back ({ name, new_contender (name, work, sweep.context) });
  for (Task task : sweep.options.tasks)
    {
      if (!is_timed_at (task, width, power, sweep.options))
        continue;
      refuse_fallback (sweep.context, task, *entries[0].contender);
      race (task, work, entries, rounds, batch_ms);
      print_row (sweep, task, width, power, entries);
    }
}

void
print_heads (const std::vector<string> &heads)
{
  for (const string &head : heads)
    std::printf ("| %s ", head.c_str ());
  std::printf ("|\n|---|");
  for (size_t k = 1; k < heads.size (); k++)
    std::printf ("--:|");
  std::printf ("\n");
}

template <typename Test>
void
print_summary (const Sweep &sweep, const string &title, Test includes)
{
  std::printf ("| %s |", title.c_str ());
  for (size_t k = 0; k + 1 < sweep.names.size (); k++)
    {
      const Ratio *worst = nullptr;
      double logs = 0, count = 0;

      for (const Ratio &ratio : sweep.ratios)
        if (ratio.entry == k && includes (ratio.task))
          {
            logs += std::log (ratio.value);
            count++;
            worst = worst == nullptr || ratio.value > worst->value ? &ratio : worst;
          }
      if (worst == nullptr)
        std::printf (" | |");
      else
        std::printf (" %.2f | %.2f at %s |", std::exp (logs / count), worst->value,
                     worst->where.c_str ());
    }
  std::printf ("\n");
}

void
print_summaries (const Sweep &sweep)
{
  std::vector<string> heads = { "Task" };

  for (size_t k = 0; k + 1 < sweep.names.size (); k++)
    heads.insert (heads.end (), { sweep.names[k] + ": geometric mean", "worst" });
  std::printf ("\nAs a multiple of CUB's time:\n\n");
  print_heads (heads);
  for (Task task : sweep.options.tasks)
    print_summary (sweep, task_names[size_t (task)], [=] (Task other) { return other == task; });
  print_summary (sweep, "sum, scan, select and sort", has_any_width);
}

Options
parse_options (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("[TASK...]");
  g_autoptr (GError) error = nullptr;
  Options options;
  const std::vector<Task> known = options.tasks;
  const GOptionEntry entries[] = {
    { "from", 0, 0, G_OPTION_ARG_INT, &options.first, "Start at 2^N elements", "N" },
    { "to", 0, 0, G_OPTION_ARG_INT, &options.last, "End at 2^N elements", "N" },
    { "step", 0, 0, G_OPTION_ARG_INT, &options.step, "Take every Nth power of two", "N" },
    { "bits", 'b', 0, G_OPTION_ARG_INT, &options.bits, "Only elements of 8, 32 or 64", "BITS" },
    { "portable", 0, 0, G_OPTION_ARG_NONE, &options.with_portable,
      "Time the portable path on a CPU too", nullptr },
    { "no-portable", 0, 0, G_OPTION_ARG_NONE, &options.without_portable,
      "Leave out the portable path", nullptr },
    {},
  };

  g_option_context_add_main_entries (parser, entries, nullptr);
  g_option_context_parse (parser, &argc, &argv, &error);
  require (error);
  if (options.first < 2 || options.last < 0 || options.last > 30 || options.step < 1
      || options.step > 30)
    throw std::runtime_error ("a power is from 2 to 30, and a step from 1 to 30");
  if (argc > 1)
    options.tasks.clear ();
  for (int k = 1; k < argc; k++)
    if (std::count (known.begin (), known.end (), options.tasks.emplace_back (task_named (argv[k])))
        == 0)
      throw std::runtime_error (string (argv[k]) + " is a task of bench-primitives only");
  return options;
}

/* The three contenders have 13 arrays between them, and the pool has more. */
int
largest_power (ClwrapDevice *device)
{
  guint64 bytes = std::min (clwrap_device_get_number (device, CLWRAP_DEVICE_GLOBAL_MEMORY) / 24,
                            clwrap_device_get_number (device, CLWRAP_DEVICE_MAX_ALLOCATION));

  return std::min (clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU ? 22 : 28,
                   int (std::log2 (double (bytes) / 8)));
}

void
run (int argc, char **argv)
{
  g_autoptr (GError) error = nullptr;
  Options options = parse_options (argc, argv);
  g_autoptr (ClwrapContext) context = clwrap_context_new (nullptr, &error);

  require (error);

  ClwrapDevice *device = clwrap_context_get_device (context);
  bool is_cpu = clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU;
  std::vector<size_t> widths = { 1, 4, 8 };
  std::vector<string> heads = { "Task", "Bits", "Elements" };

  if (options.last == 0)
    options.last = largest_power (device);
  if (options.first > options.last)
    throw std::runtime_error ("the first length is past the last");
  if (options.bits != 0)
    widths = { width_of (options.bits) };

  Sweep sweep = { context, options, false, { "clwrap" }, {} };

  if ((options.with_portable || !is_cpu) && !options.without_portable)
    sweep.names.push_back ("portable");
#ifdef WITH_CUB
  sweep.with_cub =
      string (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME)) == "NVIDIA CUDA";
#endif
  if (sweep.with_cub)
    sweep.names.push_back ("CUB");
  heads.insert (heads.end (), sweep.names.begin (), sweep.names.end ());
  for (size_t k = 0; sweep.with_cub && k + 1 < sweep.names.size (); k++)
    heads.push_back (sweep.names[k] + " / CUB");
  std::printf ("\nEvery length on %s, in microseconds:\n\n",
               clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  print_heads (heads);
  for (size_t width : widths)
    for (int power = options.first; power <= options.last; power += options.step)
      time_point (sweep, width, power);
  if (sweep.with_cub)
    print_summaries (sweep);
}

} // namespace

int
main (int argc, char **argv)
{
  return run_program (run, argc, argv);
}
