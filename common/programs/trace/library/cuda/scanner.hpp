#pragma once

#include <deque>

#include "programs/trace/library/cuda/api.hpp"
#include "programs/trace/library/cuda/batch.hpp"
#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

/// Takes fingerprints on the GPU, in the program's own streams, and does not wait for them.
/// It belongs to the context that is current when it is made, and its memory goes with that.
class Scanner {
 public:
  explicit Scanner(Recorder& recorder);

  /// Puts the stream's next work after all that was traced before. That is one of the orders that
  /// CUDA allows, and in it each change has one author.
  void enter(CUstream stream);
  /// Call before the last stream is destroyed or captured.
  void leave();

  void look(const std::vector<Look>& looks, CUstream stream);
  /// Gives the recorder the fingerprints that have arrived.
  void collect();
  /// Waits for every fingerprint.
  void settle();

  CUstream own_stream() const { return own_stream_; }

 private:
  void launch(const Look* looks, unsigned count, CUstream stream);

  Recorder& recorder_;
  CUfunction kernel_ = nullptr;
  CUstream own_stream_ = nullptr;
  CUevent left_ = nullptr;
  CUstream stream_ = nullptr;
  bool has_left_ = true;
  CUdeviceptr parts_[2]{};
  Slot* ring_ = nullptr;
  FingerprintArguments arguments_{};
  std::deque<Look> awaited_;
  std::uint64_t next_ticket_ = 1;
};

}  // namespace parity::trace
