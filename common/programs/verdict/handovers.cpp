// What A's host is handed, B's must be handed too: as the same array, as the same numbers, or as
// their sum, least or greatest. Both lists are followed in order, and each of B's counts once.
#include "programs/verdict/copies.hpp"
#include "programs/verdict/numbers.hpp"
#include "programs/verdict/results.hpp"
#include "programs/verdict/uncopied.hpp"

namespace parity::programs {
namespace {

class HandoverJudge {
 public:
  explicit HandoverJudge(Evidence& evidence)
      : evidence_(evidence),
        lists_{list_handovers(evidence.trace(0), evidence.history[0]),
               list_handovers(evidence.trace(1), evidence.history[1])},
        copies_(evidence, lists_[1].all),
        claimed_(lists_[1].numbers.size()) {}

  void judge() {
    std::vector<Miss> misses;
    std::vector<const Handover*> uncopied;
    for (const Handover& own : lists_[0].all) {
      if (!is_wanted(own) || (own.kept != nullptr && own.kept->occasion == Occasion::mirrored))
        continue;
      const std::vector<Index> answers = copies_.judge(own);
      for (const Index answer : answers) claim_all(lists_[1].all[answer]);
      if (answers.empty() && !judge_as_numbers(own, misses)) uncopied.push_back(&own);
    }
    const std::vector<const Handover*> unanswered = unanswered_copies();
    UncopiedJudge by_state(evidence_, lists_[1].all, unanswered);
    for (const Handover* own : uncopied) {
      if (const std::optional<FindingKind> reason = by_state.judge(*own)) doubt(*reason, *own);
    }
    for (const Miss& miss : misses) judge_miss(miss);
    for (const Folded& folded : folded_) judge_rest(folded, unanswered);
    check_unchanged_values();
    check_unseen_values();
  }

 private:
  static constexpr Index window = 512;

  static constexpr double surely_the_same = 1e-3;

  /// A number of A's that B has nowhere near `cursor`.
  struct Miss {
    Index number;
    Index cursor;
  };
  /// A fold of A's, and B's number that has answered it.
  struct Folded {
    Index number;
    Index found;
  };

  /// Two histograms have one sum, and many a wrong array has the right maximum.
  static bool are_both_folds(const Number& a, const Number& b) { return a.fold && b.fold; }

  static bool is_near(const Number& a, const Number& b) {
    return !are_both_folds(a, b) && a.value != 0 &&
           trace::is_real(a.type) == trace::is_real(b.type) &&
           std::abs(a.value - b.value) < surely_the_same * std::abs(a.value);
  }

  const trace::TracedKernel& kernel_of(int side, const Handover& handover) const {
    return evidence_.trace(side).kernel_of(handover.step);
  }
  Index pair_of(const Handover& own) const {
    return own.write != none ? evidence_.lineup.sides[0].pair_written(own.write) : none;
  }

  bool is_wanted(const Handover& own) const {
    const trace::TracedKernel& maker = kernel_of(0, own);
    std::vector<std::string> names = {maker.name, maker.shared_name, maker.label};
    const Trace& other = evidence_.trace(1);
    const bool has_rules = !evidence_.rules.ignored.empty() || !evidence_.rules.only.empty();
    for (Index kernel = 0; has_rules && kernel < other.kernels.size(); ++kernel) {
      if (evidence_.are_partners({evidence_.trace(0).steps[own.step].kernel, kernel})) {
        const trace::TracedKernel& partner = other.kernels[kernel];
        names.insert(names.end(), {partner.name, partner.shared_name, partner.label});
      }
    }
    if (own.array == none) return evidence_.is_wanted(names);
    return evidence_.rules.only.empty()
               ? evidence_.is_wanted(0, own.array) && evidence_.is_wanted(names)
               : evidence_.is_wanted(0, own.array) || evidence_.is_wanted(names);
  }

  void claim_all(const Handover& other) {
    std::fill(claimed_.begin() + other.first_number, claimed_.begin() + other.end_number, true);
    cursor_ = std::max(cursor_, other.end_number);
  }

  /// One kernel may finish all of a side's sums, whatever their sizes, so the smaller series
  /// counts.
  double scale_of(const Number& a, const Number& b) const {
    return std::max(std::min(lists_[0].scales[a.series], lists_[1].scales[b.series]),
                    std::abs(a.value));
  }

  /// One side may take a norm's root on the device, and the other on the host.
  double distance_between(const Number& a, const Number& b, bool with_roots) const {
    const double scale = scale_of(a, b);
    double other = b.value;
    if (a.value == other || (std::isnan(a.value) && std::isnan(other))) return 0;
    if (evidence_.rules.snapped && b.type == Scalar::f32 && static_cast<float>(a.value) == other)
      return 0;
    for (const double form : {std::sqrt(b.value), b.value * b.value}) {
      if (with_roots && std::abs(form - a.value) < std::abs(other - a.value)) other = form;
    }
    const double gap = std::abs(a.value - other);
    return !std::isfinite(gap) ? HUGE_VAL : gap == 0 ? 0 : scale > 0 ? gap / scale : 1;
  }

  bool agree(const Number& a, const Number& b) const {
    if (are_both_folds(a, b)) return false;
    if (!trace::is_real(a.type) || !trace::is_real(b.type))
      return compare_integers(a, b) == Sameness::same;
    const bool is_finished_apart = a.fold || b.fold || is_download(0, a) != is_download(1, b);
    double allowed = evidence_.rules.tolerance.value_or(0);
    if (evidence_.rules.snapped && is_finished_apart && a.value != 0) {
      allowed += 2 * last_bit(std::min(digits_of(a.type), digits_of(b.type))) * std::abs(a.value) /
                 scale_of(a, b);
    }
    return distance_between(a, b, is_finished_apart) <= allowed;
  }

  bool is_download(int side, const Number& number) const {
    return lists_[side].all[number.handover].array != none;
  }

  /// The nearest to the cursor that passes the test, the later ones first.
  template <class Test>
  Index find_near(Index cursor, const Test& test) const {
    const auto size = static_cast<Index>(claimed_.size());
    for (Index at = cursor; at < std::min(size, cursor + window); ++at) {
      if (!claimed_[at] && test(lists_[1].numbers[at])) return at;
    }
    for (Index at = std::min(cursor, size) - 1; at != none && cursor - at < window; --at) {
      if (!claimed_[at] && test(lists_[1].numbers[at])) return at;
    }
    return none;
  }

  /// B may also fetch the whole array, whose right sum does not make up for a wrong reduction.
  bool is_beside_reduction(const Number& own, const Number& other) const {
    const Index kernel = evidence_.trace(0).steps[lists_[0].all[own.handover].step].kernel;
    return other.fold && !kernel_of(1, lists_[1].all[other.handover]).reduces &&
           evidence_.trace(0).kernels[kernel].reduces && has_reducing_partner(kernel);
  }

  /// A series keeps to the partners that it has found, so that a chance likeness leads it nowhere.
  Index find_agreeing(const Number& own) const {
    const Index usual = find_near(cursor_, [&](const Number& other) {
      return partners_.count({own.series, other.series}) > 0;
    });
    if (usual != none && agree(own, lists_[1].numbers[usual])) return usual;
    return find_near(cursor_, [&](const Number& other) {
      return agree(own, other) && !is_beside_reduction(own, other) &&
             (own.value != 0 || (!own.fold && !other.fold) || own.fold == Fold::sum);
    });
  }

  void take(const Number& own, Index found) {
    const Number& other = lists_[1].numbers[found];
    claimed_[found] = true;
    if (other.fold) claim_all(lists_[1].all[other.handover]);
    cursor_ = found + 1;
    partners_.emplace(own.series, other.series);
    const double distance = trace::is_real(own.type) ? distance_between(own, other, true) : 0;
    const bool is_same = distance == 0 || (evidence_.rules.snapped && !evidence_.rules.tolerance);
    if (std::isnan(own.value)) {
      return doubt(FindingKind::only_nans, lists_[0].all[own.handover]);
    }
    evidence_.judgement.count(&Coverage::handovers,
                              is_same ? Standing::same : Standing::within_tolerance);
    if (own.type == Scalar::f32 || other.type == Scalar::f32)
      evidence_.judgement.digits = float_digits;
  }

  bool judge_as_numbers(const Handover& own, std::vector<Miss>& misses) {
    const std::vector<Number>& numbers = lists_[0].numbers;
    if (own.first_number == own.end_number) return false;
    // Part of an array that both have, or all of it, is no sum in parts.
    const bool is_shared_array = pair_of(own) != none && evidence_.has_ever_agreed(pair_of(own));
    if (is_shared_array && numbers[own.first_number].fold) return false;
    for (Index number = own.first_number; number < own.end_number && !is_shared_array; ++number) {
      const Index found = numbers[number].fold ? find_agreeing(numbers[number]) : none;
      if (found == none) continue;
      take(numbers[number], found);
      folded_.push_back({number, found});
      return true;
    }
    const auto is_single = [](const Number& number) { return !number.fold; };
    const bool has_singles = is_single(numbers[own.first_number]);
    if (is_shared_array && find_agreeing(numbers[own.first_number]) == none) return false;
    if (has_singles && !is_shared_array && judge_as_parts(own)) return true;
    for (Index number = own.first_number; number < own.end_number; ++number) {
      if (has_singles && !is_single(numbers[number])) continue;
      const Index found = has_singles ? find_agreeing(numbers[number]) : none;
      if (found != none) {
        take(numbers[number], found);
      } else if (has_singles || number == own.first_number) {
        misses.push_back({number, cursor_});
      }
    }
    return true;
  }

  /// A few numbers of which B has none, but nearly their sum, least or greatest.
  bool judge_as_parts(const Handover& own) {
    const std::vector<Number>& numbers = lists_[0].numbers;
    for (Index number = own.first_number; number < own.end_number; ++number) {
      if (!numbers[number].fold && numbers[number].value != 0 &&
          find_agreeing(numbers[number]) != none)
        return false;
    }
    for (Index number = own.first_number; number < own.end_number; ++number) {
      const Number& whole = numbers[number];
      const auto answers = [&](const Number& other) { return is_near(whole, other); };
      const Index found = whole.fold ? find_near(cursor_, answers) : none;
      if (found == none) continue;
      differ(whole, found);
      cursor_ = found + 1;
      folded_.push_back({number, found});
      return true;
    }
    return false;
  }

  /// B's single numbers on both sides of that one that nothing of A's has answered.
  std::vector<Index> spare_beside(Index found) const {
    std::vector<Index> spare;
    for (const int step : {-1, 1}) {
      for (Index at = found + step, count = 0;
           at < claimed_.size() && !claimed_[at] && count < most_numbers; at += step, ++count) {
        if (!lists_[1].numbers[at].fold) spare.push_back(at);
      }
    }
    return spare;
  }

  // The greatest of a mass and an energy is one of the two, and says nothing of the other. So a few
  // numbers are parts only if B has nothing like the rest, and lacks more than a port might forget.
  void judge_rest(const Folded& folded, const std::vector<const Handover*>& unanswered) {
    const std::vector<Number>& numbers = lists_[0].numbers;
    const Number& whole = numbers[folded.number];
    const Handover& own = lists_[0].all[whole.handover];
    std::vector<Index> rest;
    for (Index number = own.first_number; number < own.end_number; ++number) {
      if (!numbers[number].fold) rest.push_back(number);
    }
    const auto answered = std::find_if(rest.begin(), rest.end(), [&](Index number) {
      return numbers[number].value == whole.value ||
             numbers[number].value == lists_[1].numbers[folded.found].value;
    });
    if (answered != rest.end()) rest.erase(answered);
    const auto is_rival = [&](const Handover* other) {
      return other->kept->bytes == own.kept->bytes;
    };
    // Nor is an array parts if B is handed another just as large.
    if (rest.empty() && std::any_of(unanswered.begin(), unanswered.end(), is_rival))
      return doubt(FindingKind::value_without_counterpart, own);
    const std::vector<Index> spare = spare_beside(folded.found);
    const auto has_likeness = [&](Index number) {
      return std::any_of(spare.begin(), spare.end(), [&](Index other) {
        return is_near(numbers[number], lists_[1].numbers[other]);
      });
    };
    if (spare.size() + 1 < rest.size() && std::none_of(rest.begin(), rest.end(), has_likeness))
      return;
    for (const Index number : rest) {
      cursor_ = folded.found;
      const auto agreeing = std::find_if(spare.begin(), spare.end(), [&](Index other) {
        return !claimed_[other] && agree(numbers[number], lists_[1].numbers[other]);
      });
      const Index found = agreeing != spare.end() ? *agreeing : find_agreeing(numbers[number]);
      found != none ? take(numbers[number], found) : judge_miss({number, folded.found});
    }
  }

  void doubt(FindingKind kind, const Handover& own) {
    evidence_.judgement.count(&Coverage::handovers, Standing::in_doubt);
    Finding finding{kind, Effect::doubt, {{"kernel", kernel_of(0, own).name}}};
    if (own.array != none) finding.names["array"] = evidence_.name_of(0, own.array);
    evidence_.judgement.remark(std::move(finding));
  }

  void judge_miss(const Miss& miss) {
    const Number& missed = lists_[0].numbers[miss.number];
    const Handover& own = lists_[0].all[missed.handover];
    const auto may_be_it = [&](const Number& b) {
      return compare_integers(missed, b) == Sameness::perhaps;
    };
    if (missed.may_be_padding || find_near(miss.cursor, may_be_it) != none)
      return doubt(FindingKind::value_without_counterpart, own);
    const bool in_parts = lists_[0].numbers[miss.number].fold.has_value();
    const Index own_kernel = evidence_.trace(0).steps[own.step].kernel;
    for (const int clue : {1, 0, 2}) {
      for (Index number = miss.number; number < (in_parts ? own.end_number : miss.number + 1);
           ++number) {
        const Number& a = lists_[0].numbers[number];
        const Index found = find_near(miss.cursor, [&](const Number& b) {
          const Handover& other = lists_[1].all[b.handover];
          if (is_beside_reduction(a, b)) return false;
          if (clue == 0) return partners_.count({a.series, b.series}) > 0;
          if (clue == 1) return is_near(a, b);
          return !a.fold && !b.fold && trace::is_real(a.type) == trace::is_real(b.type) &&
                 other.end_number - other.first_number == own.end_number - own.first_number &&
                 evidence_.are_partners({own_kernel, evidence_.trace(1).steps[other.step].kernel});
        });
        if (found != none) return differ(a, found);
      }
    }
    // On a host, a value is seen only as a change, and only the first of a struct for certain.
    const bool is_from_stack = !evidence_.trace(0).on_gpu() && own.array == none;
    const auto is_partners = [&](const Number& b) {
      const Index step = lists_[1].all[b.handover].step;
      return trace::is_real(b.type) && evidence_.trace(1).kernel_of(step).reduces &&
             evidence_.are_partners({own_kernel, evidence_.trace(1).steps[step].kernel});
    };
    const bool may_be_unseen = (is_from_stack || !evidence_.trace(1).on_gpu()) &&
                               has_reducing_partner(own_kernel) &&
                               find_near(miss.cursor, is_partners) == none;
    if (is_from_stack && miss.number > own.first_number) return;
    // B's variable may have stayed at zero, which is wrong unless A's value is zero too.
    if (may_be_unseen && missed.value == 0)
      return evidence_.judgement.list(FindingKind::judged_by_sequel, kernel_of(0, own).name);
    // A sum that cancels is like nothing, and only lockstep knows its terms.
    const auto is_spare = [](const Number& b) { return trace::is_real(b.type) && !b.fold; };
    if (trace::is_real(missed.type) && find_near(miss.cursor, is_spare) != none)
      evidence_.judgement.bits_differ = true;
    doubt(may_be_unseen ? FindingKind::value_unseen : FindingKind::value_without_counterpart, own);
  }

  bool has_reducing_partner(Index own_kernel) const {
    const std::vector<trace::TracedKernel>& kernels = evidence_.trace(1).kernels;
    for (Index kernel = 0; kernel < kernels.size(); ++kernel) {
      if (kernels[kernel].reduces && evidence_.are_partners({own_kernel, kernel})) return true;
    }
    return false;
  }

  void differ(const Number& a, Index found) {
    const Number& b = lists_[1].numbers[found];
    claimed_[found] = true;
    partners_.emplace(a.series, b.series);
    const Handover& other = lists_[1].all[b.handover];
    evidence_.judgement.count(&Coverage::handovers, Standing::differs);
    evidence_.judgement.remark({FindingKind::value_differs,
                                Effect::fault,
                                {{"kernel", kernel_of(1, other).name}},
                                {{"a", a.value},
                                 {"b", b.value},
                                 {"distance", distance_between(a, b, false)},
                                 {"launch", evidence_.trace(1).steps[other.step].launch}}});
  }

  std::vector<const Handover*> unanswered_copies() const {
    std::vector<const Handover*> unanswered = copies_.unanswered();
    const auto gave_number = [&](const Handover* other) {
      return other->first_number < other->end_number && claimed_[other->first_number];
    };
    unanswered.erase(std::remove_if(unanswered.begin(), unanswered.end(), gave_number),
                     unanswered.end());
    return unanswered;
  }

  /// On a host a value is seen only as a change. So where B's changes and A's does not, they
  /// differ.
  void check_unchanged_values() {
    if (evidence_.trace(0).on_gpu()) return;
    const Both<std::vector<Index>> turns = {turns_of(evidence_.trace(0)),
                                            turns_of(evidence_.trace(1))};
    std::map<Index, std::map<Index, const Number*>> by_series;
    for (const Number& own : lists_[0].numbers) {
      const Handover& handover = lists_[0].all[own.handover];
      if (handover.array == none && is_wanted(handover))
        by_series[own.series][turns[0][handover.step]] = &own;
    }
    for (const auto& [series, other_series] : std::set(partners_)) {
      const std::map<Index, const Number*>& values = by_series[series];
      for (Index number = 0; number < claimed_.size() && !values.empty(); ++number) {
        const Number& other = lists_[1].numbers[number];
        if (claimed_[number] || other.series != other_series) continue;
        const Index step = lists_[1].all[other.handover].step;
        const auto later = values.upper_bound(turns[1][step]);
        if (later == values.begin()) continue;
        const Number& own = *std::prev(later)->second;
        if (launches_of(0, lists_[0].all[own.handover].step) == launches_of(1, step) &&
            !agree(own, other))
          differ(own, number);
      }
    }
  }

  /// For each step, how often its kernel had run before.
  static std::vector<Index> turns_of(const Trace& trace) {
    std::vector<Index> launches(trace.kernels.size());
    std::vector<Index> turns;
    turns.reserve(trace.steps.size());
    for (const trace::Step& step : trace.steps) turns.push_back(launches[step.kernel]++);
    return turns;
  }

  std::int64_t launches_of(int side, Index step) {
    const std::vector<trace::Step>& steps = evidence_.trace(side).steps;
    const auto [entry, is_new] = launches_[side].try_emplace(steps[step].kernel);
    const auto is_same = [&](const trace::Step& one) { return one.kernel == steps[step].kernel; };
    if (is_new) entry->second = std::count_if(steps.begin(), steps.end(), is_same);
    return entry->second;
  }

  /// A's own reductions on a host whose values were never seen.
  void check_unseen_values() {
    const Trace& trace = evidence_.trace(0);
    std::map<Index, Index> last_launch;
    for (Index at = 0; at < trace.steps.size(); ++at) {
      const trace::TracedKernel& kernel = trace.kernel_of(at);
      if (kernel.reduces && kernel.action == trace::Action::host_kernel)
        last_launch[trace.steps[at].kernel] = at;
    }
    for (const Handover& own : lists_[0].all) last_launch.erase(trace.steps[own.step].kernel);
    for (const trace::Write& write : trace.writes)
      last_launch.erase(trace.steps[write.step].kernel);
    for (const auto& [kernel, step] : last_launch) {
      const Handover unseen{nullptr, none, none, step, 0, 0};
      if (!is_wanted(unseen) || trace.version == 1) continue;
      const auto is_partners = [&, own = kernel](const Handover& other) {
        return evidence_.are_partners({own, evidence_.trace(1).steps[other.step].kernel});
      };
      const auto is_beyond_zero = [&](const Number& other) {
        return other.value != 0 && !is_download(1, other) &&
               is_partners(lists_[1].all[other.handover]);
      };
      const bool b_has_one = std::any_of(lists_[1].all.begin(), lists_[1].all.end(), is_partners);
      if ((evidence_.has_printed_results &&
           std::none_of(lists_[1].numbers.begin(), lists_[1].numbers.end(), is_beyond_zero)) ||
          (!b_has_one && trace.steps[step].launch + 1 < trace.launches)) {
        evidence_.judgement.list(FindingKind::judged_by_sequel, trace.kernels[kernel].name);
      } else {
        doubt(FindingKind::value_unseen, unseen);
      }
    }
  }

  Evidence& evidence_;
  Both<Handovers> lists_;
  CopyJudge copies_;
  std::vector<bool> claimed_;  ///< B's numbers
  std::vector<Folded> folded_;
  Index cursor_ = 0;
  Both<std::map<Index, std::int64_t>> launches_;  ///< by kernel
  std::set<std::pair<Index, Index>> partners_;    ///< series of A and of B
};

}  // namespace

void judge_handovers(Evidence& evidence) { HandoverJudge(evidence).judge(); }

}  // namespace parity::programs
