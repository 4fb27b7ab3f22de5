#include "programs/blame/trials.hpp"

namespace parity::programs {

Trial Trials::run(const Repairs& repairs) {
  constexpr int most_lessons = 2;
  for (const auto& [made_with, made] : made_) {
    if (repairs.cover_any() && made_with.tied() == repairs.tied()) return made;
  }
  ++count_;
  Trial trial = experiment_(repairs);
  for (int lesson = 0; lesson < most_lessons && trial.seen.has_learnt; ++lesson) {
    if (!repairs.cover_any() && is_rounding(trial)) break;
    ++lessons_;
    made_.clear();
    trial = experiment_(repairs);
  }
  // The next run keeps what this one lacked.
  if (!trial.seen.lacked_values) made_.emplace_back(repairs, trial);
  add_writers(writers_, trial.seen.writers);
  if (repairs.cover_any()) {
    has_spoilt_ = has_spoilt_ || needs_its_differences(snapped_, trial);
  } else {
    snapped_ = trial;
  }
  return trial;
}

}  // namespace parity::programs
