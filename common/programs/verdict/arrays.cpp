// Each of A's arrays is first held against its partner in the lineup. What remains may have its
// values in another of B's arrays, or in several; or it may be a temporary; or else it is in doubt.
#include <list>
#include <set>

#include "programs/verdict/layout_check.hpp"
#include "programs/verdict/results.hpp"

namespace parity::programs {
namespace {

/// One for each state of an allocation, though it may have been both cleared and freed.
std::vector<const Kept*> last_states(const Trace& trace) {
  std::vector<const Kept*> states;
  std::set<std::pair<Index, Index>> seen;
  for (const Kept& kept : trace.kept) {
    if (kept.is_handover() || kept.occasion == Occasion::early) continue;
    if (seen.emplace(kept.allocation, kept.write).second) states.push_back(&kept);
  }
  return states;
}

class ArrayJudge {
 public:
  explicit ArrayJudge(Evidence& evidence)
      : evidence_(evidence), others_(last_states(evidence.trace(1))) {
    for (const Kept* other : others_) {
      by_array_[other->array].push_back(other);
      if (other->write != none) by_write_[other->write] = other;
    }
    for (const Kept* own : last_states(evidence.trace(0))) {
      items_.push_back({own, evidence.pair_of(0, *own), nullptr, {}});
    }
  }

  void judge() {
    for (Item& item : items_) {
      if (item.pair != none) try_partners(item);
    }
    for (Item& item : items_) {
      item.is_result = is_result(item);
      if (item.is_result && !item.passes()) try_others(item);
    }
    check_layouts(evidence_, items_);
    for (const Item& item : items_) {
      if (item.passes()) judged_bits_.insert(state(0, *item.own).ordered);
    }
    for (Item& item : items_) {
      if (item.is_result) enter(item);
    }
  }

 private:
  const History& history(int side) const { return evidence_.history[side]; }
  const State& state(int side, const Kept& kept) const {
    return state_of(evidence_.trace(side), kept.write);
  }
  const trace::TracedArray& array(int side, const Kept& kept) const {
    return evidence_.trace(side).arrays[kept.array];
  }
  bool is_plain_pair(Index pair) const {
    const auto is_shared = [&](int side) {
      const Side& own = evidence_.lineup.sides[side];
      const std::vector<Index>& arrays = evidence_.lineup.series(side, pair).arrays;
      return arrays.size() > 1 || own.is_split(arrays.front());
    };
    return !is_shared(0) && !is_shared(1);
  }
  /// B's state of the same size from the same turn, if the two write the array equally often.
  const Kept* state_in_turn(const Item& item) const {
    const std::vector<Index>& own = evidence_.lineup.series(0, item.pair).writes;
    const std::vector<Index>& other = evidence_.lineup.series(1, item.pair).writes;
    const auto turn = std::lower_bound(own.begin(), own.end(), item.own->write);
    if (!is_plain_pair(item.pair) || own.size() != other.size() || turn == own.end() ||
        *turn != item.own->write)
      return nullptr;
    const auto found = by_write_.find(other[turn - own.begin()]);
    return found != by_write_.end() && found->second->bytes == item.own->bytes ? found->second
                                                                               : nullptr;
  }
  bool are_namesakes(const Item& item) const {
    return item.other != nullptr && array(0, *item.own).labelled &&
           array(0, *item.own).name == array(1, *item.other).name;
  }

  /// A table that A only uploads is none, unless B's kernels leave something else in it.
  bool is_result(const Item& item) const {
    if (!evidence_.is_wanted(0, item.own->array)) return false;
    if (history(0).is_computed(item.own->write) || is_filled_by_host(item)) return true;
    return item.other != nullptr && history(1).is_computed(item.other->write) &&
           !history(1).is_intermediate(*item.other) && item.own->occasion == Occasion::freed &&
           !was_cleared(*item.own);
  }

  /// As by a loop that no tool sees.
  bool is_filled_by_host(const Item& item) const {
    const Trace& trace = evidence_.trace(0);
    if (item.own->write == none || item.other == nullptr) return false;
    const Index step = trace.writes[item.own->write].step;
    return trace.kernel_of(step).action == trace::Action::host_code && are_namesakes(item) &&
           !history(0).is_ever_read(item.own->array) && step > first_launch_ && !trace.on_gpu();
  }

  bool was_cleared(const Kept& kept) const {
    return std::any_of(items_.begin(), items_.end(), [&](const Item& item) {
      return item.own->allocation == kept.allocation && item.own->occasion == Occasion::cleared;
    });
  }

  /// Takes it if it is the first, or stands better than the one that the item has.
  bool try_one(Item& item, const Kept& other) {
    Assessment found = evidence_.assess({item.own, &other});
    if (item.other == nullptr || found.standing <= Standing::within_tolerance) {
      item.other = &other;
      item.assessment = std::move(found);
    }
    if (item.passes()) claimed_.insert(&other);
    return item.passes();
  }

  void try_partners(Item& item) {
    // A later state of B's may repeat this one or hold it, and would hide that it is wrong.
    if (const Kept* in_turn = state_in_turn(item)) {
      try_one(item, *in_turn);
      return;
    }
    constexpr std::size_t most_tries = 8;
    std::vector<const Kept*> partners;
    const auto opposite = by_write_.find(evidence_.opposite_write(item.own->write));
    if (opposite != by_write_.end()) partners.push_back(opposite->second);
    const bool is_computed = history(0).is_computed(item.own->write);
    for (const bool alike : {true, false}) {
      for (const Index array : evidence_.lineup.series(1, item.pair).arrays) {
        std::list<const Kept*>& states = by_array_[array];
        while (states.size() > 1 && claimed_.count(states.front()) > 0) states.pop_front();
        for (auto other = states.begin(); other != states.end() && partners.size() < most_tries;
             ++other) {
          if ((history(1).is_computed((*other)->write) == is_computed) == alike &&
              std::find(partners.begin(), partners.end(), *other) == partners.end()) {
            partners.push_back(*other);
          }
        }
      }
    }
    // Where A makes an array anew at each step and B keeps one, B has written over this state.
    const Index write = evidence_.opposite_write(item.own->write);
    if (!partners.empty() && write != none && opposite == by_write_.end() &&
        item.own->write != evidence_.lineup.series(0, item.pair).writes.back()) {
      item.other = partners.front();
      item.assessment = evidence_.assess_writes({item.own->write, write}, item.pair);
      if (item.assessment.standing != Standing::differs) return;
    }
    for (const Kept* other : partners) {
      // Where A copies one array to another, both end as one of B's does.
      const bool may_share =
          !is_plain_pair(item.pair) || partners.size() == 1 || other == partners.front();
      if ((may_share || claimed_.count(other) == 0) && try_one(item, *other)) return;
    }
  }

  /// Two arrays that have one another's labels were mixed up, unless they are buffers in turn.
  bool are_crossed(const Item& item) const {
    const auto labelled = [&](int side, const std::string& name) {
      const std::vector<trace::TracedArray>& all = evidence_.trace(side).arrays;
      const auto found = std::find_if(all.begin(), all.end(), [&](const trace::TracedArray& one) {
        return one.labelled && one.name == name;
      });
      return found != all.end() ? static_cast<Index>(found - all.begin()) : none;
    };
    const Both<Index> arrays = {item.own->array, item.other->array};
    if (are_namesakes(item) || evidence_.is_given(arrays)) return false;
    const Both<Index> namesakes = {labelled(0, array(1, *item.other).name),
                                   labelled(1, array(0, *item.own).name)};
    return namesakes[0] != none && namesakes[1] != none &&
           !history(0).take_turns(arrays[0], namesakes[0]) &&
           !history(1).take_turns(arrays[1], namesakes[1]);
  }

  void try_others(Item& item) {
    constexpr std::size_t most_tries = 64;
    const State& own = state(0, *item.own);
    if (own.count == 0 || evidence_.trace(0).version == 1) return;
    if (item.other != nullptr && evidence_.is_given({item.own->array, item.other->array})) return;
    if (are_namesakes(item) && is_plain_pair(item.pair) && is_like_size(*item.own, *item.other))
      return;
    std::vector<const Kept*> parts;
    for (const Kept* other : others_) {
      if (claimed_.count(other) > 0 || state(1, *other).count == 0) continue;
      if (other != item.other && is_like_size(*item.own, *other) &&
          unplaced_distance(own, state(1, *other)) < 0.3 && try_one(item, *other)) {
        return;
      }
      if (other->place != 0 && parts.size() < most_tries && !is_spoken_for(item, *other))
        parts.push_back(other);
    }
    if (item.own->place == 0 || (item.other != nullptr && item.other->bytes == item.own->bytes))
      return;
    // A temporary is worth this search only if nothing else may be compared.
    if (item.other == nullptr && history(0).is_intermediate(*item.own) && !claimed_.empty()) return;
    std::vector<Contents> contents;
    contents.reserve(parts.size());
    for (const Kept* part : parts) contents.push_back(evidence_.trace(1).contents(*part));
    std::vector<bool> used;
    const Likeness likeness =
        evidence_.matcher.cover(evidence_.trace(0).contents(*item.own), contents, used);
    const auto first = std::find(used.begin(), used.end(), true);
    if (first == used.end() || (likeness.uncovered > 0 && item.other != nullptr)) return;
    item.other = parts[first - used.begin()];
    item.assessment = evidence_.assess({item.own, item.other}, likeness);
  }

  /// Whether it stands for another of A's arrays, and so cannot hold most of this one too.
  bool is_spoken_for(const Item& item, const Kept& other) const {
    const Index pair = evidence_.pair_of(1, other);
    return pair != none && pair != item.pair && 2 * other.bytes > item.own->bytes &&
           2 * item.own->bytes > other.bytes && evidence_.has_ever_agreed(pair);
  }

  static bool is_like_size(const Kept& a, const Kept& b) {
    return a.bytes <= 3 * b.bytes && b.bytes <= 3 * a.bytes;
  }

  /// Whether it is a means to other results, for which B has no array, or uses one otherwise.
  bool is_temporary(const Item& item) const {
    if (!history(0).is_intermediate(*item.own)) return false;
    if (item.pair == none && has_spoilt_likeness(*item.own)) return false;
    if (item.other == nullptr) return true;
    if (evidence_.is_given({item.own->array, item.other->array})) return false;
    if (!is_plain_pair(item.pair == none ? 0 : item.pair) || item.pair == none) return true;
    if (item.assessment.reason == FindingKind::values_not_kept) return true;
    if (item.assessment.standing == Standing::in_doubt &&
        item.assessment.reason == FindingKind::reordered) {
      return true;
    }
    if (!history(1).is_intermediate(*item.other)) return false;
    return has_other_uses(item) ||
           (!evidence_.has_ever_agreed(item.pair) && history(0).is_out_of_sight(item.own->array));
  }

  /// Whether a kernel whose order is free filled it, and after its release put the same entries and
  /// more in a larger one. Which of them had found room in the first is then free too.
  bool is_outgrown_list(const Item& item) const {
    const Trace& trace = evidence_.trace(1);
    const auto filler_of = [&](const Kept& kept) {
      return kept.write != none ? trace.kernel_of(trace.writes[kept.write].step).name : "";
    };
    if (item.other == nullptr || !evidence_.rules.is_order_free(filler_of(*item.other)))
      return false;
    const Kept& small = *item.other;
    return std::any_of(others_.begin(), others_.end(), [&](const Kept* large) {
      return large->bytes > small.bytes && filler_of(*large) == filler_of(small) &&
             array(1, small).released <= trace.writes[large->write].step &&
             holds_all_of(*large, small);
    });
  }

  bool holds_all_of(const Kept& large, const Kept& small) const {
    if (large.place == 0 || small.place == 0) return false;
    const auto entries_of = [&](const Kept& kept) {
      const Column words(evidence_.trace(1).contents(kept), trace::plain_form(Scalar::i32),
                         {0, Scalar::i32});
      std::set<std::uint64_t> entries = {0};
      for (std::int64_t place = 0; place < words.size(); ++place) entries.insert(words.bits(place));
      return entries;
    };
    const Both<std::set<std::uint64_t>> entries = {entries_of(large), entries_of(small)};
    return std::includes(entries[0].begin(), entries[0].end(), entries[1].begin(),
                         entries[1].end());
  }

  /// Whether its partner may be either a temporary of another meaning, or wrong throughout.
  bool is_unlike_partner(const Item& item) const {
    return item.other != nullptr && history(0).is_intermediate(*item.own) &&
           history(1).is_intermediate(*item.other) &&
           (holds_other_shares(item) ||
            (!evidence_.has_ever_agreed(item.pair) && !are_namesakes(item))) &&
           !evidence_.is_given({item.own->array, item.other->array});
  }

  /// Whether an array of B's that nothing explains has most of its values, and lacks the rest.
  bool has_spoilt_likeness(const Kept& own) const {
    Rules loose;
    loose.tolerance = rounding_limit(double_digits);
    Matcher matcher(loose);
    return own.place != 0 && std::any_of(others_.begin(), others_.end(), [&](const Kept* other) {
             if (other->place == 0 || claimed_.count(other) > 0 || other->bytes != own.bytes ||
                 evidence_.pair_of(1, *other) != none || !evidence_.is_wanted(1, other->array))
               return false;
             const Tally tally = matcher
                                     .compare_in_place(evidence_.trace(0).contents(own),
                                                       evidence_.trace(1).contents(*other))
                                     .tally;
             return tally.beyond > 0 && 2 * tally.beyond < tally.filled;
           });
  }

  /// Whether the two split one total otherwise, as where each thread adds to its own copy.
  bool holds_other_shares(const Item& item) const {
    const Both<trace::Sums> sums = {state(0, *item.own).sums, state(1, *item.other).sums};
    const auto [fewer, more] = std::minmax(state(0, *item.own).count, state(1, *item.other).count);
    return std::abs(sums[0].plain - sums[1].plain) <=
               rounding_limit(double_digits) * sums[0].absolute &&
           4 * std::int64_t{fewer} < 3 * std::int64_t{more};
  }

  /// Whether one of the two is a piece of a pool, which more kernels write than write the other.
  bool has_other_uses(const Item& item) const {
    const Both<std::size_t> writers = {history(0).writers_of(item.own->array),
                                       history(1).writers_of(item.other->array)};
    return (array(0, *item.own).is_piece && writers[0] > writers[1]) ||
           (array(1, *item.other).is_piece && writers[1] > writers[0]);
  }

  /// Whether A fills it on a GPU and never fetches it, and B does not fill it at all. It can then
  /// matter only through other results.
  bool is_dead_store(const Item& item) const {
    // A library's workspace holds now a value for the host, and now partial sums.
    const bool is_unfetched = item.pair == none ? history(0).is_left_on_gpu(*item.own)
                                                : history(0).is_out_of_sight(item.own->array);
    if (!is_unfetched || are_namesakes(item)) return false;
    const Kept* other = item.other != nullptr ? item.other : leftover_for(*item.own);
    return other == nullptr || other->write == none;
  }

  /// One of B's that nothing explains, and that has the same size.
  const Kept* leftover_for(const Kept& own) const {
    for (const Kept* other : others_) {
      if (other->bytes == own.bytes && claimed_.count(other) == 0 &&
          evidence_.pair_of(1, *other) == none && !history(1).is_intermediate(*other) &&
          evidence_.is_wanted(1, other->array) &&
          (other->write == none || history(1).is_computed(other->write))) {
        return other;
      }
    }
    return nullptr;
  }

  void enter(Item& item) {
    const Kept& own = *item.own;
    if (item.passes() && are_crossed(item)) {
      item.assessment.standing = Standing::in_doubt;
      item.assessment.reason = FindingKind::crossed_labels;
    } else if (!item.passes()) {
      // What the host was handed is judged as it was then.
      const bool is_partnerless =
          item.other == nullptr || item.pair == none || !evidence_.has_ever_agreed(item.pair);
      if (is_partnerless && (history(0).is_handed_over(own.write) || is_value_of_reduction(own)))
        return;
      if (item.other == nullptr && (judged_bits_.count(state(0, own).ordered) > 0 ||
                                    state(0, own).count == 0 || holds_only_addresses(own))) {
        return;
      }
      if (is_dead_store(item))
        return evidence_.judgement.list(FindingKind::never_fetched, array(0, own).name);
      if (is_temporary(item) || is_outgrown_list(item)) {
        return evidence_.judgement.list(FindingKind::temporaries, array(0, own).name);
      }
      if (is_unlike_partner(item)) {
        item.assessment.standing = Standing::in_doubt;
        item.assessment.reason = FindingKind::unlike_partner;
      } else if (item.other == nullptr) {
        if (const Kept* leftover = leftover_for(own)) try_one(item, *leftover);
      }
    }
    if (item.other == nullptr) {
      item.assessment.standing = Standing::in_doubt;
      item.assessment.reason = FindingKind::no_counterpart;
    } else if (!history(0).is_computed(own.write) && is_filled_by_host(item) && !item.passes() &&
               !history(1).is_computed(item.other->write)) {
      item.assessment.standing = Standing::in_doubt;
      item.assessment.reason = FindingKind::host_wrote_otherwise;
    }
    if (item.passes() && item.assessment.compared == 0 && item.assessment.shown == std::nullopt &&
        own.place != 0 && item.other->place != 0 && holds_only_addresses(own)) {
      return;
    }
    evidence_.enter(&Coverage::arrays,
                    {own.array, item.other != nullptr ? item.other->array : none},
                    {own.write, item.other != nullptr ? item.other->write : none}, item.assessment);
  }

  bool is_value_of_reduction(const Kept& own) const {
    const Index author = history(0).author_of(own.write);
    return own.bytes <= 8 && author != none && evidence_.trace(0).kernel_of(author).reduces &&
           history(0).is_on_host(own.array);
  }

  bool holds_only_addresses(const Kept& own) const {
    const Contents contents = evidence_.trace(0).contents(own);
    return own.place != 0 && columns_of(contents, trace::infer_form({contents})).empty();
  }

  Index first_launch() const {
    const Trace& trace = evidence_.trace(0);
    const auto first =
        std::find_if(trace.writes.begin(), trace.writes.end(), [&](const trace::Write& write) {
          return history(0).is_computed(&write - trace.writes.data());
        });
    return first != trace.writes.end() ? first->step : none;
  }

  Evidence& evidence_;
  std::vector<const Kept*> others_;
  Index first_launch_ = first_launch();
  std::map<Index, std::list<const Kept*>> by_array_;
  std::map<Index, const Kept*> by_write_;
  std::vector<Item> items_;
  std::set<const Kept*> claimed_;
  std::set<std::uint64_t> judged_bits_;
};

}  // namespace

void judge_arrays(Evidence& evidence) { ArrayJudge(evidence).judge(); }

}  // namespace parity::programs
