// Holds each of B's arrays against A's as it changes, and snaps or repairs it.
#pragma once

#include "programs/lockstep/bench.hpp"

namespace parity::programs {

inline bool is_varied(const trace::Fingerprint& print) {
  return print.integer_words > 1 || !trace::is_uniform(print.wide, print.wide_count);
}

class Follower {
 public:
  explicit Follower(Bench& bench) : bench_(bench), fitter_(bench.plan) {}

  /// B's move has changed the allocation. Gives the events whose outputs it was the first to agree
  /// with.
  Stretch follow(Index allocation, const Move& move);
  /// B is about to go past that position, so all that A wrote before it is due.
  void settle_before(Index position);
  /// The same for one of B's arrays, which it is about to hand over or release.
  void settle(Index allocation, bool is_released);
  /// Gives B what A's next steps write and B's will not, where that is known to come too late
  /// otherwise.
  void settle_early();

  bool agrees(Index allocation) { return arrays_[allocation].agrees; }
  /// Whether it agrees in every element.
  bool is_exact(Index allocation) {
    return agrees(allocation) && arrays_[allocation].far_off.empty();
  }
  /// The arrays that differ, are left out of the blame, and that B's last launch may have read.
  std::vector<std::string> ignored_inputs();
  /// Those that both have, that are not A's in every element, and that it may have read.
  std::vector<std::string> unlike_inputs(Index but_allocation = none);
  /// What the authors of that allocation, or of a value, may have read that A has otherwise.
  std::vector<std::string> other_inputs(const std::vector<Move>& authors, Index allocation = none);
  /// Whether a repair may have put values in the wrong places, so that what follows shows nothing.
  bool may_be_scrambled() const { return may_be_scrambled_; }
  bool has_met_shift() const { return fitter_.has_met_shift(); }
  /// Whether the last `settle` may have changed it.
  bool has_just_changed(Index allocation) const { return in_window_ == allocation; }
  /// The last launch that changed it, if any.
  Move& writer_of(Index allocation) { return arrays_[allocation].writer; }
  Index planned(Index allocation) {
    return bench_.plan.array_for(1, allocation, bench_.b.arrays()[allocation]);
  }

 private:
  /// What an array was last found to differ from, in case it only had not got there yet.
  struct Miss {
    OutputPointer output;
    SiteKey site;
    std::vector<Move> authors;
    Index last_differing_step = none;  ///< by then
    bool was_first = false;            ///< at that site
    std::size_t far_before = 0;
  };
  struct Followed {
    bool agrees = false;
    bool has_agreed = false;     ///< at any time, with values that tell
    bool was_identical = false;  ///< likewise, byte for byte
    Index counterpart = none;    ///< A's allocation that it last met
    Index agreed_at = 0;         ///< the position of the output that it last agreed with
    FarOff far_off;
    Move writer;
    std::vector<Move> authors;  ///< since it was last judged, one for each kernel
    OutputPointer awaited;      ///< that it has come part of the way to
    Miss miss;
    std::int64_t misses = 0;  ///< in a row

    void start_afresh(bool now_agrees, Index met, FarOff left) {
      std::tie(agrees, counterpart, far_off) = std::tuple(now_agrees, met, std::move(left));
      authors.clear();
      awaited.reset();
      miss = {};
    }
  };

  std::vector<OutputPointer> near_outputs(Index array);
  OutputPointer expected_output(Index allocation, const Move& move);
  OutputPointer next_output(Index allocation, Index last);
  OutputPointer closer_output(Index allocation, const Move& move, const OutputPointer& expected);
  OutputPointer nearly_agreeing(Index allocation, const OutputPointer& expected);
  OutputPointer output_by_kernel(Index allocation, const Move& move);
  std::vector<OutputPointer> strangers(Index allocation, const Move& move);
  OutputPointer find_agreeing(Index allocation, const std::vector<OutputPointer>& outputs,
                              std::set<const Output*>& tried);
  OutputPointer end_of_row(const OutputPointer& start);
  OutputPointer furthest_agreeing(Index allocation, const OutputPointer& output, Meeting& meeting);
  OutputPointer find_elsewhere(Index allocation, const Move& move, std::set<const Output*>& tried);
  OutputPointer goal_of(Index allocation, const OutputPointer& expected, bool is_on_its_way);
  void add_author(Index allocation, const Move& move);
  void inherit_authors(Index allocation);
  Contents contents_of(Index allocation);
  std::optional<Meeting> meet(Index allocation, Output& output);
  bool is_step_forward(Index allocation, const std::optional<Meeting>& meeting,
                       const Output& output);
  void agree(Index allocation, const OutputPointer& output, const Meeting* meeting);
  void differ(Index allocation, const OutputPointer& output, Meeting& meeting);
  void learn_where_work_ends(Index allocation, const Output& output);
  void apply(Index allocation, const Meeting& meeting, Mark furthest);
  bool may_be_unfinished(Index allocation, const Move& move);
  void judge(Index allocation, const OutputPointer& output);
  void judge_unanswered(const OutputPointer& output);
  Index allocation_for(const Output& output);
  double distance_from(Index allocation, const Output& output);
  double placed_distance_from(Index allocation, const Output& output);

  bool may_be_mispaired(Index allocation, const Output& output);
  SiteKey key_of(Index allocation, const Output& output);
  Index event_for(Index allocation, const Output& output);
  Misstep misstep_of(Index allocation, const Output& output);
  Difference describe(Index allocation, const Output& output, const Meeting& meeting);
  std::string reorderer_of(Index allocation, const Output& output);
  bool has_served(Index allocation);
  template <class Test>
  std::vector<std::string> inputs_that(const Test& test);

  Bench& bench_;
  Fitter fitter_;
  std::map<Index, Followed> arrays_;
  std::set<Index> awaiting_;
  Index settled_ = 0;
  /// B's allocation whose bytes are in its window, if they are current.
  Index in_window_ = none;
  char* window_ = nullptr;
  std::map<Both<Index>, std::int64_t> failures_;  ///< of looking ahead, by B's kernel and array
  std::map<Both<Index>, int> introductions_;      ///< by A's array and B's
  /// B's launches that have written only arrays of its own, since one last wrote any other.
  std::vector<Move> feeders_;
  std::map<Index, Index> last_agreed_steps_;  ///< by B's kernel
  Index last_fed_step_ = none;
  Index last_differing_step_ = none;
  bool may_be_scrambled_ = false;
};

}  // namespace parity::programs
