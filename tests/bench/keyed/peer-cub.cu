/* NVIDIA's CUB, on the first CUDA device, with 32-bit lengths and temporary storage that is kept
 * from call to call. */
#include <cub/cub.cuh>
#include <stdexcept>
#include <string>

#include "problem.h"

namespace
{

void
require (cudaError_t code)
{
  if (code != cudaSuccess)
    throw std::runtime_error (std::string ("CUDA: ") + cudaGetErrorString (code));
}

std::shared_ptr<Word>
allocate (std::size_t n)
{
  Word *words;

  require (cudaMalloc (&words, (n + 1) * sizeof (Word)));
  return { words, cudaFree };
}

struct Precedes
{
  __device__ bool
  operator() (Word a, Word b) const
  {
    return a >> 8 < b >> 8;
  }
};

class Cub : public Contender
{
public:
  explicit Cub (const Problem &its_problem) : problem (its_problem)
  {
    for (int k = 0; k < n_inputs; k++)
      fill ((inputs[k] = allocate (problem.inputs[k].size ())).get (), problem.inputs[k]);
    for (int k = 0; k < n_outputs; k++)
      outputs[k] = allocate (problem.room (k));
    require (call ());
    storage = allocate (storage_size / sizeof (Word));
  }

  void
  write (Output output, const std::vector<Word> &words) override
  {
    fill (outputs[output].get (), words);
  }

  void
  read (Output output, std::vector<Word> &words) override
  {
    require (cudaMemcpy (words.data (), outputs[output].get (), words.size () * sizeof (Word),
                         cudaMemcpyDeviceToHost));
  }

  void
  start () override
  {
    require (call ());
  }

  void
  wait () override
  {
    require (cudaDeviceSynchronize ());
  }

private:
  static void
  fill (Word *target, const std::vector<Word> &words)
  {
    if (!words.empty ())
      require (cudaMemcpy (target, words.data (), words.size () * sizeof (Word),
                           cudaMemcpyHostToDevice));
  }

  /* Without storage, it only finds how much that must be. */
  cudaError_t
  call ()
  {
    const Word *key = inputs[keys].get ();
    const float *value = reinterpret_cast<const float *> (inputs[values].get ());
    const int *cuts = reinterpret_cast<const int *> (inputs[offsets].get ());
    Word *result = outputs[out].get (), *number = outputs[count].get ();
    float *sums = reinterpret_cast<float *> (result);
    int n = int (problem.n), segments = int (problem.inputs[offsets].size ()) - 1;
    void *room = storage.get ();

    switch (problem.task)
      {
      case Task::reduce_by_key:
        return cub::DeviceReduce::ReduceByKey (room, storage_size, key, outputs[extra].get (),
                                               value, sums, number, cuda::std::plus<> (), n);
      case Task::scan_by_key:
        return cub::DeviceScan::InclusiveSumByKey (room, storage_size, key, value, sums, n);
      case Task::unique:
        return cub::DeviceSelect::Unique (room, storage_size, key, result, number, n);
      case Task::segment_sum:
        return cub::DeviceSegmentedReduce::Sum (room, storage_size, value, sums, segments, cuts,
                                                cuts + 1);
      case Task::segment_sort:
        return cub::DeviceSegmentedSort::StableSortKeys (room, storage_size, key, result, n,
                                                         segments, cuts, cuts + 1);
      default:
        return cub::DeviceMergeSort::StableSortKeys (room, storage_size, result, n, Precedes ());
      }
  }

  const Problem &problem;
  std::shared_ptr<Word> inputs[n_inputs], outputs[n_outputs], storage;
  std::size_t storage_size = 0;
};

} // namespace

std::unique_ptr<Contender>
new_cub (const Problem &problem)
{
  return problem.task <= Task::sort_by ? std::make_unique<Cub> (problem) : nullptr;
}
