#include "programs/trace/library/own_heap.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <mutex>
#include <new>
#include <utility>

namespace parity::trace {
namespace {

/// Blocks have sizes that are powers of two, and are cut from ever larger slabs.
class OwnHeap {
 public:
  void* take(std::size_t bytes) {
    const int size_class = 64 - __builtin_clzll(bytes + sizeof(Header) - 1);
    const std::size_t block_bytes = std::size_t{1} << size_class;
    const std::lock_guard lock(mutex_);
    Header* block = free_[size_class];
    if (block != nullptr) {
      free_[size_class] = block->next;
    } else {
      if (block_bytes > left_) add_slab(block_bytes);
      left_ -= block_bytes;
      block = reinterpret_cast<Header*>(std::exchange(next_, next_ + block_bytes));
    }
    block->size_class = size_class;
    return block + 1;
  }

  void give_back(void* memory) {
    Header* block = static_cast<Header*>(memory) - 1;
    const std::lock_guard lock(mutex_);
    block->next = std::exchange(free_[block->size_class], block);
  }

  bool holds(std::uintptr_t address) const {
    for (std::size_t slab = 0; slab < slab_count_; ++slab) {
      if (address - slabs_[slab].first < slabs_[slab].second) return true;
    }
    return false;
  }

 private:
  struct alignas(16) Header {
    Header* next;
    int size_class;
  };

  void add_slab(std::size_t least_bytes) {
    left_ = 0;
    const std::size_t bytes = std::max(least_bytes, std::size_t{1} << (22 + slab_count_));
    void* slab = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slab == MAP_FAILED) throw std::bad_alloc();
    next_ = static_cast<char*>(slab);
    left_ = bytes;
    slabs_[slab_count_] = {reinterpret_cast<std::uintptr_t>(slab), bytes};
    ++slab_count_;
  }

  std::mutex mutex_;
  std::array<Header*, 65> free_{};
  std::array<std::pair<std::uintptr_t, std::size_t>, 32> slabs_{};
  std::atomic<std::size_t> slab_count_{0};
  char* next_ = nullptr;
  std::size_t left_ = 0;
};

OwnHeap own_heap;

}  // namespace

bool is_in_own_heap(std::uintptr_t address) { return own_heap.holds(address); }

}  // namespace parity::trace

// exports.map keeps these from the program. The other forms of `new` and `delete` call them.
void* operator new(std::size_t bytes) { return parity::trace::own_heap.take(bytes); }
void operator delete(void* memory) noexcept {
  if (memory != nullptr) parity::trace::own_heap.give_back(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
