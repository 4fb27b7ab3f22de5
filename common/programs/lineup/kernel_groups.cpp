#include "programs/lineup/kernel_groups.hpp"

#include <numeric>
#include <set>
#include <utility>

namespace parity::programs {
namespace {

class KernelGrouper {
 public:
  explicit KernelGrouper(const Lineup& lineup)
      : lineup_(lineup),
        offset_{0, static_cast<Index>(lineup.trace(0).kernels.size())},
        parent_(offset_[1] + lineup.trace(1).kernels.size()),
        launches_(parent_.size()),
        linked_(parent_.size()),
        settled_(parent_.size()),
        written_(parent_.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    for (const int side : both_sides) {
      for (const trace::Step& step : lineup.trace(side).steps)
        ++launches_[offset_[side] + step.kernel];
      for (Index write = 0; write < lineup.trace(side).writes.size(); ++write) {
        const Index pair = lineup.sides[side].pair_written(write);
        written_[node(side, lineup.trace(side).writes[write].step)].insert(pair);
      }
    }
  }

  void link_given(const std::vector<Both<Index>>& given) {
    for (const Both<Index>& kernels : given) {
      if (kernels[0] != none && kernels[1] != none) link(kernels);
      for (const int side : both_sides) {
        if (kernels[side] != none) settled_[offset_[side] + kernels[side]] = true;
      }
    }
  }

  void link_by_data() {
    link_if_one_source();
    link_namesakes(false);
    const std::vector<bool> has_twin = linked_;
    const std::map<Both<Index>, Meetings> meetings = count_meetings();
    for (const auto& [kernels, met] : meetings) {
      const Index a = kernels[0];
      const Index b = offset_[1] + kernels[1];
      if (settled_[a] || settled_[b] || (has_twin[a] && has_twin[b])) continue;
      const auto [fewer, more] = std::minmax(launches_[a], launches_[b]);
      if (met.writing >= 0.3 * fewer || (met.matched > 0.5 * more && !has_twin[a] && !has_twin[b]))
        link(kernels);
    }
    link_namesakes(true);
  }

  KernelGroups finish() {
    KernelGroups groups;
    for (const int side : both_sides) {
      const Trace& trace = lineup_.trace(side);
      std::map<Both<Index>, Index> counts;
      for (Index step = 0; step < trace.steps.size(); ++step) {
        if (trace.kernel_of(step).is_launch())
          ++counts[{trace.steps[step].kernel, root(node(side, served_by(side, step)))}];
      }
      for (const auto& [place, count] : counts) {
        const trace::TracedKernel& kernel = trace.kernels[place[0]];
        groups[side][{kernel.label, kernel.symbol}][place[1]] =
            1.0 * count / launches_[offset_[side] + place[0]];
      }
    }
    return groups;
  }

 private:
  struct Meetings {
    Index matched = 0;
    Index writing = 0;  ///< in which both wrote one pair
    Index last_step = none;
  };

  bool is_launch(int side, Index kernel) const {
    return lineup_.trace(side).kernels[kernel].is_launch();
  }
  Index node(int side, Index step) const {
    return offset_[side] + lineup_.trace(side).steps[step].kernel;
  }

  /// Two builds of one source name all their kernels alike. A mistake may then change how often a
  /// solver launches them, but not which is which.
  void link_if_one_source() {
    Both<std::map<std::string, Index>> named;
    for (const int side : both_sides) {
      const std::vector<trace::TracedKernel>& kernels = lineup_.trace(side).kernels;
      for (Index kernel = 0; kernel < kernels.size(); ++kernel) {
        if (kernels[kernel].is_launch() && !kernels[kernel].is_kokkos_own())
          named[side][kernels[kernel].name] = kernel;
      }
    }
    const auto is_same_name = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (!std::equal(named[0].begin(), named[0].end(), named[1].begin(), named[1].end(),
                    is_same_name))
      return;
    for (const auto& [name, a] : named[0]) {
      const Index b = offset_[1] + named[1][name];
      if (!settled_[a] && !settled_[b] && may_write_alike(a, b)) link({a, named[1][name]});
    }
  }

  /// Kernels of like names that are launched equally often need no more evidence, unless they write
  /// different arrays or either has another such namesake.
  void link_namesakes(bool in_part) {
    constexpr std::size_t most_for_parts = 1000;
    Both<std::multimap<std::string, Index>> stems;
    for (const int side : both_sides) {
      for (Index kernel = 0; kernel < lineup_.trace(side).kernels.size(); ++kernel) {
        const Index own = offset_[side] + kernel;
        if (!is_launch(side, kernel) || linked_[own] || settled_[own]) continue;
        stems[side].emplace(lineup_.sides[side].stems[kernel], kernel);
      }
    }
    std::vector<Both<Index>> found;
    std::vector<Index> namesakes(parent_.size());
    for (const auto& [left, a] : stems[0]) {
      const auto [first, last] = in_part && stems[1].size() < most_for_parts
                                     ? std::pair(stems[1].begin(), stems[1].end())
                                     : stems[1].equal_range(left);
      for (auto other = first; other != last; ++other) {
        const auto& [right, kernel] = *other;
        const Index b = offset_[1] + kernel;
        const bool are_alike =
            left.find(right) != std::string::npos || right.find(left) != std::string::npos;
        if (launches_[a] != launches_[b] || !are_alike || !may_write_alike(a, b)) continue;
        found.push_back({a, kernel});
        ++namesakes[a];
        ++namesakes[b];
      }
    }
    for (const Both<Index>& kernels : found) {
      if (namesakes[kernels[0]] == 1 && namesakes[offset_[1] + kernels[1]] == 1) link(kernels);
    }
  }

  bool may_write_alike(Index a, Index b) const {
    return written_[a].empty() || written_[b].empty() ||
           std::any_of(written_[a].begin(), written_[a].end(),
                       [&](Index pair) { return written_[b].count(pair) > 0; });
  }

  /// Only the checkpoints that agree count, since the rest may be lined up by guesswork.
  std::map<Both<Index>, Meetings> count_meetings() const {
    std::map<Both<Index>, Meetings> meetings;
    const auto meet = [&](const Match& steps) -> Meetings* {
      const Both<Index> kernels = {node(0, steps[0]), node(1, steps[1]) - offset_[1]};
      return is_launch(0, kernels[0]) && is_launch(1, kernels[1]) ? &meetings[kernels] : nullptr;
    };
    for (const Match& match : lineup_.matches) {
      if (Meetings* met = meet(match)) ++met->matched;
    }
    for (const Checkpoint& at : lineup_.checkpoints) {
      const bool several = at.to[0] - at.from[0] > 1 || at.to[1] - at.from[1] > 1;
      if (several && shared_digits(lineup_.state(0, at), lineup_.state(1, at)) < 5) continue;
      for (Index left = at.from[0]; left < at.to[0]; ++left) {
        for (Index right = at.from[1]; right < at.to[1]; ++right) {
          const Match steps = {
              lineup_.trace(0).writes[lineup_.series(0, at.pair).writes[left]].step,
              lineup_.trace(1).writes[lineup_.series(1, at.pair).writes[right]].step};
          Meetings* met = meet(steps);
          if (met != nullptr && std::exchange(met->last_step, steps[0]) != steps[0]) ++met->writing;
        }
      }
    }
    return meetings;
  }

  Index root(Index node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

  void link(const Both<Index>& kernels) {
    const Index b = offset_[1] + kernels[1];
    parent_[root(b)] = root(kernels[0]);
    linked_[kernels[0]] = linked_[b] = true;
  }

  /// Whether `reader` can use an unpaired array that `writer` wrote.
  bool hands_over(int side, Index writer, Index reader) const {
    const Side& own = lineup_.sides[side];
    const trace::Step& step = own.trace->steps[writer];
    for (Index write = step.first_write; write < step.end_write; ++write) {
      if (own.pair_written(write) != none) continue;
      const auto reaches = own.reaches(own.trace->steps[reader].kernel, own.series_written(write));
      if (reaches.value_or(reader == writer + 1)) return true;
    }
    return false;
  }

  /// The paired launch that this one finishes or prepares, or else itself.
  Index served_by(int side, Index step) const {
    constexpr Index reach = 16;
    if (linked_[node(side, step)] || settled_[node(side, step)]) return step;
    for (Index earlier = step - 1; earlier != none && step - earlier <= reach; --earlier) {
      if (!linked_[node(side, earlier)]) continue;
      if (hands_over(side, earlier, step)) return earlier;
      break;
    }
    const Index next = step + 1;
    const bool prepares = next < lineup_.trace(side).steps.size() && linked_[node(side, next)] &&
                          hands_over(side, step, next);
    return prepares ? next : step;
  }

  const Lineup& lineup_;
  /// Both sides' kernels are numbered together.
  Both<Index> offset_;
  std::vector<Index> parent_;
  std::vector<Index> launches_;
  std::vector<bool> linked_;
  std::vector<bool> settled_;
  std::vector<std::set<Index>> written_;  ///< pairs of arrays, and `none` for any other
};

}  // namespace

KernelGroups group_kernels(const Lineup& lineup, const std::vector<Both<Index>>& given) {
  KernelGrouper grouper(lineup);
  grouper.link_given(given);
  grouper.link_by_data();
  return grouper.finish();
}

}  // namespace parity::programs
