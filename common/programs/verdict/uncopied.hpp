// Judges a copy to A's host that no copy of B's answers, by what B's array held then.
#pragma once

#include "programs/verdict/evidence.hpp"
#include "programs/verdict/numbers.hpp"

namespace parity::programs {

class UncopiedJudge {
 public:
  /// Takes all of B's handovers, and its copies that answer none of A's.
  UncopiedJudge(Evidence& evidence, const std::vector<Handover>& all,
                const std::vector<const Handover*>& unanswered);

  /// Enters it in the evidence, or else gives the reason why there is nothing to hold it against.
  std::optional<FindingKind> judge(const Handover& own);

 private:
  struct Copied {
    std::uint64_t bytes = 0;
    bool skips_start = false;
  };

  bool feeds_kernel(const Kept& copy) const;
  bool has_served_kernel(const Kept& copy) const;
  bool is_passed_on(Index write) const;
  bool lacks_copy(const Handover& own, Index pair, Index write) const;

  Evidence& evidence_;
  /// Of B's copies.
  std::set<Index> copied_pairs_;
  std::map<Index, Copied> copied_;  ///< by write
  std::set<std::uint64_t> stray_sizes_;
};

}  // namespace parity::programs
