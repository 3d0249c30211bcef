/* The inputs, the checks of the results in plain C++, and the clock. */
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <sys/mman.h>

#include "contest.h"

using std::size_t;

const std::vector<std::string> task_names = {
  "copy",    "map",    "iota",          "sum",           "sum-int",   "dot",         "arg-min",
  "scan",    "select", "histogram",     "histogram-int", "gather",    "scatter",     "transpose",
  "stencil", "random", "random-normal", "round-trip",    "sort-keys", "sort-skewed", "sort-pairs",
};

namespace
{

/* The finalizer of SplitMix64. */
std::uint64_t
mix (std::uint64_t z)
{
  z = (z + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

Word
bits_of (float number)
{
  Word word;

  std::memcpy (&word, &number, sizeof word);
  return word;
}

float
float_of (Word word)
{
  float number;

  std::memcpy (&number, &word, sizeof number);
  return number;
}

Word
make_word (Input which, std::uint64_t i, size_t n)
{
  std::uint64_t random = mix (i * 8 + unsigned (which));

  switch (which)
    {
    case Input::uniform:
      return Word (random);
    case Input::skewed:
      return Word (random) >> (random >> 59);
    case Input::bytes:
      return random % n_bins;
    case Input::counting:
      return Word (i);
    case Input::shuffled:
      return Word (i * 2654435761 % n); /* a prime */
    default:
      return bits_of (float (random % 4096) / 4096);
    }
}

template <typename Term>
auto
sum_of (size_t n, Term term)
{
  decltype (term (0)) sum = 0;

#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < n; i++)
    sum += term (i);
  return sum;
}

template <typename Test>
bool
always (size_t n, Test test)
{
  return sum_of (n, [&] (size_t i) { return size_t (!test (i)); }) == 0;
}

size_t
squarest_rows (size_t n)
{
  for (size_t rows = size_t (std::sqrt (n)); rows > 1; rows--)
    if (n % rows == 0)
      return rows;
  return 1;
}

bool
is_near (Word got, double exact)
{
  return std::abs (float_of (got) - exact) <= 1e-5 * exact;
}

/* Each of the blocks is counted, and then compared, by a thread. */
template <typename Element>
bool
is_selection (const Element *in, size_t n, const Element *out, size_t count)
{
  constexpr size_t blocks = 64;
  size_t starts[blocks + 1] = {};

#pragma omp parallel for
  for (size_t block = 0; block < blocks; block++)
    starts[block + 1] =
        size_t (std::count_if (in + n * block / blocks, in + n * (block + 1) / blocks,
                               [] (Element x) { return x % 2 != 0; }));
  std::partial_sum (starts, starts + blocks + 1, starts);
  return starts[blocks] == count && always (blocks, [&] (size_t block) {
           size_t found = starts[block], wrong = 0;

           for (size_t i = n * block / blocks; found < starts[block + 1]; i++)
             {
               wrong += in[i] % 2 & (out[found] != in[i]);
               found += in[i] % 2;
             }
           return wrong == 0;
         });
}

/* Whether the first two moments lie within six standard errors.  A spoiled element is NaN. */
bool
is_sample (const Word *out, size_t n, bool is_normal)
{
  double sum = sum_of (n, [=] (size_t i) { return double (float_of (out[i])); });
  double squares = sum_of (n, [=] (size_t i) { return std::pow (double (float_of (out[i])), 2); });

  return std::abs (sum - (is_normal ? 0 : 0.5) * double (n))
             <= 6 * std::sqrt (double (n) * (is_normal ? 1 : 1.0 / 12))
         && std::abs (squares - (is_normal ? 1 : 1.0 / 3) * double (n))
                <= 6 * std::sqrt (double (n) * (is_normal ? 2 : 4.0 / 45));
}

bool
has_counts (const Word *in, size_t n, bool of_floats, const Word *out)
{
  std::vector<Word> counts (n_bins);

  for (size_t i = 0; i < n; i++)
    counts[of_floats ? size_t (float_of (in[i]) * n_bins) : in[i]]++;
  return std::equal (counts.begin (), counts.end (), out);
}

bool
is_stencil (const Word *x, size_t rows, size_t cols, const Word *out)
{
  return cols > 0 && always (rows * cols, [=] (size_t i) {
           size_t row = i / cols, col = i % cols;
           float sum = 0;

           for (size_t at : { i, i - (col > 0), i + (col + 1 < cols), row > 0 ? i - cols : i,
                              row + 1 < rows ? i + cols : i })
             sum += float_of (x[at]);
           return out[i] == bits_of (sum);
         });
}

} // namespace

Task
task_named (const std::string &name)
{
  auto found = std::find (task_names.begin (), task_names.end (), name);

  if (found == task_names.end ())
    throw std::runtime_error ("there is no task called '" + name + "'");
  return Task (found - task_names.begin ());
}

size_t
width_of (int bits)
{
  if (bits != 8 && bits != 32 && bits != 64)
    throw std::runtime_error ("an element has 8, 32 or 64 bits");
  return size_t (bits) / 8;
}

Words
new_words (size_t n)
{
  constexpr size_t page = 2 << 20;
  size_t bytes = (n * sizeof (Word) / page + 1) * page;
  void *memory = std::aligned_alloc (page, bytes);

  if (memory == nullptr)
    throw std::bad_alloc ();
  madvise (memory, bytes, MADV_HUGEPAGE);
  return Words (static_cast<Word *> (memory), std::free);
}

Workload::Workload (size_t length, size_t element_width)
    : n (length), rows (squarest_rows (n)), cols (n / rows), width (element_width),
      words ((n * width + 7) / 8 * 2), room (std::max (words, n_bins))
{
}

const Word *
Workload::input (Input which)
{
  Words &memory = inputs[which];

  if (memory == nullptr)
    {
      Word *data = (memory = new_words (words)).get ();

#pragma omp parallel for
      for (size_t i = 0; i < words; i++)
        data[i] = make_word (which, i, n);
    }
  return memory.get ();
}

const Word *
Workload::fetch (Contender &contender, Output output, size_t count)
{
  Words &memory = got[int (output)];

  if (memory == nullptr)
    memory = new_words (room);
  contender.read (output, memory.get (), count);
  return memory.get ();
}

template <typename Element>
bool
Workload::check_any_width (Task task, Contender &contender)
{
  const void *in_words = input (keys_of (task));
  const void *out_words = fetch (contender, Output::out, task == Task::sum_int ? 2 : words);
  auto in = static_cast<const Element *> (in_words), out = static_cast<const Element *> (out_words);

  switch (task)
    {
    case Task::sum_int:
      return out[0] == sum_of (n, [=] (size_t i) { return in[i]; });
    case Task::scan:
      return always (
          n, [=] (size_t i) { return out[i] == Element (in[i] + (i > 0 ? out[i - 1] : 0)); });
    case Task::select:
      return is_selection (in, n, out, *fetch (contender, Output::extra, 1));
    default:
      return always (n - 1, [=] (size_t i) { return out[i] <= out[i + 1]; })
             && sum_of (n, [=] (size_t i) { return mix (out[i]) - mix (in[i]); }) == 0;
    }
}

bool
Workload::check (Task task, Contender &contender)
{
  if (has_any_width (task) || task == Task::sort_skewed)
    return with_type_of_width (
        width, [&] (auto zero) { return check_any_width<decltype (zero)> (task, contender); });

  bool is_number = task >= Task::sum && task <= Task::arg_min;
  bool of_floats = task == Task::map || task == Task::dot;
  const Word *out = fetch (contender, Output::out,
                           is_number             ? 1
                           : is_histogram (task) ? n_bins
                                                 : n);
  const Word *in = input (
      of_floats || task == Task::sum || task == Task::histogram || task == Task::stencil ? Input::x
      : task == Task::histogram_int ? Input::bytes
                                    : keys_of (task));
  const Word *other = of_floats                                       ? input (Input::y)
                      : task == Task::gather || task == Task::scatter ? input (Input::shuffled)
                      : task == Task::sort_pairs ? fetch (contender, Output::extra, n)
                                                 : in;

  switch (task)
    {
    case Task::copy:
      return always (n, [=] (size_t i) { return out[i] == in[i]; });
    case Task::map:
      return always (n, [=] (size_t i) {
        return out[i] == bits_of (2 * float_of (in[i]) + float_of (other[i]));
      });
    case Task::iota:
      return always (n, [=] (size_t i) { return out[i] == i; });
    case Task::sum:
      return is_near (out[0], sum_of (n, [=] (size_t i) { return double (float_of (in[i])); }));
    case Task::dot:
      return is_near (out[0], sum_of (n, [=] (size_t i) {
                        return double (float_of (in[i])) * float_of (other[i]);
                      }));
    case Task::arg_min:
      return out[0] == std::min_element (in, in + n) - in;
    case Task::histogram:
    case Task::histogram_int:
      return has_counts (in, n, task == Task::histogram, out);
    case Task::gather:
      return always (n, [=] (size_t i) { return out[i] == in[other[i]]; });
    case Task::scatter:
      return always (n, [=] (size_t i) { return out[other[i]] == in[i]; });
    case Task::transpose:
      return always (n, [&] (size_t i) { return out[i % cols * rows + i / cols] == in[i]; });
    case Task::stencil:
      return is_stencil (in, rows, cols, out);
    case Task::random:
    case Task::random_normal:
      return is_sample (out, n, task == Task::random_normal);
    case Task::round_trip:
      return *fetch (contender, Output::extra, 1)
             == sum_of (n, [=] (size_t i) { return in[i] + 1; });
    default:
      /* Pairs that rise strictly are distinct, so they are all of the input's, in stable order. */
      return always (n, [&] (size_t i) {
        return other[i] < n && out[i] == in[other[i]]
               && (i == 0 || std::pair (out[i - 1], other[i - 1]) < std::pair (out[i], other[i]));
      });
    }
}

void
run_once (Task task, Contender &contender)
{
  contender.spoil ();
  time_batch (task, contender, 1);
}

double
time_batch (Task task, Contender &contender, size_t calls)
{
  using Clock = std::chrono::steady_clock;

  if (is_sort (task))
    contender.unsort (task);
  contender.wait ();

  Clock::time_point start = Clock::now ();

  for (size_t k = 0; k < calls; k++)
    contender.start (task);
  contender.wait ();
  return std::chrono::duration<double, std::milli> (Clock::now () - start).count ()
         / double (calls);
}

/* The first calls are slower than the rest, so each estimate gives the batch for a better one. */
size_t
batch_size (Task task, Contender &contender, double batch_ms)
{
  size_t calls = 1;

  for (int estimate = 0; estimate < 3 && !is_sort (task); estimate++)
    {
      double each_ms = time_batch (task, contender, calls);

      calls = size_t (std::min (batch_ms / each_ms, 200.0)) + 1;
      if (each_ms > 10 * batch_ms)
        break;
    }
  return calls;
}

double
median (std::vector<double> times)
{
  std::sort (times.begin (), times.end ());
  return times[times.size () / 2];
}
