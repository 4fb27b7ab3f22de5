// Holds each array that A copies to the host against B's copies.
#pragma once

#include <list>

#include "programs/verdict/evidence.hpp"
#include "programs/verdict/numbers.hpp"

namespace parity::programs {

class CopyJudge {
 public:
  /// Takes B's handovers.
  CopyJudge(Evidence& evidence, const std::vector<Handover>& others);

  /// Enters it in the evidence and gives B's copies that answer it, if there are any.
  std::vector<Index> judge(const Handover& own);
  /// B's copies that have answered none.
  std::vector<const Handover*> unanswered() const;

 private:
  Index judge_as_array(const Handover& own);
  std::vector<Index> judge_as_fields(const Handover& own);
  void enter(const Handover& own, Index copy, const Assessment& found);

  Evidence& evidence_;
  const std::vector<Handover>& others_;
  std::map<Index, std::list<Index>> by_pair_;  ///< those that no whole array has taken
  std::set<Index> answers_;
  Index last_answer_ = 0;
  std::map<Index, int> field_failures_;  ///< by A's array
};

}  // namespace parity::programs
