/* Loops on all cores, as a careful programmer would write them with OpenMP. */
#include <algorithm>
#include <cstdlib>
#include <omp.h>
#include <sys/mman.h>

#include "problem.h"

using std::size_t;

namespace
{

/* In huge pages, as the library's own memory is. */
struct Buffer
{
  void
  allocate (size_t n)
  {
    const size_t page = size_t (2) << 20, bytes = (n * sizeof (Word) / page + 1) * page;

    memory = { std::aligned_alloc (page, bytes), std::free };
    if (memory == nullptr)
      throw std::bad_alloc ();
    madvise (memory.get (), bytes, MADV_HUGEPAGE);
  }

  template <class T = Word>
  T *
  as () const
  {
    return static_cast<T *> (memory.get ());
  }

  std::shared_ptr<void> memory;
};

class OpenMp : public Contender
{
public:
  explicit OpenMp (const Problem &its_problem) : problem (its_problem)
  {
    for (int k = 0; k < n_inputs; k++)
      {
        inputs[k].allocate (problem.inputs[k].size ());
        std::copy (problem.inputs[k].begin (), problem.inputs[k].end (), inputs[k].as ());
      }
    for (int k = 0; k < n_outputs; k++)
      outputs[k].allocate (problem.room (k));
  }

  void
  write (Output output, const std::vector<Word> &words) override
  {
    std::copy (words.begin (), words.end (), outputs[output].as ());
  }

  void
  read (Output output, std::vector<Word> &words) override
  {
    std::copy_n (outputs[output].as (), words.size (), words.begin ());
  }

  void
  start () override
  {
    if (problem.task == Task::reduce_by_key)
      reduce_by_key ();
    else if (problem.task == Task::segment_sum)
      sum_segments ();
    else if (problem.task == Task::segment_sort)
      sort_segments ();
    else
      search ();
  }

  void
  wait () override
  {
  }

private:
  /* Each thread counts the runs that begin in its part, and then sums those. */
  void
  reduce_by_key ()
  {
    const Word *key = inputs[keys].as ();
    const float *value = inputs[values].as<float> ();
    float *sums = outputs[out].as<float> ();
    Word *heads = outputs[extra].as ();
    const size_t n = problem.n;
    std::vector<size_t> found (size_t (omp_get_max_threads ()), 0);

#pragma omp parallel
    {
      size_t me = size_t (omp_get_thread_num ()), threads = size_t (omp_get_num_threads ());
      size_t i = n * me / threads, end = n * (me + 1) / threads, run = 0;
      Word mine = i == 0 && end > 0;

      for (size_t j = std::max<size_t> (i, 1); j < end; j++)
        mine += key[j] != key[j - 1];
      found[me] = mine;
#pragma omp barrier
      for (size_t k = 0; k < me; k++)
        run += found[k];
      while (i > 0 && i < end && key[i] == key[i - 1])
        i++;
      for (; i < end; run++)
        {
          Word head = heads[run] = key[i];
          float sum = 0;

          for (; i < n && key[i] == head; i++)
            sum += value[i];
          sums[run] = sum;
        }
      if (me == threads - 1)
        *outputs[count].as () = Word (run);
    }
  }

  void
  sum_segments ()
  {
    const Word *cuts = inputs[offsets].as ();
    const float *value = inputs[values].as<float> ();
    float *sums = outputs[out].as<float> ();

#pragma omp parallel for
    for (size_t k = 0; k < problem.room (out); k++)
      {
        size_t begin = cuts[k], end = cuts[k + 1];
        float sum = 0;

        if (end - begin < 32)
          for (size_t i = begin; i < end; i++)
            sum += value[i];
        else
#pragma omp simd reduction(+ : sum)
          for (size_t i = begin; i < end; i++)
            sum += value[i];
        sums[k] = sum;
      }
  }

  void
  sort_segments ()
  {
    const Word *cuts = inputs[offsets].as ();
    Word *result = outputs[out].as ();

#pragma omp parallel for
    for (size_t k = 1; k < problem.inputs[offsets].size (); k++)
      std::sort (result + cuts[k - 1], result + cuts[k]);
  }

  void
  search ()
  {
    const Word *sorted = inputs[keys].as (), *wanted = inputs[values].as ();
    Word *result = outputs[out].as ();

#pragma omp parallel for
    for (size_t i = 0; i < problem.n; i++)
      result[i] = Word (std::lower_bound (sorted, sorted + problem.size, wanted[i]) - sorted);
  }

  const Problem &problem;
  Buffer inputs[n_inputs], outputs[n_outputs];
};

} // namespace

std::unique_ptr<Contender>
new_openmp (const Problem &problem)
{
  Task task = problem.task;

  if (task == Task::reduce_by_key || task == Task::segment_sum || task == Task::segment_sort
      || task == Task::search)
    return std::make_unique<OpenMp> (problem);
  return nullptr;
}
