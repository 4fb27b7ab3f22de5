#pragma once

#include "programs/trace/library/recorder.hpp"
#include "programs/trace/library/surroundings.hpp"

namespace parity::trace {

/// Heap blocks that host kernels write, such as a std::vector under an unmanaged View. Nothing
/// tells when one is freed, so the trace has what the last launch that changed it left there.
class OwnMemory final : public Memory {
 public:
  explicit OwnMemory(Recorder& recorder) : recorder_(recorder) {}

  bool is_used() const { return !blocks_.empty(); }
  /// Before a launch: gives the known blocks that still seem to be there.
  std::vector<AllocationPointer> enter();
  /// For a block that the launch has changed. Null if it is known already.
  AllocationPointer adopt(const Stretch& block);
  void leave() { changed_.clear(); }
  void release_all();

  void read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) override;
  /// Only a block that this launch has changed is surely still the array.
  void write(const Allocation& array, const char* from) override;
  void look_now(const Look& look) override;

 private:
  struct Block {
    AllocationPointer array;
    std::size_t heap_bytes = 0;
    std::string last;
    std::uint64_t hash_at_entry = 0;
  };

  Recorder& recorder_;
  std::map<std::uintptr_t, Block> blocks_;
  std::set<std::uintptr_t> changed_;
};

}  // namespace parity::trace
