/* The problems on which the primitives for keys are timed, and those who take them on. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

/* Every element is one word: an unsigned integer, or the bits of a float. */
using Word = std::uint32_t;

enum class Task
{
  reduce_by_key,  /* out = the sums of floats in each run, and extra = its key */
  scan_by_key,    /* out = their inclusive sums */
  unique,         /* out = each run's key */
  segment_sum,    /* out = the sums of floats in each segment */
  segment_sort,   /* out = the keys, sorted within each segment */
  sort_by,        /* out = the keys, sorted stably by all but their lowest byte */
  search,         /* out = for each of the values, how many of the sorted keys are less */
  top_k,          /* out = the `size` greatest keys */
  partition,      /* out = the odd keys, and then the even ones */
  scatter_reduce, /* out = the sums of floats by their keys, which are below `size` */
};

enum Input
{
  keys,
  values, /* floats are small whole numbers, so every sum is exact */
  offsets,
  n_inputs
};

enum Output
{
  out,
  extra,
  count,
  n_outputs
};

struct Problem
{
  /* `size` is the mean length of a run, the length of a segment, or as the task says. */
  Problem (Task which, std::size_t length, std::size_t its_size);

  /* These work on `out` in place, which starts as the keys or as zeros. */
  bool
  is_sort () const
  {
    return task == Task::segment_sort || task == Task::sort_by;
  }

  /* The length of an output. */
  std::size_t
  room (int output) const
  {
    return expected[output].empty () ? 1 : expected[output].size ();
  }

  const Task task;
  const std::size_t n, size;
  std::vector<Word> inputs[n_inputs], expected[n_outputs];
};

/* One implementation of a problem, which has the inputs where it works.  A failure is an exception.
 */
class Contender
{
public:
  virtual ~Contender () = default;
  virtual void write (Output output, const std::vector<Word> &words) = 0;
  virtual void read (Output output, std::vector<Word> &words) = 0;
  virtual void start () = 0;
  virtual void wait () = 0;
};

/* Each gives null for a task that it does not have.  context is a ClwrapContext, and device a
 * cl_device_id. */
std::unique_ptr<Contender> new_library (const Problem &problem, void *context);
std::unique_ptr<Contender> new_openmp (const Problem &problem);
std::unique_ptr<Contender> new_boost (const Problem &problem, void *device);
std::unique_ptr<Contender> new_cub (const Problem &problem);
