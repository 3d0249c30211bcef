/* clwrap as a contender, through its public API. */
#include <clwrap.h>
#include <stdexcept>

#include "problem.h"

namespace
{

void
require (bool succeeded, GError **error)
{
  if (!succeeded)
    throw std::runtime_error ((*error)->message);
}

class Library : public Contender
{
public:
  Library (const Problem &its_problem, ClwrapContext *on) : problem (its_problem), context (on)
  {
    Task task = problem.task;
    bool sums = task == Task::reduce_by_key || task == Task::scan_by_key
                || task == Task::segment_sum || task == Task::scatter_reduce;

    for (int k = 0; k < n_inputs; k++)
      fill (inputs[k] = make (k == values && sums, problem.inputs[k].size ()), problem.inputs[k]);
    for (int k = 0; k < n_outputs; k++)
      outputs[k] = make (k == out && sums, problem.room (k));
  }

  void
  write (Output output, const std::vector<Word> &words) override
  {
    fill (outputs[output], words);
  }

  void
  read (Output output, std::vector<Word> &words) override
  {
    g_autoptr (GError) error = nullptr;

    require (clwrap_array_read (outputs[output].get (), 0, words.size (), words.data (), &error),
             &error);
  }

  void
  start () override
  {
    g_autoptr (GError) error = nullptr;

    require (call (&error), &error);
  }

  void
  wait () override
  {
    g_autoptr (GError) error = nullptr;

    require (clwrap_context_finish (context, &error), &error);
  }

private:
  using Array = std::shared_ptr<ClwrapArray>;

  Array
  make (bool of_floats, std::size_t length)
  {
    g_autoptr (GError) error = nullptr;
    ClwrapArray *array =
        clwrap_array_new (context, of_floats ? CLWRAP_FLOAT : CLWRAP_UINT, length, &error);

    require (array != nullptr, &error);
    return Array (array, clwrap_array_unref);
  }

  void
  fill (const Array &array, const std::vector<Word> &words)
  {
    g_autoptr (GError) error = nullptr;

    require (words.empty ()
                 || (clwrap_array_write (array.get (), 0, words.size (), words.data (), &error)
                     && clwrap_array_fetch (array.get (), context, CLWRAP_FETCH_MOVE, &error)),
             &error);
  }

  bool
  call (GError **error)
  {
    ClwrapArray *key = inputs[keys].get (), *value = inputs[values].get ();
    ClwrapArray *cuts = inputs[offsets].get ();
    ClwrapArray *result = outputs[out].get (), *number = outputs[count].get ();

    switch (problem.task)
      {
      case Task::reduce_by_key:
        return clwrap_reduce_by_key (context, key, value, outputs[extra].get (), result, number,
                                     CLWRAP_OP_SUM, error);
      case Task::scan_by_key:
        return clwrap_scan_by_key (context, key, value, result, CLWRAP_OP_SUM,
                                   CLWRAP_SCAN_INCLUSIVE, error);
      case Task::unique:
        return clwrap_unique (context, key, result, number, error);
      case Task::segment_sum:
        return clwrap_reduce_segments (context, value, cuts, result, CLWRAP_OP_SUM, error);
      case Task::segment_sort:
        return clwrap_sort_segments (context, result, nullptr, cuts, CLWRAP_ASCENDING, error);
      case Task::sort_by:
        return clwrap_sort_byv (context, result, nullptr, "a >> 8 < b >> 8", nullptr, 0, error);
      case Task::search:
        return clwrap_search_sorted (context, key, value, result, CLWRAP_SIDE_LEFT, error);
      case Task::top_k:
        return clwrap_top_k (context, key, result, nullptr, CLWRAP_DESCENDING, error);
      case Task::partition:
        return clwrap_partitionv (context, key, result, number, "x % 2", nullptr, 0, error);
      default:
        return clwrap_scatter_reduce (context, value, key, result, CLWRAP_OP_SUM, error);
      }
  }

  const Problem &problem;
  ClwrapContext *context;
  Array inputs[n_inputs], outputs[n_outputs];
};

} // namespace

std::unique_ptr<Contender>
new_library (const Problem &problem, void *context)
{
  return std::make_unique<Library> (problem, static_cast<ClwrapContext *> (context));
}
