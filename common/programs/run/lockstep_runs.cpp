#include "programs/run/lockstep_runs.hpp"

#include <future>
#include <utility>

#include "programs/lockstep/disturber.hpp"
#include "programs/run/trio.hpp"

namespace parity::programs {
namespace {

Finding failure(int side, const std::string& what) {
  return {FindingKind::lockstep_failed,
          Effect::doubt,
          {{"program", program_names[side]}, {"what", what}}};
}

/// Where a kernel's values jump in the twin as they do in B, the twin shows only some of the places
/// where they can, so only a gross difference is sure.
void doubt_jumps(Differences& differences) {
  const auto jumps = [](const auto& entry) {
    constexpr std::int64_t beyond_chance = 16;
    return entry.second.leaps >= beyond_chance && 4 * entry.second.leaps >= entry.second.fresh;
  };
  if (std::none_of(differences.begin(), differences.end(), jumps)) return;
  for (auto& [key, difference] : differences) difference.is_sure &= difference.is_gross;
}

Plans with_all_finished(Plans plans) {
  for (std::vector<Plan>& rank : plans) {
    for (Plan& plan : rank) {
      for (Plan::Kernel& kernel : plan.kernels[1]) kernel.unfinished.clear();
    }
  }
  return plans;
}

/// Its results alone may not tell, if they are all NaN or have converged.
bool has_all_writes(const Trace& trace, const Trace& other, const std::set<std::string>& kernels) {
  std::set<std::uint64_t> states;
  for (const trace::Write& write : trace.writes) states.insert(write.state.ordered);
  return std::all_of(other.writes.begin(), other.writes.end(), [&](const trace::Write& write) {
    return kernels.count(other.kernel_of(write.step).name) == 0 ||
           states.count(write.state.ordered) > 0;
  });
}

/// A value that seemed not to be handed to B's host at all may have been handed over wrong.
void doubt_unseen_values(Trial& trial, const Repairs& repairs) {
  if (trial.judgement.find(FindingKind::judged_by_sequel) == nullptr) return;
  for (const auto& [key, difference] : trial.seen.differences) {
    if (difference.site.misstep != Misstep::reduction || repairs.cover(key)) continue;
    trial.judgement.count(&Coverage::handovers, Standing::in_doubt);
    trial.judgement.remark({FindingKind::value_without_counterpart,
                            Effect::doubt,
                            {{"kernel", difference.site.kernel[0]}}});
  }
}

}  // namespace

LockstepRuns::LockstepRuns(Runner& runner, const Comparison& free, Rules rules, double ahead_mib)
    : runner_(runner),
      free_(free),
      rules_(std::move(rules)),
      free_plans_(free.plans),
      bare_plans_(with_all_finished(free.plans)),
      best_plans_(free.plans),
      ahead_mib_(ahead_mib) {
  rules_.tolerance.reset();
  rules_.snapped = true;
  rules_.in_any_order = free.found.in_any_order;
}

template <class Test>
bool LockstepRuns::is_like_free_run(int side, const std::string& folder,
                                    const Test& is_alike) const {
  for (int rank = 0; rank < free_.ranks; ++rank) {
    const Both<std::vector<Trace>> runs = {traces_of_rank(runner_.folders()[side], rank),
                                           traces_of_rank(folder, rank)};
    if (!std::equal(runs[0].begin(), runs[0].end(), runs[1].begin(), runs[1].end(), is_alike))
      return false;
  }
  return true;
}

// Nothing is done to A, so if it repeats itself at all it must do so now. It would not if it had
// read a file that another of the three wrote.
std::optional<Finding> LockstepRuns::check_a(const std::string& folder) const {
  const auto is_same = [&](const Trace& a, const Trace& b) {
    const Steadiness steadiness = compare_runs(a, b, rules_);
    return std::all_of(steadiness.apart.begin(), steadiness.apart.end(), [](const auto& entry) {
      return entry.second < rounding_limit(float_digits);
    });
  };
  if (free_.found.varies[0] || is_like_free_run(0, folder, is_same)) return std::nullopt;
  return failure(0,
                 "did not repeat its own results, as when both programs use one file outside the "
                 "working folder");
}

// Where a program's own runs differ, a repair may help by chance, or only undo what is free to
// vary.
void LockstepRuns::doubt_scatter(Differences& differences) {
  const Finding* scatter = free_.found.judgement.find(FindingKind::not_repeatable);
  const auto is_earlier = [](const auto& a, const auto& b) { return a.second.is_before(b.second); };
  if (const auto first = std::min_element(differences.begin(), differences.end(), is_earlier);
      first != differences.end() && !first->second.reordered_by.empty())
    first_orders_.insert(first->second.signature);
  bool orders_vary = first_orders_.size() > 1;
  for (const int side : both_sides) {
    orders_vary = orders_vary || free_.found.is_erratic[side] || !rules_.in_any_order[side].empty();
  }
  for (auto& [key, difference] : differences) {
    const bool is_uploaded_otherwise =
        scatter != nullptr && difference.site.misstep == Misstep::upload &&
        scatter->names.count("array") > 0 && scatter->names.at("array") == difference.site.array[0];
    if (!orders_vary) difference.reordered_by.clear();
    // Which entries find room in a list that overflows is free too.
    const bool is_free = rules_.is_order_free(difference.site.kernel[1]);
    if (is_free || is_uploaded_otherwise || !difference.reordered_by.empty())
      difference.is_sure = false;
  }
}

void LockstepRuns::keep_traces(const std::string& folder) {
  const std::string kept = runner_.scratch().path() + "/repaired";
  std::filesystem::remove_all(kept);
  std::filesystem::rename(folder, kept);
  repaired_folders_ = {kept + "/A", kept + "/B", kept + "/twin"};
}

// Three programs share what one had.
double LockstepRuns::seconds_of_patience() const {
  return runner_.settings().timeout.value_or(10 + 10 * runner_.longest_seconds());
}

Ending LockstepRuns::run_alone(Trio& alone, int role, const std::string& step,
                               const Steering& steer) {
  std::vector<std::future<void>> ranks;
  double steps = 1;
  for (Index rank = 0; rank < free_.plans.size(); ++rank) {
    for (const Plan& plan : free_.plans[rank]) steps += plan.steps;
    ranks.push_back(
        std::async(std::launch::async, steer, std::ref(alone.door(role)), rank, free_.plans[rank]));
  }
  const auto is_over = [&] {
    return std::all_of(ranks.begin(), ranks.end(), [](const std::future<void>& rank) {
      return rank.wait_for(std::chrono::milliseconds(2)) == std::future_status::ready;
    });
  };
  alone.watch(is_over, seconds_of_patience(), twin_patience_, step, steps);
  return alone.end(role, seconds_of_patience());
}

std::optional<std::string> LockstepRuns::disturbed_output() {
  if (twin_patience_) return std::nullopt;
  Trio alone(runner_, free_, runner_.scratch().path() + "/lockstep", {twin});
  const Ending ending = run_alone(alone, twin, "disturbing A", disturb_freely);
  if (!ending.by_itself() || ending.output_is_cut) return std::nullopt;
  return ending.output[0] + '\n' + ending.output[1];
}

bool LockstepRuns::may_read(const Hiding& hiding) {
  if (free_.found.judgement.find(FindingKind::not_repeatable) != nullptr) return true;
  Trio alone(runner_, free_, runner_.scratch().path() + "/lockstep", {1});
  const Ending ending = run_alone(alone, 1, "seeing what B's suspect reads",
                                  [&](Door& door, Index rank, std::vector<Plan> plans) {
                                    hide_arrays(door, rank, std::move(plans), hiding);
                                  });
  const auto is_same = [&](const Trace& free, const Trace& hidden) {
    return hidden.finished && free.launches == hidden.launches &&
           has_all_writes(hidden, free, hiding.kernels) &&
           compare_runs(free, hidden, {}).apart.empty();
  };
  return runner_.finish(1, alone.recordings[1], ending) ||
         !is_like_free_run(1, alone.recordings[1].folder, is_same);
}

Trial LockstepRuns::run(Repairs repairs, const Onlooker& onlooker, Index rank_watched) {
  repairs.any_order = {rules_.any_order.begin(), rules_.any_order.end()};
  const std::string folder = runner_.scratch().path() + "/lockstep";
  Plans& plans = repairs.replans ? best_plans_ : repairs.distrusts_plan ? bare_plans_ : free_plans_;
  has_replanned_ = has_replanned_ || repairs.replans;
  // A disturbed mesh has cracks, in which a particle may never find its cell.
  const bool spares_tables = twin_patience_.has_value();
  Trio trio(runner_, free_, folder);
  std::vector<std::future<Observations>> ranks;
  double steps = 1;
  for (Index rank = 0; rank < plans.size(); ++rank) {
    for (const Plan& plan : plans[rank]) steps += plan.steps;
    const Leader::Settings settings{ahead_mib_ * (1 << 20) / static_cast<double>(plans.size()),
                                    keeps_all_, spares_tables,
                                    rank == rank_watched ? onlooker : Onlooker()};
    ranks.push_back(std::async(std::launch::async, [&, rank, settings] {
      return referee(trio.doors, rank, plans[rank], repairs, settings);
    }));
  }

  Trial trial;
  const auto is_over = [&] {
    for (std::future<Observations>& rank : ranks) {
      if (!rank.valid() || rank.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready)
        continue;
      trial.seen.add(rank.get());
      if (trial.seen.has_derailed) trio.stop_all();
    }
    return std::none_of(ranks.begin(), ranks.end(), [](const auto& rank) { return rank.valid(); });
  };
  const double patience = seconds_of_patience();
  const std::optional<int> silent =
      trio.watch(is_over, patience, twin_patience_, concat("run ", ++runs_, " in lockstep"), steps);
  if (twin_patience_ && !spares_tables) {
    trio.stop_all();
    return run(repairs, onlooker, rank_watched);
  }
  doubt_scatter(trial.seen.differences);
  doubt_jumps(trial.seen.differences);
  // The twin's sum cancels as A's does, unless its terms have just been disturbed one by one.
  keeps_all_ = keeps_all_ || trial.seen.lacked_values || differs_only_in_values(trial);

  const Both<std::string> folders = {trio.recordings[0].folder, trio.recordings[1].folder};
  for (const int side : both_sides) {
    const Ending ending = trio.end(side, patience);
    if (!runner_.finish(side, trio.recordings[side], ending) || trial.failure) continue;
    trial.failure = failure(side, "failed");
    trial.failure->names["output"] = last_lines(ending);
  }
  if (trial.seen.has_derailed) trial.failure = failure(1, "lost its way");
  if (silent) trial.failure = failure(*silent, "hung");
  if (!trial.failure && !std::exchange(has_checked_a_, true)) trial.failure = check_a(folders[0]);
  if (trial.failure || onlooker) return trial;
  const Ending twins = trio.end(twin, patience);
  rules_.disturbed_output = twins.by_itself() ? twins.output[0] + '\n' + twins.output[1] : "";
  Comparison comparison = compare_folders(folders, rules_, &free_);
  if (comparison.verdict == Verdict::failed) trial.failure = failure(1, "could not be traced");
  trial.judgement = std::move(comparison.found.judgement);
  doubt_unseen_values(trial, repairs);
  if (!has_replanned_ && !trial.failure &&
      score_of(trial) <= best_score_.value_or(score_of(trial))) {
    best_score_ = score_of(trial);
    best_plans_ = std::move(comparison.plans);
  }
  for (const std::string& kernel : trial.seen.given_order)
    trial.judgement.list(FindingKind::given_order, kernel);
  if (repairs.everywhere || (agrees(trial) && repaired_folders_.empty())) keep_traces(folder);
  return trial;
}

}  // namespace parity::programs
