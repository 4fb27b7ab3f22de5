#include "programs/verdict/uncopied.hpp"

namespace parity::programs {

UncopiedJudge::UncopiedJudge(Evidence& evidence, const std::vector<Handover>& all,
                             const std::vector<const Handover*>& unanswered)
    : evidence_(evidence) {
  for (const Handover& other : all) {
    if (other.kept == nullptr || other.array == none || feeds_kernel(*other.kept)) continue;
    copied_pairs_.insert(evidence.pair_of(1, *other.kept));
    Copied& copied = copied_[other.write];
    copied.bytes += other.kept->bytes;
    copied.skips_start = copied.skips_start || other.kept->offset > 0;
  }
  for (const Handover* other : unanswered) {
    if (!feeds_kernel(*other->kept) && evidence.is_wanted(1, other->array))
      stray_sizes_.insert(other->kept->bytes);
  }
  // Copies that all lag by a step begin with the input, though a kernel has gone on from it.
  for (const Kept& kept : evidence.trace(1).kept) {
    if (kept.is_handover() && kept.array != none && !evidence.history[1].is_computed(kept.write) &&
        !feeds_kernel(kept) && has_served_kernel(kept))
      stray_sizes_.insert(kept.bytes);
  }
}

/// On a host, the first copy into a View looks like one to a mirror.
bool UncopiedJudge::feeds_kernel(const Kept& copy) const {
  const Trace& trace = evidence_.trace(1);
  if (copy.occasion != Occasion::mirrored || copy.steps >= trace.steps.size()) return false;
  const trace::Step& step = trace.steps[copy.steps];
  for (Index write = step.first_write; write < step.end_write; ++write) {
    if (evidence_.history[1].is_ever_read(trace.writes[write].array)) return true;
  }
  return false;
}

bool UncopiedJudge::has_served_kernel(const Kept& copy) const {
  const Trace& trace = evidence_.trace(1);
  for (Index at = copy.write != none ? trace.writes[copy.write].step : 0; at < copy.steps; ++at) {
    const trace::TracedKernel& kernel = trace.kernel_of(at);
    if (kernel.is_launch() && !kernel.is_kokkos_own() &&
        std::binary_search(kernel.reach.begin(), kernel.reach.end(), copy.array))
      return true;
  }
  return false;
}

/// Whether, while that state of B's lasts, a step that can read it hands the host something.
bool UncopiedJudge::is_passed_on(Index write) const {
  const Trace& trace = evidence_.trace(1);
  const Index array = trace.writes[write].array;
  for (Index at = trace.writes[write].step; at < trace.steps.size(); ++at) {
    const trace::Step& step = trace.steps[at];
    const std::vector<Index>& reach = trace.kernels[step.kernel].reach;
    for (Index later = std::max(step.first_write, write + 1); later < step.end_write; ++later) {
      if (trace.writes[later].array == array) return false;
    }
    if (step.reports &&
        (step.source == array || std::binary_search(reach.begin(), reach.end(), array))) {
      return true;
    }
  }
  return false;
}

// B needs none if it reduces the array instead, or reads it where it lies. But it must not fetch
// other values in its place, such as the older of two buffers.
bool UncopiedJudge::lacks_copy(const Handover& own, Index pair, Index write) const {
  const Trace& trace = evidence_.trace(1);
  const Index array = trace.writes[write].array;
  // B may leave a halo behind, but must not just stop short.
  if (const auto copy = copied_.find(write); copy != copied_.end()) {
    return own.kept != nullptr && !copy->second.skips_start &&
           copy->second.bytes < std::min(own.kept->bytes, trace.arrays[array].bytes);
  }
  if (own.kept != nullptr &&
      stray_sizes_.count(own.kept->bytes) + stray_sizes_.count(trace.arrays[array].bytes) > 0)
    return true;
  const bool reads_in_place =
      evidence_.history[1].is_on_host(array) && copied_pairs_.count(pair) == 0;
  return !reads_in_place && !is_passed_on(write);
}

std::optional<FindingKind> UncopiedJudge::judge(const Handover& own) {
  if (own.array == none) return FindingKind::values_not_kept;
  const Index pair = own.write != none ? evidence_.lineup.sides[0].pair_written(own.write) : none;
  const Index opposite = evidence_.opposite_write(own.write);
  if (pair == none || opposite == none) return FindingKind::value_without_counterpart;
  Assessment found = evidence_.assess_writes({own.write, opposite}, pair);
  const auto judged = evidence_.judgement.arrays[0].find(own.array);
  if (judged != evidence_.judgement.arrays[0].end() &&
      own.write == evidence_.lineup.series(0, pair).writes.back() &&
      opposite == evidence_.lineup.series(1, pair).writes.back()) {
    if (judged->second.standing > Standing::within_tolerance) return std::nullopt;
    found = {judged->second.standing, judged->second.distance, {}, 0, 0, {}};
  }
  if (found.standing <= Standing::within_tolerance && lacks_copy(own, pair, opposite)) {
    found.standing = Standing::in_doubt;
    found.reason = FindingKind::copied_by_one_side;
  }
  evidence_.enter(&Coverage::handovers, {own.array, evidence_.trace(1).writes[opposite].array},
                  {own.write, opposite}, found);
  return std::nullopt;
}

}  // namespace parity::programs
