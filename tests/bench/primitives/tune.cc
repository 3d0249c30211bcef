/* Searches, with the autotuner, for the shapes in lib/primitives/shapes.c on the device at hand.
 *
 *   tune-primitives [--portable] [-n LENGTH] [-b BITS] TASK:FIELD=VALUE,VALUE[:FIELD=VALUE,...]...
 *
 * A FIELD is one of ClwrapShape's; those left out keep their defaults.  The first combination gives
 * the results that the others must match. */
#include <cstdio>

#include <stdexcept>

#include "library.h"

extern "C"
{
#include "primitives/program-table.h"
}

using std::size_t;
using std::string;

namespace
{

/* By Task. */
const ClwrapPrimitive primitives[] = {
  CLWRAP_PRIMITIVE_MAP,       CLWRAP_PRIMITIVE_MAP,       CLWRAP_PRIMITIVE_MAP,
  CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_REDUCE,
  CLWRAP_PRIMITIVE_REDUCE,    CLWRAP_PRIMITIVE_SCAN,      CLWRAP_PRIMITIVE_SELECT,
  CLWRAP_PRIMITIVE_HISTOGRAM, CLWRAP_PRIMITIVE_HISTOGRAM, CLWRAP_PRIMITIVE_GATHER,
  CLWRAP_PRIMITIVE_SCATTER,   CLWRAP_PRIMITIVE_TRANSPOSE, CLWRAP_PRIMITIVE_STENCIL,
  CLWRAP_PRIMITIVE_RANDOM,    CLWRAP_PRIMITIVE_RANDOM,    CLWRAP_PRIMITIVE_REDUCE,
  CLWRAP_PRIMITIVE_SORT_KEYS, CLWRAP_PRIMITIVE_SORT_KEYS, CLWRAP_PRIMITIVE_SORT_PAIRS,
};

const struct
{
  const char *name;
  gsize ClwrapShape::*field;
} parameters[] = { { "group", &ClwrapShape::group },
                   { "items", &ClwrapShape::items },
                   { "groups_per_unit", &ClwrapShape::groups_per_unit },
                   { "lead_percent", &ClwrapShape::lead_percent },
                   { "recounted_tiles", &ClwrapShape::recounted_tiles },
                   { "local_items", &ClwrapShape::local_items },
                   { "counter_copies", &ClwrapShape::counter_copies },
                   { "tile_side", &ClwrapShape::tile_side } };

struct Search
{
  Task task;
  Library &library;
  ClwrapShape &shape;
  std::vector<size_t> tuned; /* indices in parameters */
};

std::vector<gint64>
parse_list (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  g_autoptr (GError) error = nullptr;
  std::vector<gint64> numbers;

  for (char **word = words; *word != nullptr; word++)
    {
      g_ascii_string_to_signed (*word, 10, 0, G_MAXINT32, &numbers.emplace_back (), &error);
      require (error);
    }
  return numbers;
}

gboolean
start_candidate (ClwrapCandidate *candidate, gpointer data, GError **error)
{
  Search &search = *static_cast<Search *> (data);

  for (size_t k : search.tuned)
    search.shape.*parameters[k].field =
        gsize (clwrap_candidate_get (candidate, parameters[k].name));
  try
    {
      search.library.start (search.task);
      return TRUE;
    }
  catch (const std::exception &failure)
    {
      g_set_error_literal (error, CLWRAP_ERROR, CLWRAP_ERROR_INVALID, failure.what ());
      return FALSE;
    }
}

gboolean
print_candidate (ClwrapCandidate *candidate, ClwrapCandidate *, guint, guint, gpointer)
{
  g_autofree char *values = clwrap_candidate_format (candidate);

  if (const GError *error = clwrap_candidate_get_error (candidate))
    std::printf ("  %s: %s\n", values, error->message);
  else
    std::printf ("  %s: %.4g ms\n", values, 1000 * clwrap_candidate_get_seconds (candidate));
  std::fflush (stdout);
  return TRUE;
}

void
tune (ClwrapContext *context, const char *space, Library &library, ClwrapShape *shapes)
{
  g_auto (GStrv) fields = g_strsplit (space, ":", -1);
  g_autoptr (ClwrapTuner) tuner = clwrap_tuner_new (context, "primitives", "", nullptr);
  g_autoptr (ClwrapCandidate) best = nullptr;
  g_autoptr (GError) error = nullptr;

  if (g_strv_length (fields) < 2)
    throw std::runtime_error (string (space) + " is not TASK:FIELD=VALUES");

  Task task = task_named (fields[0]);
  if (!library.takes (task))
    throw std::runtime_error (string (fields[0]) + " is not for such elements or this path");

  Search search = { task, library, shapes[primitives[size_t (task)]], {} };
  const ClwrapShape usual = search.shape;
  std::vector<ClwrapArg> results = library.results (task);

  for (char **field = fields + 1; *field != nullptr; field++)
    {
      g_auto (GStrv) parts = g_strsplit (*field, "=", 2);
      size_t k = 0;

      while (k < std::size (parameters) && g_strcmp0 (parts[0], parameters[k].name) != 0)
        k++;
      if (k == std::size (parameters) || parts[1] == nullptr || *parts[1] == '\0')
        throw std::runtime_error (string (*field) + " is not a shape's field with its values");

      std::vector<gint64> values = parse_list (parts[1]);

      clwrap_tuner_add_list (tuner, parts[0], CLWRAP_ROLE_NONE, values.data (), values.size (),
                             values[0]);
      search.tuned.push_back (k);
    }
  clwrap_tuner_set_strategy (tuner, CLWRAP_STRATEGY_EXHAUSTIVE, 0);
  clwrap_tuner_set_search_mode (tuner, CLWRAP_SEARCH_ALWAYS);
  clwrap_tuner_set_repeats (tuner, 2, 9);
  clwrap_tuner_set_progress (tuner, print_candidate, nullptr);
  std::printf ("%s\n", fields[0]);
  library.spoil ();
  if (is_sort (task))
    library.unsort (task);
  best = clwrap_tuner_tune_funcv (tuner, fields[0], start_candidate, &search, results.data (),
                                  results.size (), &error);
  search.shape = usual;
  require (error);
  std::printf ("best");
  print_candidate (best, best, 0, 0, nullptr);
}

void
run (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new ("TASK:FIELD=VALUES...");
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapContext) context = nullptr;
  gboolean portable = FALSE;
  int length = 1 << 24, bits = 32;
  const GOptionEntry options[] = {
    { "length", 'n', 0, G_OPTION_ARG_INT, &length, "The number of elements", "N" },
    { "bits", 'b', 0, G_OPTION_ARG_INT, &bits, "Of an element: 8, 32 or 64", "BITS" },
    { "portable", 'p', 0, G_OPTION_ARG_NONE, &portable, "Tune the portable path", nullptr },
    {},
  };

  g_option_context_add_main_entries (parser, options, nullptr);
  if (g_option_context_parse (parser, &argc, &argv, &error))
    context = clwrap_context_new (nullptr, &error);
  require (error);
  if (length < 1)
    throw std::runtime_error ("the length must be positive");

  Workload work (size_t (length), width_of (bits));
  Library library (work, context, portable);
  ClwrapShape *shapes = clwrap_program_table_get_shapes (
      clwrap_program_table_of (context),
      portable ? CLWRAP_PATH_PORTABLE : clwrap_path_for (clwrap_context_get_device (context)));

  for (int k = 1; k < argc; k++)
    tune (context, argv[k], library, shapes);
}

} // namespace

int
main (int argc, char **argv)
{
  return run_program (run, argc, argv);
}
