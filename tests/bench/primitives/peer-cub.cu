/* NVIDIA's CUB and cuRAND, on the first CUDA device, in its fastest forms: 32-bit lengths,
 * temporary storage that is kept from call to call, and a sort that may end in either of two
 * buffers. */
#include <cub/cub.cuh>
#include <curand_kernel.h>
#include <optional>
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
  template <typename Element>
  __device__ bool
  operator() (Element x) const
  {
    return x % 2 != 0;
  }
};

__global__ void
add_one (const Word *in, Word *out, int n)
{
  int i = int (blockIdx.x * blockDim.x + threadIdx.x);

  if (i < n)
    out[i] = in[i] + 1;
}

/* cuRAND's Philox from its headers, which unlike its library need nothing at run time. */
template <bool is_normal>
__global__ void
fill_at_random (float4 *out, int n)
{
  int first = int (blockIdx.x * blockDim.x + threadIdx.x);
  curandStatePhilox4_32_10_t state;

  curand_init (1, first, 0, &state);
  for (int i = first; i < n; i += int (gridDim.x * blockDim.x))
    out[i] = is_normal ? curand_normal4 (&state) : curand_uniform4 (&state);
}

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
           || task == Task::select || is_histogram (task) || is_sort (task)
           || (is_random (task) && work.n % 4 == 0) || task == Task::round_trip;
  }

  void
  spoil () override
  {
    on_host.reset ();
    for (Words &buffer : buffers)
      require (cudaMemset (buffer.get (), 0xff, work.room * sizeof (Word)));
  }

  void
  unsort (Task task) override
  {
    copy (keys.Current (), input (keys_of (task)), work.words);
    if (task == Task::sort_pairs)
      copy (values.Current (), input (Input::counting), work.n);
  }

  void
  start (Task task) override
  {
    if (is_random (task))
      return generate (task);
    if (task != planned)
      {
        storage = nullptr;
        require (call (task));
        storage = new_device_words (storage_bytes / sizeof (Word) + 1);
        planned = task;
      }
    if (task == Task::round_trip)
      add_one<<<unsigned (work.n + 255) / 256, 256>>> (input (Input::uniform), keys.Current (),
                                                       int (work.n));
    require (call (task));
    if (task == Task::round_trip)
      copy (&on_host.emplace (), values.Current (), 1);
  }

  void
  wait () override
  {
    require (cudaDeviceSynchronize ());
  }

  void
  read (Output output, Word *words, std::size_t count) override
  {
    if (output == Output::extra && on_host.has_value ())
      *words = *on_host;
    else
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
      copy ((words = new_device_words (work.words)).get (), work.input (which), work.words);
    return words.get ();
  }

  /* Sixteen blocks for a thread share the cost of its state, if there are enough to go round. */
  void
  generate (Task task)
  {
    int n = int (work.n / 4), groups = (n + 255) / 256;

    (task == Task::random
         ? fill_at_random<false>
         : fill_at_random<true>) <<<std::max (std::min (groups, 1024), groups / 16), 256>>> (
        reinterpret_cast<float4 *> (keys.Current ()), n);
    require (cudaGetLastError ());
  }

  template <typename Element>
  cudaError_t
  call_with_width (Task task)
  {
    auto in = reinterpret_cast<const Element *> (input (Input::uniform));
    cub::DoubleBuffer<Element> sides (reinterpret_cast<Element *> (keys.Current ()),
                                      reinterpret_cast<Element *> (keys.Alternate ()));
    void *temp = storage.get ();
    int n = int (work.n);
    cudaError_t code;

    if (task == Task::sum_int)
      return cub::DeviceReduce::Sum (temp, storage_bytes, in, sides.Current (), n);
    if (task == Task::scan)
      return cub::DeviceScan::InclusiveSum (temp, storage_bytes, in, sides.Current (), n);
    if (task == Task::select)
      return cub::DeviceSelect::If (temp, storage_bytes, in, sides.Current (), values.Current (), n,
                                    IsOdd ());
    code = cub::DeviceRadixSort::SortKeys (temp, storage_bytes, sides, n);
    keys.selector ^= sides.selector;
    return code;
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
      case Task::round_trip:
        return cub::DeviceReduce::Sum (temp, storage_bytes, out, extra, n);
      case Task::arg_min:
        return cub::DeviceReduce::ArgMin (temp, storage_bytes, in, extra, out, n);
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
        return with_type_of_width (
            work.width, [&] (auto zero) { return call_with_width<decltype (zero)> (task); });
      }
  }

  Workload &work;
  std::map<Input, Words> inputs;
  Words buffers[4], storage;
  std::size_t storage_bytes = 0;
  Task planned = Task::copy;
  cub::DoubleBuffer<Word> keys, values;
  std::optional<Word> on_host; /* the result of a round trip */
};

} // namespace

std::unique_ptr<Contender>
new_cub (Workload &workload)
{
  return std::make_unique<Cub> (workload);
}
