/* The loops that a C programmer would write for a CPU, built with -O3 -march=native. */
#include <algorithm>
#include <cstring>
#include <numeric>
#include <sched.h>

#include "contest.h"

using std::size_t;

namespace
{

void
map (const float *x, const float *y, float *out, size_t n)
{
#pragma omp parallel for simd
  for (size_t i = 0; i < n; i++)
    out[i] = 2 * x[i] + y[i];
}

template <typename T>
T
sum (const T *in, size_t n)
{
  T total = 0;

#pragma omp parallel for simd reduction(+ : total)
  for (size_t i = 0; i < n; i++)
    total += in[i];
  return total;
}

float
dot (const float *x, const float *y, size_t n)
{
  float total = 0;

#pragma omp parallel for simd reduction(+ : total)
  for (size_t i = 0; i < n; i++)
    total += x[i] * y[i];
  return total;
}

/* Counts each thread's share, and then packs it without a branch. */
Word
select_odd (const Word *in, Word *out, size_t n)
{
  cpu_set_t cores;

  sched_getaffinity (0, sizeof cores, &cores);

  size_t parts = size_t (CPU_COUNT (&cores));
  std::vector<size_t> starts (parts + 1);

#pragma omp parallel for
  for (size_t part = 0; part < parts; part++)
    starts[part + 1] =
        std::accumulate (in + n * part / parts, in + n * (part + 1) / parts, Word (0),
                         [] (Word count, Word x) { return count + x % 2; });
  std::partial_sum (starts.begin (), starts.end (), starts.begin ());
#pragma omp parallel for
  for (size_t part = 0; part < parts; part++)
    for (size_t i = n * part / parts, at = starts[part], end = starts[part + 1]; at < end; i++)
      {
        Word x = in[i];

        out[at] = x;
        at += x % 2;
      }
  return Word (starts[parts]);
}

/* Loading several elements before any store is faster where loads may not pass stores. */
template <typename T, typename Rule>
void
histogram (const T *in, Word *out, size_t n, Rule bin_of)
{
  Word counts[n_bins + 1] = {};

#pragma omp parallel for reduction(+ : counts[:n_bins + 1])
  for (size_t i = 0; i < n / 8 * 8; i += 8)
    {
      int bins[8];

      for (size_t k = 0; k < 8; k++)
        bins[k] = bin_of (in[i + k]);
      for (int bin : bins)
        counts[bin]++;
    }
  for (size_t i = n / 8 * 8; i < n; i++)
    counts[bin_of (in[i])]++;
  std::copy_n (counts, n_bins, out);
}

void
transpose (const Word *in, Word *out, size_t rows, size_t cols)
{
  constexpr size_t side = 32;

#pragma omp parallel for
  for (size_t left = 0; left < cols; left += side)
    for (size_t top = 0; top < rows; top += side)
      for (size_t col = left; col < std::min (cols, left + side); col++)
        for (size_t row = top; row < std::min (rows, top + side); row++)
          out[col * rows + row] = in[row * cols + col];
}

void
stencil (const float *in, float *out, size_t rows, size_t cols)
{
#pragma omp parallel for
  for (size_t row = 0; row < rows; row++)
    {
      const float *x = in + row * cols;
      const float *above = row > 0 ? x - cols : x;
      const float *below = row + 1 < rows ? x + cols : x;
      float *line = out + row * cols;

#pragma omp simd
      for (size_t col = 1; col < cols - 1; col++)
        line[col] = x[col] + x[col - 1] + x[col + 1] + above[col] + below[col];
      for (size_t col : { size_t (0), cols - 1 })
        line[col] =
            x[col] + x[col - (col > 0)] + x[col + (col + 1 < cols)] + above[col] + below[col];
    }
}

class OpenMP : public Contender
{
public:
  explicit OpenMP (Workload &workload)
      : work (workload), outputs{ new_words (work.room), new_words (1) }
  {
  }

  bool
  takes (Task task) const override
  {
    return task == Task::map || task == Task::sum || task == Task::sum_int || task == Task::dot
           || task == Task::select || is_histogram (task) || task == Task::transpose
           || task == Task::stencil;
  }

  void
  spoil () override
  {
    std::fill_n (outputs[0].get (), work.room, ~Word (0));
    outputs[1][0] = ~Word (0);
  }

  void
  start (Task task) override
  {
    Word *out = outputs[0].get ();
    float *real = reinterpret_cast<float *> (out);

    if (task == Task::map)
      map (floats (Input::x), floats (Input::y), real, work.n);
    else if (task == Task::sum)
      *real = sum (floats (Input::x), work.n);
    else if (task == Task::sum_int)
      *out = sum (work.input (Input::uniform), work.n);
    else if (task == Task::dot)
      *real = dot (floats (Input::x), floats (Input::y), work.n);
    else if (task == Task::select)
      outputs[1][0] = select_odd (work.input (Input::uniform), out, work.n);
    else if (task == Task::histogram)
      histogram (floats (Input::x), out, work.n,
                 [] (float x) { return x >= 0 && x < 1 ? int (x * n_bins) : int (n_bins); });
    else if (task == Task::histogram_int)
      histogram (work.input (Input::bytes), out, work.n,
                 [] (Word x) { return int (std::min<Word> (x, n_bins)); });
    else if (task == Task::transpose)
      transpose (work.input (Input::uniform), out, work.rows, work.cols);
    else
      stencil (floats (Input::x), real, work.rows, work.cols);
  }

  void
  read (Output output, Word *words, size_t count) override
  {
    std::memcpy (words, outputs[int (output)].get (), count * sizeof (Word));
  }

private:
  const float *
  floats (Input which)
  {
    return reinterpret_cast<const float *> (work.input (which));
  }

  Workload &work;
  Words outputs[2];
};

} // namespace

std::unique_ptr<Contender>
new_openmp (Workload &workload)
{
  return std::make_unique<OpenMP> (workload);
}
