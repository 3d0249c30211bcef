/* Makes each problem's inputs, and solves it in plain C++. */
#include "problem.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <random>

using std::size_t;
using Words = std::vector<Word>;

namespace
{

Words
as_floats (Words numbers)
{
  for (Word &word : numbers)
    {
      float number = float (word);

      std::memcpy (&word, &number, sizeof word);
    }
  return numbers;
}

template <class Function>
Words
generate (size_t n, Function function)
{
  Words words (n);

  std::generate (words.begin (), words.end (), [&] { return Word (function ()); });
  return words;
}

void
solve_runs (Problem &problem, const Words &numbers)
{
  const Words &key = problem.inputs[keys];
  Words sums, heads, running (problem.n);

  for (size_t i = 0; i < problem.n; i++)
    {
      if (i == 0 || key[i] != key[i - 1])
        {
          heads.push_back (key[i]);
          sums.push_back (0);
        }
      running[i] = sums.back () += numbers[i];
    }
  if (problem.task != Task::scan_by_key)
    problem.expected[count] = { Word (heads.size ()) };
  if (problem.task == Task::reduce_by_key)
    problem.expected[extra] = heads;
  problem.expected[out] = problem.task == Task::unique        ? heads
                          : problem.task == Task::scan_by_key ? as_floats (running)
                                                              : as_floats (sums);
}

} // namespace

Problem::Problem (Task which, size_t length, size_t its_size)
    : task (which), n (length), size (its_size)
{
  std::mt19937 random;
  Words numbers = generate (n, [&] { return random () % 4; });
  Words &key = inputs[keys], &cuts = inputs[offsets], &result = expected[out];
  Word last = 0;

  inputs[values] = as_floats (numbers);
  key = generate (n, std::ref (random));
  if (task == Task::segment_sum || task == Task::segment_sort)
    for (size_t begin = 0; begin < n + size; begin += size)
      cuts.push_back (Word (std::min (begin, n)));
  switch (task)
    {
    case Task::segment_sum:
    case Task::scatter_reduce:
      result.resize (task == Task::segment_sum ? cuts.size () - 1 : size);
      for (size_t i = 0; i < n; i++)
        result[task == Task::segment_sum ? i / size : key[i] %= Word (size)] += numbers[i];
      result = as_floats (result);
      break;
    case Task::segment_sort:
      result = key;
      for (size_t k = 0; k + 1 < cuts.size (); k++)
        std::sort (result.begin () + cuts[k], result.begin () + cuts[k + 1]);
      break;
    case Task::sort_by:
      result = key;
      std::stable_sort (result.begin (), result.end (),
                        [] (Word a, Word b) { return a >> 8 < b >> 8; });
      break;
    case Task::search:
      key = generate (size, [&] { return last += Word (random () % 8); });
      inputs[values] = generate (n, [&] { return random () % (last + 2); });
      for (Word wanted : inputs[values])
        result.push_back (
            Word (std::lower_bound (key.begin (), key.end (), wanted) - key.begin ()));
      break;
    case Task::top_k:
      result.resize (std::min (size, n));
      std::partial_sort_copy (key.begin (), key.end (), result.begin (), result.end (),
                              std::greater<> ());
      break;
    case Task::partition:
      result = key;
      expected[count] = { Word (
          std::stable_partition (result.begin (), result.end (), [] (Word x) { return x % 2 != 0; })
          - result.begin ()) };
      break;
    default:
      key = generate (n, [&] { return last += random () % size == 0; });
      solve_runs (*this, numbers);
    }
}
