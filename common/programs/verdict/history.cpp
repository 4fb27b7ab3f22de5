#include "programs/verdict/history.hpp"

#include <map>

namespace parity::programs {
namespace {

using trace::Action;

bool only_fills(const trace::TracedKernel& kernel) {
  return kernel.action == Action::fill || kernel.label.rfind("Kokkos::View::", 0) == 0 ||
         kernel.label.rfind("Kokkos::ViewFill", 0) == 0;
}

}  // namespace

History::History(const Trace& trace)
    : trace_(&trace),
      computed_(trace.writes.size()),
      authors_(trace.writes.size()),
      last_read_(trace.arrays.size(), none),
      last_use_(trace.arrays.size(), none),
      writers_(trace.arrays.size()),
      on_host_(trace.arrays.size(), !trace.on_gpu()),
      handed_arrays_(trace.arrays.size()) {
  std::vector<Index> last_write(trace.arrays.size(), none);
  for (Index at = 0; at < trace.steps.size(); ++at) {
    const trace::Step& step = trace.steps[at];
    const trace::TracedKernel& kernel = trace.kernels[step.kernel];
    const auto note_read = [&](Index array) {
      const Index last = last_write[array];
      const bool is_own =
          last != none && trace.steps[trace.writes[last].step].kernel == step.kernel;
      if (only_fills(kernel) || (is_own && kernel.is_launch())) return;
      last_read_[array] = at;
      if (!kernel.reduces) last_use_[array] = at;
    };
    for (const Index array : kernel.reach) note_read(array);
    for (const Index array : kernel.reads) note_read(array);
    if (step.source != none) note_read(step.source);

    for (Index number = step.first_write; number < step.end_write; ++number) {
      const trace::Write& write = trace.writes[number];
      const Index last = last_write[write.array];
      const bool goes_on = last != none && trace.writes[last].allocation == write.allocation;
      const bool computes = (kernel.is_launch() && !only_fills(kernel)) ||
                            (step.source != none && is_computed(last_write[step.source])) ||
                            (write.since_launch != none && !on_host_[write.array]);
      const bool wipes =
          only_fills(kernel) && trace::is_uniform(write.state.sums, write.state.count);
      computed_[number] = computes || (goes_on && computed_[last] && !wipes);
      authors_[number] = !computes && computed_[number] ? authors_[last] : at;
      last_write[write.array] = number;
      if (computes) writers_[write.array].insert(step.kernel);
      if (kernel.action == Action::host_kernel) on_host_[write.array] = true;
    }
  }
  for (const Kept& kept : trace.kept) {
    if (!kept.is_handover()) continue;
    hands_over_ = true;
    if (kept.array == none) continue;
    handed_arrays_[kept.array] = true;
    if (kept.occasion == Occasion::download) handed_writes_.insert(kept.write);
  }
}

Index History::author_of(Index write) const { return write != none ? authors_[write] : none; }

bool History::is_read_between(Index array, Index step, Index later_step) const {
  for (Index at = step + 1; at < later_step; ++at) {
    const trace::TracedKernel& kernel = trace_->kernel_of(at);
    if (trace_->steps[at].source == array ||
        std::binary_search(kernel.reach.begin(), kernel.reach.end(), array) ||
        std::binary_search(kernel.reads.begin(), kernel.reads.end(), array)) {
      return true;
    }
  }
  return false;
}

bool History::is_intermediate(const Kept& kept) const {
  if (kept.write == none) return is_ever_read(kept.array);
  return is_read_after(kept.array, trace_->writes[kept.write].step) && !is_handed_over(kept.write);
}

bool History::take_turns(Index one, Index other) const {
  std::map<Index, Both<bool>> writes_alone;
  for (const trace::Step& step : trace_->steps) {
    Both<bool> writes{};
    for (Index write = step.first_write; write < step.end_write; ++write) {
      writes[0] = writes[0] || trace_->writes[write].array == one;
      writes[1] = writes[1] || trace_->writes[write].array == other;
    }
    if ((writes[0] && step.source == other) || (writes[1] && step.source == one)) return true;
    if (writes[0] == writes[1] || !trace_->kernels[step.kernel].is_launch()) continue;
    Both<bool>& seen = writes_alone[step.kernel];
    seen[writes[0] ? 0 : 1] = true;
    if (seen[0] && seen[1]) return true;
  }
  return false;
}

}  // namespace parity::programs
