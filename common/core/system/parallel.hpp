#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace parity {

/// Splits a loop into pieces that are each worth a thread. They depend on its length alone, so that
/// no result depends on the machine.
class Pieces {
 public:
  static constexpr std::int64_t length = 1 << 16;

  explicit Pieces(std::int64_t elements) : elements_(elements) {}

  std::int64_t count() const { return (elements_ + length - 1) / length; }

  /// Calls `work` with each piece's number, its first element and its end.
  template <class Work>
  void for_each(const Work& work) const {
    // Three programs are running too.
    static const std::int64_t most_threads =
        std::clamp<std::int64_t>(std::thread::hardware_concurrency() / 2, 1, 8);
    std::atomic<std::int64_t> next = 0;
    const auto take = [&] {
      for (std::int64_t piece = 0; (piece = next++) < count();)
        work(piece, piece * length, std::min(elements_, (piece + 1) * length));
    };
    std::vector<std::future<void>> helpers;
    for (std::int64_t thread = 1; thread < std::min(most_threads, count()); ++thread)
      helpers.push_back(std::async(std::launch::async, take));
    take();
    for (std::future<void>& helper : helpers) helper.get();
  }

 private:
  std::int64_t elements_;
};

}  // namespace parity
