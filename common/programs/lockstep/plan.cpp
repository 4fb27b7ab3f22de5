#include "programs/lockstep/plan.hpp"

#include "parity/error.hpp"

namespace parity::programs {

Plan::Plan(const Lineup& lineup, const KernelGroups& groups, const Rules& rules) {
  for (const int side : both_sides) {
    add_side(lineup.sides[side], side, rules);
    count_launches(lineup, side);
  }
  double balance = 0;
  for (Index pair = 0; pair < lineup.pairs.size(); ++pair) {
    for (const Index a : lineup.series(0, pair).arrays) {
      for (const Index b : lineup.series(1, pair).arrays) {
        pair_arrays({a, b});
        const Both<Array*> both = {&arrays[0][a], &arrays[1][b]};
        both[0]->is_ignored = both[1]->is_ignored = both[0]->is_ignored || both[1]->is_ignored;
        if (both[0]->element == Element::integer || both[1]->element == Element::integer) continue;
        const bool is_mixed =
            both[0]->element != both[1]->element && both[0]->bytes != both[1]->bytes;
        balance += is_mixed ? 1 : -1;
      }
    }
  }
  mixes_precisions = balance > 0;
  add_groups(lineup, groups);
  if (!are_one_source()) find_unfinished(lineup);
}

// No kernel is then a half of another, though a wrong one's values may look like it.
bool Plan::are_one_source() const {
  for (const int side : both_sides) {
    for (const Kernel& own : kernels[side]) {
      if (own.is_launch() && !own.is_kokkos_own &&
          (own.partners.size() != 1 || kernels[1 - side][*own.partners.begin()].name != own.name))
        return false;
    }
  }
  return true;
}

void Plan::add_side(const Side& side, int number, const Rules& rules) {
  const Trace& trace = *side.trace;
  for (const trace::TracedArray& own : trace.arrays) {
    by_role_[number][{own.label, own.bytes}] = arrays[number].size();
    const bool is_ignored = std::count(rules.ignored.begin(), rules.ignored.end(), own.name) > 0;
    arrays[number].push_back(
        {own.name, own.label, own.bytes, own.element, own.form, 0, is_ignored, {}});
    terms = std::max(terms, static_cast<double>(own.bytes) / (own.element == Element::f64 ? 8 : 4));
  }
  for (const trace::Write& write : trace.writes) {
    double& peak = arrays[number][write.array].peak;
    peak = std::max(peak, write.state.sums.absolute / std::max(write.state.count, 1U));
  }
  for (const trace::Allocated& allocation : trace.allocations)
    by_allocation_[number].push_back(allocation.array);
  for (const trace::TracedKernel& kernel : trace.kernels) {
    by_key_[number][{kernel.action, kernel.label, kernel.symbol}] = kernels[number].size();
    Kernel& own = kernels[number].emplace_back();
    own.name = kernel.name;
    own.action = kernel.action;
    own.is_kokkos_own = kernel.is_kokkos_own();
    own.reduces = kernel.reduces;
    own.inputs = kernel.reach.empty() ? kernel.reads : kernel.reach;
  }
  on_gpu[number] = trace.on_gpu();
  steps = std::max(steps, static_cast<double>(trace.steps.size()));
}

// A mistake may keep one side's solver going long after the other's has ended. Given A's values it
// will not, so only the stretch that lines up counts, unless a kernel has no launch there.
void Plan::count_launches(const Lineup& lineup, int side) {
  const std::vector<trace::Step>& all = lineup.trace(side).steps;
  std::vector<bool> is_lined_up(kernels[side].size());
  for (Index step = 0; step < all.size(); ++step) {
    const bool is_within = lineup.matches.empty() || step <= lineup.matches.back()[side];
    if (is_within) is_lined_up[all[step].kernel] = true;
    if (is_within || !is_lined_up[all[step].kernel]) ++kernels[side][all[step].kernel].launches;
  }
}

void Plan::add_groups(const Lineup& lineup, const KernelGroups& groups) {
  std::map<Index, Both<std::vector<Index>>> members;
  for (const int side : both_sides) {
    const std::vector<trace::TracedKernel>& all = lineup.trace(side).kernels;
    for (Index kernel = 0; kernel < all.size(); ++kernel) {
      const auto found = groups[side].find({all[kernel].label, all[kernel].symbol});
      // One that finishes several kernels' reductions marks no place in the run.
      if (all[kernel].is_launch() && found != groups[side].end() && found->second.size() == 1) {
        members[found->second.begin()->first][side].push_back(kernel);
      }
    }
  }
  for (const auto& [group, both] : members) {
    for (const Index a : both[0]) {
      for (const Index b : both[1]) pair_kernels({a, b});
    }
  }
  // A solver that takes more iterations launches all of its kernels more often.
  const auto surplus_of = [&](const Kernel& kernel) {
    double launches = 0;
    for (const Index partner : kernel.partners) launches += kernels[0][partner].launches;
    return kernel.launches / std::max(launches, 1.0);
  };
  std::vector<double> repeats(kernels[1].size());
  std::set<Index> since_other_group;
  for (Index at = 0; !lineup.matches.empty() && at <= lineup.matches.back()[1]; ++at) {
    const trace::Step& step = lineup.trace(1).steps[at];
    const std::set<Index>& partners = kernels[1][step.kernel].partners;
    if (partners.empty()) continue;
    if (!since_other_group.empty() && kernels[1][*since_other_group.begin()].partners != partners)
      since_other_group.clear();
    repeats[step.kernel] += since_other_group.insert(step.kernel).second ? 0 : 1;
  }
  for (Index kernel = 0; kernel < kernels[1].size(); ++kernel) {
    Kernel& own = kernels[1][kernel];
    own.is_in_pieces = surplus_of(own) >= 2 && 2 * repeats[kernel] >= own.launches;
  }
}

void Plan::find_unfinished(const Lineup& lineup) {
  constexpr int one_in = 4;
  const Trace& trace = lineup.trace(1);
  std::map<Both<Index>, int> balance;
  for (const Checkpoint& at : lineup.checkpoints) {
    for (Index place = at.from[1]; place < at.to[1]; ++place) {
      const trace::Write& write = trace.writes[lineup.series(1, at.pair).writes[place]];
      balance[{trace.steps[write.step].kernel, write.array}] +=
          place + 1 < at.to[1] ? one_in - 1 : -1;
    }
  }
  for (const auto& [site, count] : balance) {
    if (count > 0 && trace.kernels[site[0]].is_launch())
      kernels[1][site[0]].unfinished.insert(site[1]);
  }
}

// A run that takes other turns than the planned one numbers its temporaries otherwise.
Index Plan::array_for(int side, Index allocation, const LiveArray& live) {
  const Index planned =
      allocation < by_allocation_[side].size() ? by_allocation_[side][allocation] : none;
  const auto alike = by_role_[side].find({live.label, live.bytes});
  if (planned != none && arrays[side][planned].label == live.label &&
      (arrays[side][planned].bytes == live.bytes || alike == by_role_[side].end())) {
    return planned;
  }
  if (alike != by_role_[side].end()) return alike->second;
  const auto added = static_cast<Index>(arrays[side].size());
  arrays[side].push_back({live.label.empty() ? "(a temporary)" : live.label,
                          live.label,
                          live.bytes,
                          Element::f64,
                          {},
                          0,
                          false,
                          {}});
  return by_role_[side][{live.label, live.bytes}] = added;
}

Index Plan::kernel_for(int side, const trace::TracedKernel& live) {
  const auto [entry, is_new] =
      by_key_[side].try_emplace({live.action, live.label, live.symbol}, kernels[side].size());
  if (is_new) {
    kernels[side].emplace_back().name = name_of(live);
    kernels[side].back().action = live.action;
  }
  return entry->second;
}

void Plan::pair_arrays(const Both<Index>& pair) {
  for (const int side : both_sides) arrays[side][pair[side]].partners.insert(pair[1 - side]);
}

void Plan::learn_from(const Plan& used) {
  const auto is_planned = [&](int side, Index array) { return array < arrays[side].size(); };
  for (const int side : both_sides) {
    for (Index kernel = 0; kernel < kernels[side].size(); ++kernel) {
      Kernel& own = kernels[side][kernel];
      own.is_put_off = used.kernels[side][kernel].is_put_off;
      for (const Index array : used.kernels[side][kernel].unfinished) {
        if (is_planned(side, array)) own.unfinished.insert(array);
      }
    }
  }
  for (const Both<Index>& write : used.due_early) {
    if (write[0] < kernels[0].size() && is_planned(0, write[1])) due_early.insert(write);
  }
}

void Plan::add_late_pair(const Both<Index>& pair) {
  Kernel& own = kernels[1][pair[1]];
  if (own.partners.empty())
    own.is_in_pieces = own.launches >= 2 * std::max(kernels[0][pair[0]].launches, 1.0);
  pair_kernels(pair);
}

void Plan::pair_kernels(const Both<Index>& pair) {
  for (const int side : both_sides) kernels[side][pair[side]].partners.insert(pair[1 - side]);
}

}  // namespace parity::programs
