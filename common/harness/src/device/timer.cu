#include <chrono>
#include <cstdint>
#include <thread>

#include "device/gpu.hpp"
#include "parity/cuda.hpp"
#include "system/stopwatch.hpp"

namespace parity::gpu {
namespace {

constexpr int block_size = 256;

/// Host memory that the device can see.
struct Signals {
  volatile int released;
  volatile int gave_up;
  volatile int interrupted;
  unsigned long long fingerprint;
};

__device__ std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void hold_stream(Signals* signals, std::uint64_t patience_ns) {
  const std::uint64_t start = nanoseconds();
  while (signals->released == 0) {
    if (nanoseconds() - start > patience_ns) {
      signals->gave_up = 1;
      return;
    }
  }
}

/// A device serves processes in turns of about 2 ms, and a kernel sees another's turn as a jump of
/// the clock. This works in a container too, where the driver does not list other processes.
__global__ void watch_for_interruptions(Signals* signals) {
  constexpr std::uint64_t watch_ns = 20'000'000;
  constexpr std::uint64_t shortest_jump_ns = 50'000;
  constexpr int too_many_jumps = 3;
  int jumps = 0;
  std::uint64_t watched_ns = 0;
  std::uint64_t before = nanoseconds();
  while (watched_ns < watch_ns && jumps < too_many_jumps) {
    const std::uint64_t now = nanoseconds();
    if (now - before < shortest_jump_ns) {
      watched_ns += now - before;
    } else {
      ++jumps;
    }
    before = now;
  }
  signals->interrupted = jumps == too_many_jumps ? 1 : 0;
}

/// Adds a hash of the bytes to `sum`, so it reads every one of them.
template <class Word>
__global__ void add_fingerprint(const Word* words, std::size_t count, unsigned long long* sum) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  unsigned long long own = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    own += words[i] * (2 * i + 1);
  }
  if (own != 0) atomicAdd(sum, own);
}

/// Made on first use, and kept until the process ends.
struct Instruments {
  Instruments() {
    int index = 0;
    int l2_bytes = 0;
    check_cuda(cudaGetDevice(&index), "reading the device");
    check_cuda(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, index),
               "reading L2's size");
    filler_words = 3 * static_cast<std::size_t>(l2_bytes) / sizeof(*filler);
    check_cuda(cudaMalloc(&filler, filler_words * sizeof(*filler)), "allocating for the L2 flush");
    check_cuda(cudaMemset(filler, 0, filler_words * sizeof(*filler)), "clearing the L2 filler");
    check_cuda(cudaMalloc(&sum, sizeof(*sum)), "allocating the fingerprint");
    check_cuda(cudaHostAlloc(&signals, sizeof(Signals), cudaHostAllocMapped), "mapping signals");
    check_cuda(cudaStreamCreateWithFlags(&observer, cudaStreamNonBlocking), "making a stream");
    check_cuda(cudaEventCreate(&start), "making an event");
    check_cuda(cudaEventCreate(&stop), "making an event");
  }

  std::uint64_t* filler = nullptr;
  std::size_t filler_words = 0;
  unsigned long long* sum = nullptr;
  Signals* signals = nullptr;
  cudaStream_t observer = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
};

Instruments& instruments() {
  static Instruments made;
  return made;
}

/// Holds the harness's stream for as long as it lives, or until its patience ends.
class Hold {
 public:
  explicit Hold(double patience_ms) : signals_(instruments().signals) {
    signals_->released = 0;
    signals_->gave_up = 0;
    hold_stream<<<1, 1, 0, stream()>>>(signals_, static_cast<std::uint64_t>(patience_ms * 1e6));
    check_launch("hold_stream");
  }
  ~Hold() { signals_->released = 1; }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

 private:
  Signals* signals_;
};

template <class Word>
void enqueue_fingerprint(const Word* words, std::size_t count, cudaStream_t on) {
  add_fingerprint<<<8 * multiprocessors(), block_size, 0, on>>>(words, count, instruments().sum);
  check_launch("add_fingerprint");
}

unsigned long long fingerprint(const std::vector<Buffer<const std::byte>>& buffers) {
  const Instruments& tools = instruments();
  check_cuda(cudaMemsetAsync(tools.sum, 0, sizeof(*tools.sum), tools.observer), "clearing a sum");
  for (const auto& buffer : buffers) {
    enqueue_fingerprint(reinterpret_cast<const std::uint8_t*>(buffer.data), buffer.size,
                        tools.observer);
  }
  check_cuda(cudaMemcpyAsync(&tools.signals->fingerprint, tools.sum, sizeof(*tools.sum),
                             cudaMemcpyDeviceToHost, tools.observer),
             "reading a fingerprint");
  check_cuda(cudaStreamSynchronize(tools.observer), "reading a fingerprint");
  return tools.signals->fingerprint;
}

}  // namespace

void flush_l2() {
  // Reading leaves clean lines. After a memset, the timed kernel would pay for the write-backs.
  enqueue_fingerprint(instruments().filler, instruments().filler_words, stream());
  synchronise();
}

std::optional<EventSample> time_with_events(const Launch& launch, double patience_ms) {
  const Instruments& tools = instruments();
  EventSample sample;
  {
    const Hold hold(patience_ms);
    check_cuda(cudaEventRecord(tools.start, stream()), "recording an event");
    const Stopwatch dispatch;
    launch();
    sample.dispatch_ms = dispatch.milliseconds();
    check_cuda(cudaEventRecord(tools.stop, stream()), "recording an event");
  }
  synchronise();
  if (tools.signals->gave_up != 0) return std::nullopt;
  float elapsed = 0;
  check_cuda(cudaEventElapsedTime(&elapsed, tools.start, tools.stop), "reading the events");
  sample.device_ms = elapsed;
  return sample;
}

bool writes_while_held(const Launch& launch, const std::vector<Buffer<const std::byte>>& buffers,
                       double wait_ms) {
  constexpr double slack_ms = 1000;
  const unsigned long long before = fingerprint(buffers);
  bool changed = false;
  {
    const Hold hold(2 * wait_ms + slack_ms);
    launch();
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(wait_ms));
    changed = fingerprint(buffers) != before;
  }
  synchronise();
  return changed;
}

bool is_shared() {
  Signals* signals = instruments().signals;
  watch_for_interruptions<<<1, 1, 0, stream()>>>(signals);
  check_launch("watch_for_interruptions");
  synchronise();
  return signals->interrupted != 0;
}

}  // namespace parity::gpu
