#pragma once

#include <unordered_map>

#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

/// Arrays that the tracer can read where they lie.
class HostMemory final : public Memory {
 public:
  explicit HostMemory(Recorder& recorder) : recorder_(recorder) {}

  void forget(const Allocation& array) { chunks_.erase(array.number); }

  void read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) override;
  void write(const Allocation& array, const char* from) override;
  void look_now(const Look& look) override;

 private:
  struct Chunk {
    std::uint64_t hash;
    Fingerprint print;
  };

  static Fingerprint sum_of(const Chunk* chunks, std::size_t count);

  Recorder& recorder_;
  std::unordered_map<std::uint32_t, std::vector<Chunk>> chunks_;
};

}  // namespace parity::trace
