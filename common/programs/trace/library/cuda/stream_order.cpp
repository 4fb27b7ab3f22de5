#include "programs/trace/library/cuda/stream_order.hpp"

#include <algorithm>

namespace parity::trace {
namespace {

void merge_into(std::vector<std::uint32_t>& clock, const std::vector<std::uint32_t>& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (std::size_t stream = 0; stream < other.size(); ++stream) {
    clock[stream] = std::max(clock[stream], other[stream]);
  }
}

}  // namespace

std::size_t StreamOrder::advance(CUstream handle) {
  thread_local const char own_default_stream = 0;
  std::size_t number = 0;
  if (handle != CU_STREAM_LEGACY) {
    const bool per_thread = handle == CU_STREAM_PER_THREAD;
    const void* key = per_thread ? static_cast<const void*>(&own_default_stream) : handle;
    number = numbers_.try_emplace(key, streams_.size()).first->second;
    streams_.resize(std::max(streams_.size(), number + 1));
    unsigned flags = 0;
    if (!per_thread) api().cuStreamGetFlags(handle, &flags);
    streams_[number].blocks = (flags & CU_STREAM_NON_BLOCKING) == 0;
  }
  Stream& own = streams_[number];
  merge_into(own.clock, host_);
  if (own.blocks) merge_into(own.clock, streams_[0].clock);
  for (const Stream& other : streams_) {
    if (number == 0 && other.blocks) merge_into(own.clock, other.clock);
  }
  own.clock.resize(streams_.size());
  return number;
}

bool StreamOrder::add_step(CUstream stream, std::uint32_t kernel,
                           const std::vector<Target>& targets) {
  const std::size_t number = advance(stream);
  Clock& clock = streams_[number].clock;
  clock[number] = ++streams_[number].steps;
  for (const Target& target : targets) {
    std::map<std::size_t, Access>& accesses = accesses_[target.array->number];
    for (const auto& [other, access] : accesses) {
      if (access.step > clock[other] &&
          told_.insert({target.array->number, access.kernel, kernel}).second) {
        log_.add(RaceRecord{target.array->number, {access.kernel, kernel}});
      }
    }
    accesses[number] = {clock[number], kernel};
  }
  for (std::size_t other = 0; other < streams_.size(); ++other) {
    if (streams_[other].steps > clock[other]) return true;
  }
  return false;
}

void StreamOrder::follow(const Call& call) {
  const auto clock_of_stream = [&]() -> Clock& {
    const std::size_t number = advance(call.stream);
    return streams_[number].clock;
  };
  switch (call.kind) {
    case Call::Kind::record_event: events_[call.event] = clock_of_stream(); return;
    case Call::Kind::follow_event: return merge_into(clock_of_stream(), events_[call.event]);
    case Call::Kind::copy:
      if (!call.in_stream_order) merge_into(host_, clock_of_stream());
      return;
    case Call::Kind::release:
      if (call.in_stream_order) return;
      [[fallthrough]];
    case Call::Kind::wait:
    case Call::Kind::query:
      if (call.event != nullptr) return merge_into(host_, events_[call.event]);
      if (call.in_stream_order) return merge_into(host_, clock_of_stream());
      for (const Stream& stream : streams_) merge_into(host_, stream.clock);
      return;
    default: return;
  }
}

}  // namespace parity::trace
