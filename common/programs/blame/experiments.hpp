// Finds by experiment which sites are to blame: those that must be repaired, and are enough, for
// the results to agree.
#pragma once

#include "programs/blame/inputs.hpp"

namespace parity::programs {

struct Conclusion {
  enum class Answer { rounding_only, differs, cannot_tell };

  Answer answer = Answer::cannot_tell;
  std::vector<Difference> culprits;  ///< the earliest first
  Repairs repairs;                   ///< under which they were seen
  std::optional<Difference> first;
  std::vector<OwnError> own_errors;
  /// Of the run that only snapped.
  Judgement judgement;
  std::vector<Finding> doubts;
  bool suspects_no_kernel = false;  ///< though some result is in doubt
};

Conclusion find_culprits(const Experiment& experiment, const ReadTest& may_read);
/// From one run, for a port that has passed already.
Conclusion find_first_difference(const Experiment& experiment);

}  // namespace parity::programs
