/* NVIDIA's CUB, on the first CUDA device, in its fastest forms: 32-bit lengths, temporary storage that
 * is kept from call to call, and a sort that may end in either of two buffers. */
#include <cub/cub.cuh>
#include <stdexcept>

#include "contest.h"

namespace
{

void
require (cudaError_t code)
{
  if (code != cudaSuccess)
    throw std::runtime_error (std::string ("CUDA: ") + cudaGetErrorString (code));
}

Words
new_device_words (std::size_t n)
{
  Word *words;

  require (cudaMalloc (&words, n * sizeof (Word)));
  return Words (words, cudaFree);
}

struct IsOdd
{
  __device__ bool
  operator() (Word x) const
  {
    return x % 2 != 0;
  }
};

class Cub : public Contender
{
public:
  explicit Cub (Workload &workload) : work (workload)
  {
    for (Words &buffer : buffers)
      buffer = new_device_words (work.room);
    keys = { buffers[0].get (), buffers[1].get () };
    values = { buffers[2].get (), buffers[3].get () };
  }

  bool
  takes (Task task) const override
  {
    return task == Task::sum || task == Task::sum_int || task == Task::arg_min || task == Task::scan
           || task == Task::select || is_histogram (task) || is_sort (task);
  }

  void
  spoil () override
  {
    for (Words &buffer : buffers)
      require (cudaMemset (buffer.get (), 0xff, work.room * sizeof (Word)));
  }

  void
  unsort (Task task) override
  {
    copy (keys.Current (), input (keys_of (task)), work.n);
    if (task == Task::sort_pairs)
      copy (values.Current (), input (Input::counting), work.n);
  }

  void
  start (Task task) override
  {
    if (task != planned)
      {
        storage = nullptr;
        require (call (task));
        storage = new_device_words (storage_bytes / sizeof (Word) + 1);
        planned = task;
      }
    require (call (task));
  }

  void
  wait () override
  {
    require (cudaDeviceSynchronize ());
  }

  void
  read (Output output, Word *words, std::size_t count) override
  {
    copy (words, (output == Output::out ? keys : values).Current (), count);
  }

private:
  static void
  copy (Word *to, const Word *from, std::size_t count)
  {
    require (cudaMemcpy (to, from, count * sizeof (Word), cudaMemcpyDefault));
  }

  const Word *
  input (Input which)
  {
    Words &words = inputs[which];

    if (words == nullptr)
      copy ((words = new_device_words (work.n)).get (), work.input (which), work.n);
    return words.get ();
  }

  /* Without storage, CUB only says how much it needs. */
  cudaError_t
  call (Task task)
  {
    const Word *in = input (task == Task::sum || task == Task::histogram ? Input::x
                            : task == Task::histogram_int                ? Input::bytes
                                                                         : Input::uniform);
    Word *out = keys.Current (), *extra = values.Current ();
    void *temp = storage.get ();
    int n = int (work.n);

    switch (task)
      {
      case Task::sum:
        return cub::DeviceReduce::Sum (temp, storage_bytes, reinterpret_cast<const float *> (in),
                                       reinterpret_cast<float *> (out), n);
      case Task::sum_int:
        return cub::DeviceReduce::Sum (temp, storage_bytes, in, out, n);
      case Task::arg_min:
        return cub::DeviceReduce::ArgMin (temp, storage_bytes, in, extra, out, n);
      case Task::scan:
        return cub::DeviceScan::InclusiveSum (temp, storage_bytes, in, out, n);
      case Task::select:
        return cub::DeviceSelect::If (temp, storage_bytes, in, out, extra, n, IsOdd ());
      case Task::histogram:
        return cub::DeviceHistogram::HistogramEven (temp, storage_bytes,
                                                    reinterpret_cast<const float *> (in), out,
                                                    int (n_bins) + 1, 0.0f, 1.0f, n);
      case Task::histogram_int:
        return cub::DeviceHistogram::HistogramEven (temp, storage_bytes,
                                                    reinterpret_cast<const int *> (in), out,
                                                    int (n_bins) + 1, 0, int (n_bins), n);
      case Task::sort_pairs:
        return cub::DeviceRadixSort::SortPairs (temp, storage_bytes, keys, values, n);
      default:
        return cub::DeviceRadixSort::SortKeys (temp, storage_bytes, keys, n);
      }
  }

  Workload &work;
  std::map<Input, Words> inputs;
  Words buffers[4], storage;
  std::size_t storage_bytes = 0;
  Task planned = Task::copy;
  cub::DoubleBuffer<Word> keys, values;
};

} // namespace

std::unique_ptr<Contender>
new_cub (Workload &workload)
{
  return std::make_unique<Cub> (workload);
}
