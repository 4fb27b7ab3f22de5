#pragma once

#include "programs/lineup/kernel_groups.hpp"
#include "programs/verdict/judgement.hpp"
#include "programs/verdict/likeness.hpp"
#include "programs/verdict/repeats.hpp"

namespace parity::programs {

/// Zeros for `none`.
const State& state_of(const Trace& trace, Index write);

/// For states whose values the traces do not have. It passes only what surely would by its values.
Standing standing_of_fingerprints(const Both<State>& states, Element element, bool by_position,
                                  const Rules& rules);

/// How one of A's arrays stands at one moment.
struct Assessment {
  Standing standing = Standing::same;
  double distance = 0;
  /// Why it is in doubt, or a note on why it passes.
  std::optional<FindingKind> reason;
  std::int64_t count = 0;  ///< of elements that the reason, or the difference, is about
  std::int64_t compared = 0;
  std::optional<Laid> shown;
};

/// Two lined-up traces of one process, and the questions that every kind of result asks of them.
class Evidence {
 public:
  Evidence(const Lineup& lineup, const KernelGroups& groups, const Rules& rules,
           Both<Steadiness> repeats);

  const Trace& trace(int side) const { return lineup.trace(side); }
  const std::string& name_of(int side, Index array) const { return trace(side).arrays[array].name; }
  Index pair_of(int side, const Kept& kept) const;
  /// B's write that should leave what this one of A's does, or `none`.
  Index opposite_write(Index write) const { return write != none ? opposite_[write] : none; }
  const std::vector<Index>& checkpoints_of(Index pair) const { return checkpoints_[pair]; }
  /// If not, the two may only have been written at the same moments.
  bool has_ever_agreed(Index pair) const;
  bool are_partners(const Both<Index>& kernels) const;
  bool has_partner(int side, Index kernel) const;
  /// The kernels that have one partner each.
  std::vector<Both<Index>> twin_kernels() const;

  /// Whether the user's rules leave it in the verdict, under either side's name.
  bool is_wanted(int side, Index array) const;
  bool is_wanted(const std::vector<std::string>& names) const;
  /// Whether the user has paired these two.
  bool is_given(const Both<Index>& arrays) const;

  Assessment assess(const Both<const Kept*>& kept, const Likeness& likeness) const;
  /// By their values if the traces have both, and else by their fingerprints.
  Assessment assess(const Both<const Kept*>& kept);
  Assessment assess_writes(const Both<Index>& writes, Index pair) const;

  /// Counts a result that an array holds, and says what is to be said of it.
  void enter(std::int64_t Coverage::*kind, const Both<Index>& arrays, const Both<Index>& writes,
             const Assessment& assessment);

  const Lineup& lineup;
  const Rules& rules;
  const Both<History> history;
  const Both<Steadiness> repeats;
  Matcher matcher;
  Judgement judgement;
  /// Whether what the programs print has been compared, and so may speak for what was not seen.
  bool has_printed_results = false;

 private:
  Standing standing_of_margin(const Kept& kept, Index b_array, const Likeness& likeness) const;
  Site site_of(const Both<Index>& arrays, const Both<Index>& writes) const;

  /// By group, each side's kernels in it, and the reverse.
  std::map<Index, Both<std::vector<Index>>> members_;
  Both<std::vector<std::vector<Index>>> groups_;
  std::vector<Index> opposite_;
  std::vector<std::vector<Index>> checkpoints_;
};

}  // namespace parity::programs
