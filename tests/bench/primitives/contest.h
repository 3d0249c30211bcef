/* The tasks on which the primitives are timed, and those who take them on. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

/* An element is one word: an unsigned integer, or the bits of a float.  The tasks that have any
 * width see the same memory as unsigned integers of that width. */
using Word = std::uint32_t;

enum class Task
{
  copy,          /* out = uniform */
  map,           /* out = 2 * x + y */
  iota,          /* out[i] = i */
  sum,           /* out[0], of x */
  sum_int,       /* out[0], of uniform */
  dot,           /* out[0], of x and y */
  arg_min,       /* out[0], of uniform */
  scan,          /* the inclusive sums of uniform */
  select,        /* the odd elements of uniform, and their number in extra[0] */
  histogram,     /* of x, in n_bins */
  histogram_int, /* of bytes */
  gather,        /* from uniform, by shuffled */
  scatter,       /* the same */
  transpose,     /* of uniform */
  stencil,       /* the sum of each cell of x and its four neighbours, clamped at the edges */
  random,        /* floats from 0 to 1 */
  random_normal, /* floats */
  round_trip,  /* out = uniform + 1 by a launch, and its sum on the host, which is read as extra[0]
                */
  sort_keys,   /* uniform */
  sort_skewed, /* skewed */
  sort_pairs,  /* uniform, and in extra, counting */
};

enum class Input
{
  uniform,
  skewed, /* every number of leading zeros is as likely */
  bytes,
  counting,
  shuffled,
  x, /* floats from 0 to 1, with few enough digits that a map or a stencil is exact */
  y,
};

enum class Output
{
  out,
  extra,
};

constexpr std::size_t n_bins = 256;

/* By Task. */
extern const std::vector<std::string> task_names;

Task task_named (const std::string &name);

/* The bytes of an element of 8, 32 or 64 bits. */
std::size_t width_of (int bits);

inline bool
is_sort (Task task)
{
  return task >= Task::sort_keys;
}

inline bool
is_histogram (Task task)
{
  return task == Task::histogram || task == Task::histogram_int;
}

inline bool
is_random (Task task)
{
  return task == Task::random || task == Task::random_normal;
}

inline bool
has_any_width (Task task)
{
  return task == Task::sum_int || task == Task::scan || task == Task::select
         || task == Task::sort_keys;
}

/* Calls `function` with a zero of the unsigned type that has `width` bytes. */
template <typename Function>
auto
with_type_of_width (std::size_t width, Function function)
{
  return width == 1   ? function (std::uint8_t (0))
         : width == 8 ? function (std::uint64_t (0))
                      : function (Word (0));
}

inline Input
keys_of (Task task)
{
  return task == Task::sort_skewed ? Input::skewed : Input::uniform;
}

/* Host memory in huge pages, as the library's own is. */
using Words = std::shared_ptr<Word[]>;

Words new_words (std::size_t n);

/* One implementation of some of the tasks.  A failure is an exception. */
class Contender
{
public:
  virtual ~Contender () = default;
  virtual bool takes (Task task) const = 0;

  /* Fills both outputs with ones, so that a result left by an earlier call cannot pass. */
  virtual void spoil () = 0;

  /* Puts back what a sort works on in place.  It is not timed. */
  virtual void
  unsort (Task)
  {
  }

  virtual void start (Task task) = 0;
  virtual void
  wait ()
  {
  }
  virtual void read (Output output, Word *words, std::size_t count) = 0;
};

class Workload
{
public:
  /* The width is 1, 4 or 8 bytes. */
  explicit Workload (std::size_t length, std::size_t element_width = sizeof (Word));

  /* Makes the input at its first use. */
  const Word *input (Input which);

  /* Whether the contender's outputs hold the task's result. */
  bool check (Task task, Contender &contender);

  const std::size_t n, rows, cols, width;

  /* The words of each input, and of each output. */
  const std::size_t words, room;

private:
  const Word *fetch (Contender &contender, Output output, std::size_t count);

  template <typename Element> bool check_any_width (Task task, Contender &contender);

  std::map<Input, Words> inputs;
  Words got[2];
};

/* Runs the task once over spoiled outputs, which also builds its kernels and uploads its inputs. */
void run_once (Task task, Contender &contender);

/* Milliseconds for each call, by the host's clock around a batch of calls and a wait.  A sort's
 * batch is one call. */
double time_batch (Task task, Contender &contender, std::size_t calls);

/* How many calls fill a batch. */
std::size_t batch_size (Task task, Contender &contender, double batch_ms);

double median (std::vector<double> times);

/* The peers.  device is a cl_device_id. */
std::unique_ptr<Contender> new_openmp (Workload &workload);
std::unique_ptr<Contender> new_boost (Workload &workload, void *device);
std::unique_ptr<Contender> new_cub (Workload &workload);
