#include "programs/blame/agreement.hpp"

#include <utility>

#include "programs/blame/lasting.hpp"

namespace parity::programs {
namespace {

/// A result that can no longer be compared has not been mended.
std::int64_t open_results(const Trial& trial) {
  const Coverage& coverage = trial.judgement.coverage;
  return trial.failure ? score_of(trial).first : coverage.differing + coverage.in_doubt;
}

class Seeker {
 public:
  explicit Seeker(Trials& trials) : trials_(trials) {}

  Agreement seek() {
    const Trial& snapped = found_.snapped;
    snap();
    // Where runs scatter, a snap may be missed by chance, and then any repair would seem to help.
    // And the twin measures a sum better the second time.
    if (is_nearly_rounding(snapped) || (!is_rounding(snapped) && differs_only_in_values(snapped)))
      snap();
    found_.repaired = is_rounding(snapped) ? snapped : repair();
    if (found_.repairs.replans || found_.repairs.distrusts_plan) change_plan();
    return std::move(found_);
  }

 private:
  void snap() {
    found_.snapped = trials_.run({});
    found_.unrepaired = found_.snapped.seen.differences;
  }

  void change_plan() {
    const Trial& repaired = found_.repaired;
    found_.snapped =
        repaired.seen.differences.empty() ? repaired : trials_.run(found_.repairs.nowhere());
    if (!agrees(repaired)) return;
    // What was seen under a plan that let nothing agree is of no more use.
    found_.unrepaired = found_.snapped.seen.differences;
    found_.first_repaired = repaired.seen.differences;
    found_.first_that_matters.reset();
    found_.harmless.clear();
    trials_.count_from(2);
  }

  Trial repair() {
    const Trial& snapped = found_.snapped;
    const Experiment counted = [this](const Repairs& repairs) { return trials_.run(repairs); };
    if (std::optional<Trial> alone = repair_first_alone(counted, snapped)) {
      found_.first_repaired = alone->seen.differences;
      return std::move(*alone);
    }
    found_.repairs.everywhere = true;
    const bool has_candidates = !snapped.seen.differences.empty() || snapped.seen.has_met_shift;
    const int lessons_before = trials_.lessons();
    Trial best = has_candidates ? trials_.run(found_.repairs) : snapped;
    if (trials_.lessons() > lessons_before) snap();
    const auto has_table = [](const auto& entry) { return may_be_meant(entry.second); };
    if (std::any_of(best.seen.differences.begin(), best.seen.differences.end(), has_table)) {
      consider(&Repairs::mends_tables, best);
      spare_tables_in_use(snapped, best);
    }
    found_.first_repaired = best.seen.differences;
    if (!agrees(best) && !agrees(snapped)) {
      LastingRepairs few = repair_lasting(counted, snapped, found_.first_repaired);
      found_.first_that_matters = few.first_that_matters;
      found_.harmless = few.harmless;
      if (few.agreeing) return std::move(*few.agreeing);
    }
    if (best.seen.has_met_shift) consider(&Repairs::undoes_shifts, best);
    if (best.seen.lacked_values) consider(nullptr, best);
    if (!best.seen.steps_apart || !best.seen.differences.empty())
      consider(&Repairs::distrusts_plan, best);
    if (best.seen.has_used_counts) consider(&Repairs::doubts_counts, best);
    if (!best.seen.steps_apart || !best.seen.differences.empty()) consider(&Repairs::replans, best);
    if (!best.seen.differences.empty()) consider(&Repairs::fills_gaps, best);
    return best;
  }

  /// A table whose repair spoils a write that was right is in another order on purpose.
  void spare_tables_in_use(const Trial& snapped, Trial& best) {
    if (!found_.repairs.mends_tables || !differs_sooner(best, snapped)) return;
    Repairs other = found_.repairs;
    other.mends_tables = false;
    Trial trial = trials_.run(other);
    if (trial.failure || differs_sooner(trial, snapped)) return;
    best = std::move(trial);
    found_.repairs = other;
  }

  /// Repairs everything in another way, and keeps to that if it does better. The plan may be wrong,
  /// and giving B what only A writes can itself do harm.
  void consider(bool Repairs::*change, Trial& best) {
    if (agrees(best) || (score_of(best).first == 0 && best.seen.differences.empty())) return;
    Repairs other = found_.repairs;
    if (change != nullptr) other.*change = !(other.*change);
    Trial trial = trials_.run(other);
    if (score_of(trial) >= score_of(best) ||
        (!agrees(trial) && open_results(trial) > open_results(best)))
      return;
    best = std::move(trial);
    found_.repairs = other;
  }

  Trials& trials_;
  Agreement found_;
};

}  // namespace

Agreement seek_agreement(Trials& trials) { return Seeker(trials).seek(); }

}  // namespace parity::programs
