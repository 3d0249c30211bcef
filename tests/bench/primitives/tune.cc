/* Searches for the shapes in lib/primitives/shapes.c on the device at hand.
 *
 *   tune-primitives [--portable] [-n LENGTH] TASK:GROUP:ITEMS:WAVES:EXTRA...
 *
 * Each field is a list such as 128,256, or is empty for the default. */
#include <cstdio>
#include <set>
#include <stdexcept>

#include "library.h"

extern "C"
{
#include "primitives/shelf.h"
}

using std::size_t;
using std::string;

namespace
{

/* By Task. */
const ClwrapPrimitive primitives[] = {
  CLWRAP_PRIMITIVE_MAP,        CLWRAP_PRIMITIVE_MAP,       CLWRAP_PRIMITIVE_MAP,
  CLWRAP_PRIMITIVE_REDUCE,     CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_REDUCE,
  CLWRAP_PRIMITIVE_SCAN,       CLWRAP_PRIMITIVE_SELECT,    CLWRAP_PRIMITIVE_HISTOGRAM,
  CLWRAP_PRIMITIVE_PERMUTE,    CLWRAP_PRIMITIVE_PERMUTE,   CLWRAP_PRIMITIVE_TRANSPOSE,
  CLWRAP_PRIMITIVE_STENCIL,    CLWRAP_PRIMITIVE_SORT_KEYS, CLWRAP_PRIMITIVE_SORT_KEYS,
  CLWRAP_PRIMITIVE_SORT_PAIRS,
};

std::vector<size_t>
parse_list (const char *text, size_t usual)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  g_autoptr (GError) error = nullptr;
  std::vector<size_t> numbers;

  for (char **word = words; *word != nullptr; word++)
    {
      guint64 number = 0;

      g_ascii_string_to_unsigned (*word, 10, 0, G_MAXINT32, &number, &error);
      require (error);
      numbers.push_back (number);
    }
  return numbers.empty () ? std::vector{ usual } : numbers;
}

void
search (const char *space, Workload &work, Library &library, ClwrapShape *shapes)
{
  g_auto (GStrv) fields = g_strsplit (space, ":", -1);
  static std::set<std::pair<Task, guint64>> verified;

  if (g_strv_length (fields) != 5)
    throw std::runtime_error (string (space) + " is not TASK:GROUP:ITEMS:WAVES:EXTRA");

  Task task = task_named (fields[0]);
  ClwrapShape &shape = shapes[primitives[size_t (task)]];
  const ClwrapShape usual = shape;

  for (size_t group : parse_list (fields[1], usual.group))
    for (size_t items : parse_list (fields[2], usual.items))
      for (size_t waves : parse_list (fields[3], usual.waves))
        for (size_t extra : parse_list (fields[4], usual.extra))
          {
            std::printf ("%s:%zu:%zu:%zu:%zu ", fields[0], group, items, waves, extra);
            try
              {
                std::vector<double> times (5);

                shape = { group, items, waves, extra };
                run_once (task, library);
                shape = usual;

                guint64 fingerprint = library.fingerprint ();

                if (verified.count ({ task, fingerprint }) == 0 && !work.check (task, library))
                  throw std::runtime_error ("wrong");
                verified.insert ({ task, fingerprint });
                shape = { group, items, waves, extra };

                size_t calls = batch_size (task, library) / 3 + 1;

                for (double &time : times)
                  time = time_batch (task, library, calls);
                std::printf ("%.4g\n", median (times));
              }
            catch (const std::exception &failure)
              {
                std::printf ("%.400s\n", failure.what ());
              }
            shape = usual;
            std::fflush (stdout);
          }
}

void
run (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("TASK:GROUP:ITEMS:WAVES:EXTRA...");
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapContext) context = nullptr;
  gboolean portable = FALSE;
  int length = 1 << 24;
  const GOptionEntry options[] = {
    { "length", 'n', 0, G_OPTION_ARG_INT, &length, "The number of elements", "N" },
    { "portable", 'p', 0, G_OPTION_ARG_NONE, &portable, "Tune the portable path", nullptr },
    {},
  };

  g_option_context_add_main_entries (parser, options, nullptr);
  if (g_option_context_parse (parser, &argc, &argv, &error))
    context = clwrap_context_new (nullptr, &error);
  require (error);
  if (length < 1)
    throw std::runtime_error ("the length must be positive");

  Workload work (static_cast<size_t> (length));
  Library library (work, context, portable);
  ClwrapShelf *shelf = clwrap_shelf_of (context);

  for (int k = 1; k < argc; k++)
    search (argv[k], work, library, shelf->shapes[portable ? CLWRAP_PATH_PORTABLE : shelf->native]);
}

} // namespace

int
main (int argc, char **argv)
{
  return run_program (run, argc, argv);
}
