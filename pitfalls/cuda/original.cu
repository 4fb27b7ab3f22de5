// Mistakes from the original CUDA programs that only a GPU shows.
#include <algorithm>
#include <cuda/atomic>
#include <iomanip>
#include <memory>

#include "parity/cuda.hpp"
#include "pitfalls/experiment.hpp"

namespace parity::pitfalls {
namespace {

constexpr int threads = 128;

template <class T>
void launch(void (*kernel)(Arguments<T>), int blocks, const Workspace& workspace,
            const Arguments<T>& arguments) {
  kernel<<<blocks, threads, 0, workspace.stream()>>>(arguments);
  check_launch("the demonstration's kernel");
}

template <class T>
std::vector<T> run_blocks(Backend& backend, void (*kernel)(Arguments<T>), int blocks,
                          const std::vector<T>& input, const std::vector<T>& output,
                          bool repaired) {
  return run_kernel(backend, input, output, repaired,
                    [&](const Workspace& workspace, const Arguments<T>& arguments) {
                      launch(kernel, blocks, workspace, arguments);
                    });
}

// Stands in for __syncthreads(), which may never return unless the whole block calls it.
__device__ bool barrier_that_gives_up(unsigned* arrived) {
  constexpr int most_polls = 1 << 14;
  cuda::atomic_ref<unsigned, cuda::thread_scope_block> count(*arrived);
  count.fetch_add(1);
  for (int poll = 0; poll < most_polls; ++poll) {
    if (count.load() == blockDim.x) return true;
  }
  return false;
}

// A block per cell; each particle sums the others. A thread that gave up writes nothing.
__global__ void sum_cell(Arguments<Word> arguments) {
  const auto [input, output, repaired] = arguments;
  __shared__ Word staged[threads];
  __shared__ unsigned arrived;
  if (threadIdx.x == 0) arrived = 0;
  __syncthreads();

  const Word first = input[blockIdx.x];
  const Word count = input[blockIdx.x + 1] - first;
  const bool has_particle = threadIdx.x < count;
  if (has_particle) staged[threadIdx.x] = input[gridDim.x + 1 + first + threadIdx.x];
  bool passed = false;
  if (repaired || has_particle) passed = barrier_that_gives_up(&arrived);
  if (!has_particle || !passed) return;

  Word sum = 0;
  for (Word other = 0; other < count; ++other) sum += other == threadIdx.x ? 0 : staged[other];
  output[first + threadIdx.x] = sum;
}

// Tries divisors until the flag, output[0], is set. output[1 + thread] counts a thread's trials.
constexpr int search_blocks = 4;
constexpr Word most_trials = 1 << 14;

template <bool atomic>
__global__ void search(Arguments<Word> arguments) {
  const Word number = arguments.input[0];
  const Word thread = blockIdx.x * blockDim.x + threadIdx.x;
  Word& plain_flag = arguments.output[0];
  cuda::atomic_ref<Word, cuda::thread_scope_device> atomic_flag(plain_flag);
  Word trials = 0;
  for (; trials < most_trials; ++trials) {
    if ((atomic ? atomic_flag.load(cuda::memory_order_relaxed) : plain_flag) != 0) break;
    const Word divisor = 2 + thread + trials * gridDim.x * blockDim.x;
    if (number % divisor != 0) continue;
    if constexpr (atomic) {
      atomic_flag.store(divisor, cuda::memory_order_relaxed);
    } else {
      plain_flag = divisor;
    }
  }
  arguments.output[1 + thread] = trials;
}

// Each child starts as a copy of its parent. A block has as many rows as threads.
constexpr int genes = 100;

__global__ void copy_rows(Arguments<std::uint8_t> arguments) {
  const auto [input, output, repaired] = arguments;
  const int first = blockIdx.x * threads * genes;
  for (int step = 0; step < genes; ++step) {
    const int at = first + (repaired ? step * threads + threadIdx.x : threadIdx.x * genes + step);
    output[at] = input[at];
  }
}

__global__ void read_texels(cudaTextureObject_t texture, Arguments<float> arguments) {
  const auto i = static_cast<float>(threadIdx.x);
  arguments.output[threadIdx.x] = tex1D<float>(texture, arguments.repaired ? i + 0.5F : i);
}

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event record_event(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "cudaEventCreate");
  Event owner(event, cudaEventDestroy);
  check_cuda(cudaEventRecord(event, stream), "cudaEventRecord");
  return owner;
}

float median_ms(cudaStream_t stream, const Launch& enqueue) {
  std::vector<float> samples(9);
  for (float& sample : samples) {
    const Event start = record_event(stream);
    enqueue();
    const Event stop = record_event(stream);
    check_cuda(cudaEventSynchronize(stop.get()), "cudaEventSynchronize");
    check_cuda(cudaEventElapsedTime(&sample, start.get(), stop.get()), "cudaEventElapsedTime");
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

void read_through_texture(const Workspace& workspace, const Arguments<float>& arguments) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  check_cuda(cudaMallocArray(&array, &format, threads), "cudaMallocArray");
  const std::unique_ptr<cudaArray, decltype(&cudaFreeArray)> owner(array, cudaFreeArray);
  constexpr std::size_t bytes = threads * sizeof(float);
  check_cuda(cudaMemcpy2DToArrayAsync(array, 0, 0, arguments.input, bytes, bytes, 1,
                                      cudaMemcpyDeviceToDevice, workspace.stream()),
             "cudaMemcpy2DToArrayAsync");

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  check_cuda(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr),
             "cudaCreateTextureObject");
  const std::unique_ptr<cudaTextureObject_t, void (*)(cudaTextureObject_t*)> texture_owner(
      &texture, [](cudaTextureObject_t* object) { cudaDestroyTextureObject(*object); });

  read_texels<<<1, threads, 0, workspace.stream()>>>(texture, arguments);
  check_launch("read_texels");
  check_cuda(cudaStreamSynchronize(workspace.stream()), "read_texels");
}

}  // namespace

Outcome barrier_in_branch(Backend& backend) {
  const Cells cells({threads, threads - 1, threads - 32, 1});
  const std::vector<Word> blank(cells.sums.size(), unwritten);
  const auto observe = [&](bool repaired) {
    const std::vector<Word> sums = run_blocks(backend, sum_cell, 4, cells.input, blank, repaired);
    const auto stuck = std::count(sums.begin(), sums.end(), unwritten);
    if (stuck == 0) return judge(Array::from(sums), Array::from(cells.sums));
    return Observation{
        true, concat(stuck, " of ", sums.size(), " particles waited for threads that never came")};
  };
  return {observe(false), observe(true)};
}

Outcome plain_stop_flag(Backend& backend) {
  // The other factor is prime, and lies beyond the search.
  constexpr Word factor = 131;
  const std::vector<Word> number = {factor * 16777259};
  const std::vector<Word> zeros(1 + search_blocks * threads);
  const auto observe = [&](bool repaired) -> Observation {
    const std::vector<Word> output = run_blocks(backend, repaired ? search<true> : search<false>,
                                                search_blocks, number, zeros, repaired);
    const auto unstopped = std::count(output.begin() + 1, output.end(), most_trials);
    return {unstopped > 0 || output[0] != factor,
            concat("found ", output[0], "; ", unstopped, " of ", output.size() - 1,
                   " threads never saw the flag, and the slowest to stop made ",
                   *std::max_element(output.begin() + 1, output.end()), " trials")};
  };
  return {observe(false), observe(true)};
}

Outcome uncoalesced_rows(Backend& backend) {
  constexpr int blocks = 1024;
  std::vector<std::uint8_t> parents(std::size_t{blocks} * threads * genes);
  for (std::size_t i = 0; i < parents.size(); ++i) parents[i] = 1 + i % 251;
  const std::vector<std::uint8_t> zeros(parents.size());
  float ms[2] = {};
  Outcome outcome = judge_both(parents, [&](bool repaired) {
    return run_kernel(backend, parents, zeros, repaired,
                      [&](const Workspace& workspace, const Arguments<std::uint8_t>& arguments) {
                        ms[repaired] = median_ms(workspace.stream(), [&] {
                          launch(copy_rows, blocks, workspace, arguments);
                        });
                      });
  });
  // Well clear of what noise in a median could give.
  constexpr float least_slowdown = 1.5F;
  outcome.mistake.faulty |= ms[0] > least_slowdown * ms[1];
  outcome.mistake.text += concat(std::setprecision(3), ", in ", ms[0], " ms: ", ms[0] / ms[1],
                                 " times the repair's time");
  outcome.repair.text += concat(std::setprecision(3), ", in ", ms[1], " ms");
  return outcome;
}

Outcome half_texel(Backend& backend) {
  const std::vector<Word> words = random_words(threads);
  const std::vector<float> texels(words.begin(), words.end());
  return judge_both(texels, [&](bool repaired) {
    return run_kernel(backend, texels, std::vector<float>(threads), repaired, read_through_texture);
  });
}

}  // namespace parity::pitfalls
