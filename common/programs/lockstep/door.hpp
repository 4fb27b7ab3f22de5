// Where the processes of one program come in, and how the ranks' threads wait for them.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "programs/lockstep/link.hpp"

namespace parity::programs {

/// Any thread may call it.
class Door {
 public:
  /// Throws BackendError.
  Door();
  ~Door();
  Door(const Door&) = delete;
  Door& operator=(const Door&) = delete;

  const std::string& name() const { return name_; }
  /// The rank's next process, or null if none is waiting.
  std::unique_ptr<Link> admit(Index rank);

  /// Set once the program has ended.
  std::atomic<bool> is_closed{false};
  /// How many threads have been waiting for it for a while.
  std::atomic<int> waiters{0};
  std::atomic<std::int64_t> pauses{0};

 private:
  std::string name_;
  int socket_;
  std::mutex mutex_;
  std::map<Index, std::deque<std::unique_ptr<Link>>> waiting_;
};

/// Called again and again while a wait lasts.
using Meanwhile = std::function<void()>;

/// Null if the program ends first.
std::unique_ptr<Link> await_process(Door& door, Index rank, const Meanwhile& meanwhile = {});
/// Gives whether it has paused, and not ended.
bool await_pause(Door& door, Link& link, const Meanwhile& meanwhile = {});

}  // namespace parity::programs
