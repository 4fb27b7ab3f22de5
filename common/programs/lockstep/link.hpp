// Parity's end of one process in lockstep.
#pragma once

#include <set>

#include "programs/lineup/side.hpp"
#include "programs/trace/channel.hpp"

namespace parity::programs {

using trace::Action;
using trace::Moment;

struct LiveArray {
  std::uint64_t bytes = 0;
  std::string label;
  bool is_live = true;  ///< and the program's own
  trace::Fingerprint print{};
};

/// The process has gone in the middle of an order.
struct LinkBroken {};

class Link {
 public:
  enum class Status { running, paused, ended };

  Link(int socket, int window) : socket_(socket), window_(window) {}
  /// A process that is still there then ends itself.
  ~Link() { close(socket_); }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// Waits up to so long for the next pause.
  Status await(int milliseconds);
  void go_on();
  Status status() const { return status_; }

  const trace::PauseRecord& pause() const { return pause_; }
  /// The allocations that the program has changed since the last pause.
  const std::vector<Index>& changed() const { return changed_; }
  /// Of the latest step.
  Index kernel() const { return kernel_; }
  Index step() const { return steps_ - 1; }
  Index launches() const { return launches_; }
  std::int64_t launches_of(Index kernel) { return launches_of_[kernel]; }
  const std::set<Index>& live() const { return live_; }

  /// By their numbers in the trace file, as is `TracedKernel::reach`.
  const std::vector<LiveArray>& arrays() const { return arrays_; }
  const std::vector<trace::TracedKernel>& kernels() const { return kernels_; }
  trace::Contents contents(std::string_view bytes);

  /// The array's bytes, until the next `read`. They may be changed, and then written back.
  char* read(Index allocation);
  void write_back(Index allocation);
  /// The same for what is being handed to the host.
  std::string& handover() { return handover_; }
  void write_back_handover();

 private:
  void order(trace::Order::Kind kind, Index allocation);
  void receive(bool notes_changes);
  void take(trace::Tag tag, std::string_view body, bool notes_changes);

  int socket_;
  trace::Window window_;
  Status status_ = Status::running;
  std::string received_;
  trace::PauseRecord pause_{};
  std::string handover_;
  std::vector<Index> changed_;
  std::vector<LiveArray> arrays_;
  std::set<Index> live_;
  std::map<Index, std::int64_t> launches_of_;
  std::vector<trace::TracedKernel> kernels_;
  trace::Regions regions_;
  bool has_new_regions_ = false;
  std::uint8_t fill_ = 0;
  Index kernel_ = none;
  Index steps_ = 0;
  Index launches_ = 0;
};

}  // namespace parity::programs
