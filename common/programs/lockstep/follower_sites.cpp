// What the follower says of a difference.
#include "core/model/add_once.hpp"
#include "parity/error.hpp"
#include "programs/lockstep/follower.hpp"

namespace parity::programs {

Misstep Follower::misstep_of(Index allocation, const Output& output) {
  const std::vector<Move>& authors = arrays_[allocation].authors;
  const Event* event =
      output.position >= bench_.leader.begin() ? &bench_.leader[output.position] : nullptr;
  if (authors.empty()) {
    if (event != nullptr && !event->claimers.empty()) return Misstep::kernel;
    if (output.carries_over) return Misstep::reallocation;
    const Action action =
        event != nullptr ? bench_.plan.kernels[0][event->kernel].action : Action::host_code;
    if (action == Action::host_code) return Misstep::upload;
    return action == Action::copy || action == Action::upload ? Misstep::stale_copy
                                                              : Misstep::missing_launch;
  }
  const Move& last = authors.back();
  const Action action = bench_.plan.kernels[1][last.kernel].action;
  if (action == Action::upload) return Misstep::upload;
  if (action == Action::host_code)
    return bench_.plan.on_gpu[1] ? Misstep::outside_write : Misstep::upload;
  const bool has_own_event = last.aim.exists() && last.aim.first >= bench_.leader.begin() &&
                             bench_.leader[last.aim.first].claimers.empty();
  return (output.is_done || event == nullptr) && !has_own_event ? Misstep::extra_launch
                                                                : Misstep::kernel;
}

// Values that are the same all over do not tell one temporary from another.
bool Follower::may_be_mispaired(Index allocation, const Output& output) {
  if (is_varied(bench_.b.arrays()[allocation].print) || arrays_[allocation].has_agreed ||
      output.position < bench_.leader.begin() ||
      bench_.plan.arrays[0][output.array].name == bench_.plan.arrays[1][planned(allocation)].name)
    return false;
  const std::vector<OutputPointer>& beside = bench_.leader[output.position].outputs;
  return std::any_of(beside.begin(), beside.end(), [&](const OutputPointer& other) {
    return other.get() != &output && other->bytes == output.bytes &&
           distance_from(allocation, *other) < rounding_limit(double_digits);
  });
}

SiteKey Follower::key_of(Index allocation, const Output& output) {
  SiteKey own{SiteKey::Kind::array_of_b, bench_.plan.arrays[1][planned(allocation)].name};
  if (may_be_mispaired(allocation, output)) return own;
  const std::vector<Move>& authors = arrays_[allocation].authors;
  const Misstep misstep = misstep_of(allocation, output);
  const bool is_by_launch =
      !authors.empty() && bench_.plan.kernels[1][authors.back().kernel].is_launch();
  if (misstep == Misstep::extra_launch && is_by_launch)
    return {SiteKey::Kind::extra_kernel_of_b, bench_.kernel_name(1, authors.back().kernel)};
  const Index position = event_for(allocation, output);
  if (position >= bench_.leader.begin() && bench_.leader[position].is_launch &&
      (is_by_launch || authors.empty())) {
    return {SiteKey::Kind::kernel_of_a, bench_.kernel_name(0, bench_.leader[position].kernel)};
  }
  return own;
}

/// The output's own, unless B has changed what its partner of the kernel leaves alone.
Index Follower::event_for(Index allocation, const Output& output) {
  const std::vector<Move>& authors = arrays_[allocation].authors;
  return !authors.empty() && authors.back().aim.exists() &&
                 output.position < authors.back().aim.first
             ? authors.back().aim.first
             : output.position;
}

/// B's kernel that has just written the output's very values, wherever it put them; or nothing.
std::string Follower::reorderer_of(Index allocation, const Output& output) {
  const std::vector<Move>& authors = arrays_[allocation].authors;
  return !authors.empty() && bench_.plan.kernels[1][authors.back().kernel].is_launch() &&
                 output.print.unordered == bench_.b.arrays()[allocation].print.unordered
             ? bench_.kernel_name(1, authors.back().kernel)
             : "";
}

/// Whether a kernel that can reach it has given A's values since it was written.
bool Follower::has_served(Index allocation) {
  return std::any_of(last_agreed_steps_.begin(), last_agreed_steps_.end(), [&](const auto& entry) {
    const std::vector<Index>& inputs = bench_.plan.kernels[1][entry.first].inputs;
    return entry.second > arrays_[allocation].writer.step &&
           std::count(inputs.begin(), inputs.end(), planned(allocation)) > 0;
  });
}

/// Tables first, since nothing else can have been wrong from the start.
std::vector<std::string> Follower::other_inputs(const std::vector<Move>& authors,
                                                Index allocation) {
  const Link& b = bench_.b;
  const std::vector<Index>& reach = b.kernels()[b.kernel()].reach;
  std::vector<std::string> names;
  for (const bool tables : {true, false}) {
    for (const Index other : b.live()) {
      const Followed& followed = arrays_[other];
      // A write that B lacks is found only at a later launch.
      const bool is_reached =
          reach.empty() || authors.empty() || std::count(reach.begin(), reach.end(), other) > 0;
      const Plan::Array& array = bench_.plan.arrays[1][planned(other)];
      // What a kernel wrote is put down to that kernel, if it is one of the authors or has a
      // partner.
      const bool is_table = followed.writer.kernel == none;
      const bool is_by_author = std::any_of(authors.begin(), authors.end(), [&](const Move& move) {
        return move.kernel == followed.writer.kernel;
      });
      const bool is_output =
          std::count(b.changed().begin(), b.changed().end(), other) > 0 && !array.partners.empty();
      if (other == allocation || is_output || followed.agrees || !is_reached ||
          is_table != tables || b.arrays()[other].print.ordered == 0 ||
          (!is_table && (!array.partners.empty() || is_by_author || has_served(other)))) {
        continue;
      }
      if (!bench_.leader.has_values(b.arrays()[other].print)) add_once(names, array.name);
    }
  }
  return names;
}

template <class Test>
std::vector<std::string> Follower::inputs_that(const Test& test) {
  const Link& b = bench_.b;
  const std::vector<Index>& reach = b.kernels()[b.kernel()].reach;
  std::vector<std::string> names;
  for (const Index other : b.live()) {
    const Plan::Array& array = bench_.plan.arrays[1][planned(other)];
    if (test(other, array) && b.arrays()[other].print.ordered != 0 &&
        (reach.empty() || std::count(reach.begin(), reach.end(), other) > 0))
      add_once(names, array.name);
  }
  return names;
}

std::vector<std::string> Follower::ignored_inputs() {
  return inputs_that([&](Index other, const Plan::Array& array) {
    return array.is_ignored && !arrays_[other].agrees;
  });
}

std::vector<std::string> Follower::unlike_inputs(Index but_allocation) {
  const std::vector<Index>& changed = bench_.b.changed();
  return inputs_that([&](Index other, const Plan::Array& array) {
    const bool is_behind = next_output(other, bench_.alignment.next() - 1) != nullptr;
    return other != but_allocation && !array.partners.empty() && (!is_exact(other) || is_behind) &&
           std::count(changed.begin(), changed.end(), other) == 0;
  });
}

Difference Follower::describe(Index allocation, const Output& output, const Meeting& meeting) {
  const std::vector<Move>& authors = arrays_[allocation].authors;
  const Index position = event_for(allocation, output);
  const std::size_t worst = meeting.worst();
  const Laid& laid = meeting.snaps[worst].laid();
  Difference difference;
  Site& site = difference.site;
  Whereabouts& where = difference.where;
  where = {bench_.process,
           std::max(position, bench_.alignment.next() - std::min(bench_.alignment.next(), 1U)),
           {none, none},
           {output.allocation, allocation},
           {meeting.fit.forms, {meeting.fit.parts[worst]}}};
  site.launch = {-1, -1};
  site.misstep = misstep_of(allocation, output);
  std::vector<std::string> kernels;
  if (position >= bench_.leader.begin() && site.misstep != Misstep::extra_launch) {
    const Event& event = bench_.leader[position];
    site.kernel[0] = bench_.kernel_name(0, event.kernel);
    site.launch[0] = event.launch;
    where.step[0] = event.step;
    for (std::size_t claimer = 0; authors.empty() && claimer < event.claimers.size(); ++claimer) {
      add_once(kernels, bench_.kernel_name(1, event.claimers[claimer]));
      site.launch[1] = event.claiming_launch;
    }
  }
  // What B has left half done for the same event may be wrong already, and may have been read.
  std::vector<Move> in_order = authors;
  for (const Index other : awaiting_) {
    const Followed& half = arrays_[other];
    if (!authors.empty() && half.awaited->position == output.position)
      in_order.insert(in_order.end(), half.authors.begin(), half.authors.end());
  }
  std::sort(in_order.begin(), in_order.end(),
            [](const Move& a, const Move& b) { return a.step < b.step; });
  for (const Move& move : in_order) {
    if (kernels.empty() || bench_.plan.kernels[1][move.kernel].action != Action::copy)
      add_once(kernels, bench_.kernel_name(1, move.kernel));
  }
  if (!authors.empty())
    std::tie(site.launch[1], where.step[1]) = std::pair(authors.back().launch, authors.back().step);
  site.kernel[1] = join(kernels, " + ");
  difference.kernels_of_b = {kernels.begin(), kernels.end()};
  site.array = {bench_.plan.arrays[0][output.array].name,
                bench_.plan.arrays[1][planned(allocation)].name};
  site.distance = meeting.agrees() ? meeting.gap.near_distance : meeting.gap.distance;
  site.rank = static_cast<int>(bench_.rank);
  site.elements = mismatch_of(laid, 0);
  if (site.elements) site.elements->output = array_name(site.array);
  if ((site.misstep == Misstep::kernel || site.misstep == Misstep::missing_launch) &&
      !meeting.agrees())
    site.other_inputs = other_inputs(authors, allocation);
  difference.ignored_inputs = ignored_inputs();
  difference.unlike_inputs = unlike_inputs(allocation);
  difference.is_gap = authors.empty();
  difference.may_be_mispaired = may_be_mispaired(allocation, output);
  difference.is_one_sided = meeting.gap.one_sided == meeting.gap.fresh;
  const auto is_unjudged = [&](Index other) {
    return !bench_.plan.arrays[1][planned(other)].partners.empty() &&
           near_outputs(planned(other)).empty();
  };
  difference.may_leave_more =
      !authors.empty() &&
      (bench_.plan.kernels[1][authors.back().kernel].reduces ||
       std::any_of(bench_.b.changed().begin(), bench_.b.changed().end(), is_unjudged));
  const Scalar type = laid.columns[0].type();
  difference.element = type == Scalar::f64   ? Element::f64
                       : type == Scalar::f32 ? Element::f32
                                             : Element::integer;
  difference.rounding = meeting.gap.rounding;
  difference.signature = meeting.gap.signature;
  return difference;
}

}  // namespace parity::programs
