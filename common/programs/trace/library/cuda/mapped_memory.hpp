#pragma once

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/host_memory.hpp"

namespace parity::trace {

/// Memory that both kernels and the host can reach. Pinned memory becomes an array once a launch
/// points to it, and whatever a kernel leaves there has been handed to the host.
class MappedMemory {
 public:
  explicit MappedMemory(Recorder& recorder) : recorder_(recorder), memory_(recorder) {}

  void add(const Call& call) { blocks_[call.address] = {call.bytes, call.what}; }
  void release(std::uintptr_t base);
  void release_all();
  void label(std::uintptr_t base, std::string_view label);
  /// What is here now may be Kokkos's own, until a kernel that is no reduction points to it.
  void set_aside();

  bool holds(std::uintptr_t address) { return block_at(address) != blocks_.end(); }
  std::vector<std::uintptr_t> bases() const;
  /// For an address that a launch is given. Null if it is no array, such as the place where Kokkos
  /// has a reduction leave its value.
  AllocationPointer reach(std::uintptr_t address, bool reduces);

  void begin_launch();
  bool awaits_value() const { return value_ != 0; }
  /// After the launch has finished.
  void hand_over_value();

 private:
  struct Block {
    std::size_t bytes = 0;
    const char* untraced = "";
    // NOLINTBEGIN(readability-redundant-member-init): these may be left out.
    std::string label = {};
    bool set_aside = false;
    AllocationPointer array = {};
    // NOLINTEND(readability-redundant-member-init)
  };
  using Blocks = std::map<std::uintptr_t, Block>;

  Blocks::iterator block_at(std::uintptr_t address);

  Recorder& recorder_;
  HostMemory memory_;
  Blocks blocks_;
  std::uintptr_t value_ = 0;
  std::size_t value_room_ = 0;
};

}  // namespace parity::trace
