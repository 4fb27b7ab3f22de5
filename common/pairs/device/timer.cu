#include <cuda.h>
#include <dlfcn.h>

#include <cstdint>

#include "core/system/stopwatch.hpp"
#include "pairs/device/cuda_gpu.hpp"

namespace parity {
namespace {

constexpr int block_size = 256;

/// Host memory that the device can see.
struct Signals {
  volatile int released;
  volatile int gave_up;
  volatile int interrupted;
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

/// The words are zero, which the compiler cannot know, so it reads every one.
__global__ void read_all(std::uint64_t* words, std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  std::uint64_t any = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    any |= words[i];
  }
  if (any != 0) *words = 0;
}

/// Orders an event with all of the device's streams at once. Drivers have this from CUDA 12.5.
class AllStreams {
 public:
  AllStreams() {
    if (is_available()) check(current_(&context_), "finding the context");
  }

  bool is_available() const { return wait_ != nullptr && record_ != nullptr; }
  void wait_for(cudaEvent_t event) const { check(wait_(context_, event), "holding all streams"); }
  void record(cudaEvent_t event) const { check(record_(context_, event), "marking all streams"); }

 private:
  using Call = CUresult (*)(CUcontext, CUevent);
  using Current = CUresult (*)(CUcontext*);

  static void check(CUresult status, const char* what) {
    // The runtime numbers its errors as the driver does.
    check_cuda(static_cast<cudaError_t>(status), what);
  }

  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
  Current current_ = reinterpret_cast<Current>(dlsym(driver_, "cuCtxGetCurrent"));
  Call wait_ = reinterpret_cast<Call>(dlsym(driver_, "cuCtxWaitEvent"));
  Call record_ = reinterpret_cast<Call>(dlsym(driver_, "cuCtxRecordEvent"));
  CUcontext context_ = nullptr;
};

cudaEvent_t make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, flags), "making an event");
  return event;
}

void record(cudaEvent_t event) {
  check_cuda(cudaEventRecord(event, gpu().stream()), "recording an event");
}

double milliseconds_between(cudaEvent_t first, cudaEvent_t second) {
  float elapsed = 0;
  check_cuda(cudaEventElapsedTime(&elapsed, first, second), "reading the events");
  return elapsed;
}

/// Made on first use, and kept until the process ends.
struct Instruments {
  Instruments() {
    check_cuda(cudaMalloc(&filler, filler_words * sizeof(*filler)), "allocating for the L2 flush");
    check_cuda(cudaMemset(filler, 0, filler_words * sizeof(*filler)), "clearing the L2 filler");
    check_cuda(cudaHostAlloc(&signals, sizeof(Signals), cudaHostAllocMapped), "mapping signals");
  }

  std::uint64_t* filler = nullptr;
  std::size_t filler_words = 3 * gpu().cache_bytes() / sizeof(*filler);
  Signals* signals = nullptr;
  // In the order in which they happen.
  cudaEvent_t released = make_event(cudaEventDisableTiming);
  cudaEvent_t start = make_event(cudaEventDefault);
  cudaEvent_t stop = make_event(cudaEventDefault);
  cudaEvent_t all_done = make_event(cudaEventDisableTiming);
  cudaEvent_t end = make_event(cudaEventDefault);
  AllStreams all_streams;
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
    hold_stream<<<1, 1, 0, gpu().stream()>>>(signals_,
                                             static_cast<std::uint64_t>(patience_ms * 1e6));
    check_launch("hold_stream");
  }
  ~Hold() { signals_->released = 1; }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

 private:
  Signals* signals_;
};

}  // namespace

void CudaGpu::flush_l2() {
  // Reading leaves clean lines. After a memset, the timed kernel would pay for the write-backs.
  const Instruments& tools = instruments();
  read_all<<<8 * multiprocessors(), block_size, 0, stream()>>>(tools.filler, tools.filler_words);
  check_launch("read_all");
  synchronise();
}

std::optional<EventSample> CudaGpu::time_with_events(const Launch& launch, double patience_ms) {
  const Instruments& tools = instruments();
  const bool sees_all_streams = tools.all_streams.is_available();
  EventSample sample;
  {
    const Hold hold(patience_ms);
    if (sees_all_streams) {
      record(tools.released);
      tools.all_streams.wait_for(tools.released);
    }
    record(tools.start);
    const Stopwatch dispatch;
    launch();
    sample.dispatch_ms = dispatch.milliseconds();
    record(tools.stop);
    if (sees_all_streams) {
      tools.all_streams.record(tools.all_done);
      check_cuda(cudaStreamWaitEvent(stream(), tools.all_done), "waiting for all streams");
      record(tools.end);
    }
  }
  synchronise();
  if (tools.signals->gave_up != 0) return std::nullopt;
  sample.device_ms = milliseconds_between(tools.start, tools.stop);
  if (sees_all_streams) sample.elsewhere_ms = milliseconds_between(tools.stop, tools.end);
  return sample;
}

bool CudaGpu::is_shared() {
  Signals* signals = instruments().signals;
  watch_for_interruptions<<<1, 1, 0, stream()>>>(signals);
  check_launch("watch_for_interruptions");
  synchronise();
  return signals->interrupted != 0;
}

}  // namespace parity
