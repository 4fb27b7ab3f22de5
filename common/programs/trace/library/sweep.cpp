#include "programs/trace/library/sweep.hpp"

#include <dlfcn.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <atomic>

#include "programs/trace/library/sweep_avx2.hpp"

namespace parity::trace {

#ifdef __x86_64__
namespace {

bool has_avx2() {
  static const bool has =
      (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  return has;
}

}  // namespace
#endif

std::uint64_t quick_hash(const void* data, std::size_t bytes) {
#ifdef __x86_64__
  if (has_avx2()) return avx2::quick_hash(data, bytes);
#endif
  return XXH3_64bits(data, bytes);
}

Fingerprint quick_fingerprint(const char* data, std::size_t bytes, std::uint32_t unset,
                              std::size_t first_word) {
  Fingerprint print{};
  std::size_t done = 0;
#ifdef __x86_64__
  for (; has_avx2() && done + avx2::piece_bytes <= bytes; done += avx2::piece_bytes) {
    add_part(print, avx2::fingerprint_of_piece(data + done, unset, first_word + done / 8));
  }
#endif
  add_part(print, fingerprint_of(data + done, bytes - done, unset, first_word + done / 8));
  return print;
}

// GCC's, LLVM's and Intel's runtimes all have this entry.
void for_each_chunk(std::size_t count, bool in_parallel,
                    const std::function<void(std::size_t)>& work) {
  using Parallel = void (*)(void (*)(void*), void*, unsigned, unsigned);
  static const auto parallel = reinterpret_cast<Parallel>(dlsym(RTLD_DEFAULT, "GOMP_parallel"));
  struct Job {
    std::size_t count;
    const std::function<void(std::size_t)>& work;
    std::atomic<std::size_t> next{0};
  } job{count, work};
  const auto take_part = [](void* shared) {
    Job& own = *static_cast<Job*>(shared);
    for (std::size_t chunk = 0; (chunk = own.next++) < own.count;) own.work(chunk);
  };
  if (in_parallel && parallel != nullptr && count > 2) return parallel(take_part, &job, 0, 0);
  take_part(&job);
}

}  // namespace parity::trace
