#include "programs/trace/library/cuda/scanner.hpp"

#include <algorithm>

// The build makes this file from fingerprint.cu.
asm(".pushsection .rodata\n.balign 16\nparity_fingerprint_code:\n"
    ".incbin \"fingerprint.fatbin\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char parity_fingerprint_code[];

namespace parity::trace {
namespace {

/// Small arrays are spread thinly, since their cost is latency.
unsigned blocks_for(std::size_t bytes) {
  const std::size_t block_bytes = bytes < (4U << 20) ? 16 << 10 : 32 << 10;
  return static_cast<unsigned>(std::min<std::size_t>(bytes / block_bytes + 1, most_blocks));
}

}  // namespace

Scanner::Scanner(Recorder& recorder) : recorder_(recorder) {
  const Api& cuda = api();
  CUmodule module = nullptr;
  cuda.check(cuda.cuModuleLoadData(&module, parity_fingerprint_code));
  cuda.check(cuda.cuModuleGetFunction(&kernel_, module, fingerprint_kernel_name));
  cuda.check(cuda.cuStreamCreate(&own_stream_, CU_STREAM_NON_BLOCKING));
  cuda.check(cuda.cuEventCreate(&left_, CU_EVENT_DISABLE_TIMING));
  for (CUdeviceptr& parts : parts_) {
    cuda.check(cuda.cuMemAlloc(&parts, sizeof(Fingerprint) * most_arrays * most_blocks));
  }
  void* ring = nullptr;
  CUdeviceptr ring_on_gpu = 0;
  cuda.check(cuda.cuMemHostAlloc(&ring, sizeof(Slot) * ring_slots, CU_MEMHOSTALLOC_DEVICEMAP));
  cuda.check(cuda.cuMemHostGetDevicePointer(&ring_on_gpu, ring, 0));
  ring_ = static_cast<Slot*>(ring);
  std::fill_n(ring_, ring_slots, Slot{});
  arguments_.ring = ring_on_gpu;
  arguments_.unset = unset_half(recorder.fill());
}

void Scanner::leave() {
  if (has_left_) return;
  has_left_ = true;
  api().check(api().cuEventRecord(left_, stream_));
}

void Scanner::enter(CUstream stream) {
  if (stream != stream_) leave();
  if (has_left_) api().check(api().cuStreamWaitEvent(stream, left_, 0));
  stream_ = stream;
  has_left_ = false;
}

void Scanner::launch(const Look* looks, unsigned count, CUstream stream) {
  Batch& batch = arguments_.batch;
  arguments_.previous = batch;
  batch.parts = batch.parts == parts_[0] ? parts_[1] : parts_[0];
  batch.first_ticket = next_ticket_;
  batch.arrays = count;
  for (unsigned i = 0; i < count; ++i) {
    arguments_.data[i] = looks[i].array->data;
    arguments_.bytes[i] = looks[i].array->bytes;
    batch.first_block[i + 1] = batch.first_block[i] + blocks_for(looks[i].array->bytes);
    awaited_.push_back(looks[i]);
  }
  next_ticket_ += count;
  const unsigned blocks = arguments_.previous.arrays + batch.first_block[count];
  if (blocks == 0) return;
  void* arguments = &arguments_;
  api().check(api().cuLaunchKernel(kernel_, blocks, 1, 1, block_threads, 1, 1, 0, stream,
                                   &arguments, nullptr));
}

void Scanner::look(const std::vector<Look>& looks, CUstream stream) {
  const Api& cuda = api();
  enter(stream);
  for (std::size_t first = 0; first < looks.size(); first += most_arrays) {
    if (awaited_.size() + most_arrays > ring_slots) {
      cuda.check(cuda.cuStreamSynchronize(stream));
      collect();
    }
    launch(&looks[first], std::min<std::size_t>(most_arrays, looks.size() - first), stream);
  }
  // The same handle means another stream in the next thread.
  if (stream == CU_STREAM_PER_THREAD) leave();
  collect();
}

void Scanner::collect() {
  for (; !awaited_.empty(); awaited_.pop_front()) {
    const std::uint64_t ticket = next_ticket_ - awaited_.size();
    const Slot& slot = ring_[ticket % ring_slots];
    if (__atomic_load_n(&slot.ticket, __ATOMIC_ACQUIRE) != ticket) return;
    recorder_.observe(awaited_.front(), slot.contents);
  }
}

void Scanner::settle() {
  enter(own_stream_);
  launch(nullptr, 0, own_stream_);
  api().check(api().cuStreamSynchronize(own_stream_));
  collect();
}

}  // namespace parity::trace
