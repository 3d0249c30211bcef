/* Times the primitives for keys beside their peers, checks every result, and prints a Markdown
 * table. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include <clwrap/interop.h>

#include "problem.h"

using std::size_t;
using std::string;

namespace
{

constexpr int rounds = 9;
constexpr double batch_ms = 10;

/* A contender that has had this long on a problem takes no more turns. */
constexpr double patience_ms = 600;

struct Row
{
  const char *name;
  Task task;
  size_t size;
  const char *meaning; /* of the size */
};

const Row rows[] = {
  { "reduce-by-key", Task::reduce_by_key, 4, "runs of about" },
  { "reduce-by-key", Task::reduce_by_key, 100, "runs of about" },
  { "reduce-by-key", Task::reduce_by_key, 100000, "runs of about" },
  { "scan-by-key", Task::scan_by_key, 4, "runs of about" },
  { "scan-by-key", Task::scan_by_key, 100000, "runs of about" },
  { "unique", Task::unique, 4, "runs of about" },
  { "unique", Task::unique, 100, "runs of about" },
  { "segment-sum", Task::segment_sum, 4, "segments of" },
  { "segment-sum", Task::segment_sum, 100, "segments of" },
  { "segment-sum", Task::segment_sum, 100000, "segments of" },
  { "segment-sort", Task::segment_sort, 4, "segments of" },
  { "segment-sort", Task::segment_sort, 100, "segments of" },
  { "segment-sort", Task::segment_sort, 100000, "segments of" },
  { "sort-by", Task::sort_by, 0, nullptr },
  { "search", Task::search, 1000, "sorted keys:" },
  { "search", Task::search, 1 << 24, "sorted keys:" },
  { "top-k", Task::top_k, 100, "k =" },
  { "partition", Task::partition, 0, nullptr },
  { "scatter-reduce", Task::scatter_reduce, 200, "bins:" },
};

struct Entry
{
  const char *name;
  std::unique_ptr<Contender> contender;
  bool right = true;
  size_t calls = 1;
  double spent = 0;
  std::vector<double> times = {};
};

/* The library comes first. */
std::vector<Entry>
enter (const Problem &problem, ClwrapContext *context, G_GNUC_UNUSED bool with_boost)
{
  ClwrapDevice *device = clwrap_context_get_device (context);
  std::vector<Entry> entries;

  entries.push_back ({ "clwrap", new_library (problem, context) });
  if (clwrap_device_get_device_type (device) == CLWRAP_DEVICE_TYPE_CPU)
    entries.push_back ({ "OpenMP", new_openmp (problem) });
#ifdef WITH_CUB
  if (string (clwrap_device_get_text (device, CLWRAP_DEVICE_PLATFORM_NAME)) == "NVIDIA CUDA")
    entries.push_back ({ "CUB", new_cub (problem) });
#endif
#ifdef WITH_BOOST
  if (with_boost)
    entries.push_back ({ "Boost", new_boost (problem, clwrap_device_get_cl_device (device)) });
#endif
  return entries;
}

/* Milliseconds for each call, by the host's clock around a batch of calls and a wait. */
double
time_batch (const Problem &problem, Entry &entry)
{
  using Clock = std::chrono::steady_clock;

  if (problem.is_sort ())
    entry.contender->write (out, problem.inputs[keys]);
  entry.contender->wait ();

  Clock::time_point start = Clock::now ();

  for (size_t k = 0; k < entry.calls; k++)
    entry.contender->start ();
  entry.contender->wait ();
  return std::chrono::duration<double, std::milli> (Clock::now () - start).count ()
         / double (entry.calls);
}

/* Runs it once over outputs that hold no result, which also builds its kernels. */
bool
is_right (const Problem &problem, Entry &entry)
{
  bool right = true;

  for (Output output : { out, extra, count })
    entry.contender->write (
        output,
        std::vector<Word> (problem.room (output), problem.task == Task::scatter_reduce ? 0 : ~0u));
  time_batch (problem, entry);
  for (Output output : { out, extra, count })
    {
      std::vector<Word> got (problem.expected[output].size ());

      if (!got.empty ())
        entry.contender->read (output, got);
      right = right && got == problem.expected[output];
    }
  return right;
}

void
race (const Problem &problem, std::vector<Entry> &entries)
{
  for (Entry &entry : entries)
    if (entry.contender != nullptr)
      entry.right = is_right (problem, entry);
  for (int round = 0; round < rounds; round++)
    for (Entry &entry : entries)
      if (entry.contender != nullptr && entry.spent < patience_ms)
        {
          /* A first batch wakes this contender's threads, and outlasts the spinning of the last's.
           */
          double first = entry.spent < 50 * round || round == 0 ? time_batch (problem, entry) : 0;

          if (round == 0 && !problem.is_sort ())
            entry.calls = size_t (std::min (batch_ms / first, 200.0)) + 1;
          entry.times.push_back (first > patience_ms ? first : time_batch (problem, entry));
          entry.spent += entry.times.back () * double (entry.calls);
        }
}

double
median (std::vector<double> times)
{
  std::sort (times.begin (), times.end ());
  return times[times.size () / 2];
}

void
print_heads (const std::vector<Entry> &entries)
{
  std::printf ("\n| Task | Elements |");
  for (const Entry &entry : entries)
    std::printf (" %s |", entry.name);
  for (size_t k = 1; k < entries.size (); k++)
    std::printf (" clwrap / %s |", entries[k].name);
  std::printf ("\n|---|");
  for (size_t k = 0; k < 2 * entries.size (); k++)
    std::printf ("--:|");
  std::printf ("\n");
}

void
print_row (const Row &row, size_t n, const std::vector<Entry> &entries)
{
  if (row.meaning != nullptr)
    std::printf ("| %s, %s %zu | %zu |", row.name, row.meaning, row.size, n);
  else
    std::printf ("| %s | %zu |", row.name, n);
  for (const Entry &entry : entries)
    if (entry.times.empty ())
      std::printf (" |");
    else
      std::printf (" %.4g%s |", median (entry.times), entry.right ? "" : " (wrong)");
  for (size_t k = 1; k < entries.size (); k++)
    if (entries[k].times.empty ())
      std::printf (" |");
    else
      std::printf (" %.2f |", median (entries[0].times) / median (entries[k].times));
  std::printf ("\n");
  std::fflush (stdout);
}

/* A CPU gets fewer elements where each takes long. */
size_t
usual_length (Task task, ClwrapDevice *device)
{
  bool is_slow = task == Task::segment_sort || task == Task::sort_by || task == Task::search;

  if (clwrap_device_get_device_type (device) != CLWRAP_DEVICE_TYPE_CPU)
    return size_t (1) << 26;
  return size_t (1) << (is_slow ? 21 : 24);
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
    { "length", 'n', 0, G_OPTION_ARG_INT, &length, "Time this length", "N" },
    { "no-boost", 0, 0, G_OPTION_ARG_NONE, &no_boost, "Leave out Boost.Compute", nullptr },
    {},
  };
  bool is_first = true;

  g_option_context_add_main_entries (parser, options, nullptr);
  if (!g_option_context_parse (parser, &argc, &argv, &error)
      || (context = clwrap_context_new (nullptr, &error)) == nullptr)
    throw std::runtime_error (error->message);
  if (length < 0)
    throw std::runtime_error ("the length must be positive");

  const std::vector<string> names (argv + 1, argv + argc);
  ClwrapDevice *device = clwrap_context_get_device (context);

  for (const string &name : names)
    if (std::none_of (std::begin (rows), std::end (rows),
                      [&] (const Row &row) { return name == row.name; }))
      throw std::runtime_error ("there is no task called " + name);
  std::printf ("\nKeys, segments and order on %s, in milliseconds\n",
               clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  for (const Row &row : rows)
    if (names.empty () || std::count (names.begin (), names.end (), row.name) > 0)
      {
        Problem problem (row.task, length > 0 ? size_t (length) : usual_length (row.task, device),
                         row.size);
        std::vector<Entry> entries = enter (problem, context, !no_boost);

        race (problem, entries);
        if (std::exchange (is_first, false))
          print_heads (entries);
        print_row (row, problem.n, entries);
        if (!entries[0].right)
          throw std::runtime_error (string (row.name) + ": clwrap is wrong");
      }
}

} // namespace

int
main (int argc, char **argv)
{
  try
    {
      run (argc, argv);
      return 0;
    }
  catch (const std::exception &failure)
    {
      std::fprintf (stderr, "%s\n", failure.what ());
      return 1;
    }
}
