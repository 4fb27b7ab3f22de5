#include "programs/trace/library/cuda/loop_clock.hpp"

#include <sstream>

namespace parity::trace {

LoopClock* LoopClock::if_asked(Recorder& recorder) {
  const char* text = std::getenv(loop_variable);
  std::istringstream numbers(text != nullptr ? text : "");
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  for (std::uint32_t rank = 0; rank <= launcher_rank().value_or(Rank{}).rank; ++rank)
    numbers >> first >> last;
  return numbers ? new LoopClock(recorder.log(), first, last) : nullptr;
}

void LoopClock::before(const Call& call) {
  if (start_ns_ == 0 && call.kind <= Call::Kind::unshare) start_ns_ = Recorder::now_ns();
  if (call.kind == Call::Kind::launch && launches_ == first_) api().cuCtxSynchronize();
}

void LoopClock::after(const Call& call) {
  const bool waits = call.kind == Call::Kind::wait ||
                     (!call.in_stream_order &&
                      (call.kind == Call::Kind::copy || call.kind == Call::Kind::release));
  if (call.kind <= Call::Kind::fill) has_work_ = true;
  if (waits && has_work_.exchange(false)) end_ns_ = Recorder::now_ns();
  if (call.kind != Call::Kind::launch) return;
  const std::uint64_t launch = launches_++;
  if (launch == first_) loop_ns_[0] = Recorder::now_ns();
  if (launch != last_) return;
  api().cuCtxSynchronize();
  loop_ns_[1] = end_ns_ = Recorder::now_ns();
  has_work_ = false;
}

void LoopClock::finish() {
  log_.add(
      SpanRecord{Activity::run, none, start_ns_, has_work_ ? Recorder::now_ns() : end_ns_.load()});
  log_.add(SpanRecord{Activity::loop, none, loop_ns_[0], loop_ns_[1]});
  log_.add_fact("launches", std::to_string(launches_));
}

}  // namespace parity::trace
