#include "programs/verdict/printed.hpp"

#include "core/model/rounding.hpp"
#include "parity/error.hpp"
#include "programs/verdict/printed_lines.hpp"

namespace parity::programs {
namespace {

/// A line's words, and how many numbers it has.
using Wording = std::pair<std::vector<std::string>, std::size_t>;
using Lines = std::vector<PrintedLine>;
using Printout = std::map<Wording, Lines>;

/// So many digits are not the same by chance in runs of different speeds.
constexpr int telling_digits = 5;

bool looks_computed(const PrintedNumber& number) {
  // A setting such as 0.010000 has as many digits, but they are zeros.
  const std::string digits = number.text.substr(0, number.text.find_first_of("eEdD"));
  const auto zeros = static_cast<int>(digits.size() - 1 -
                                      std::min(digits.find_last_not_of('0'), digits.size() - 1));
  return !number.is_whole && !number.describes_run && number.digits >= telling_digits &&
         number.digits - zeros > 2;
}

bool tells_of_failure(const std::string& word) {
  return word.rfind("fail", 0) == 0 || word == "error" || word == "wrong" || word == "incorrect" ||
         word == "invalid" || word == "mismatch" || word == "diverged";
}

class PrintJudge {
 public:
  PrintJudge(const Printouts& printouts, const Rules& rules, int digits)
      : rules_(rules),
        allowed_(rules.tolerance.value_or(0) + (rules.snapped ? sum_limit(digits, many_terms) : 0)),
        digits_(digits),
        sorts_(printouts.from_several_ranks),
        disturbed_(read(rules.disturbed_output)) {
    for (const int side : both_sides) {
      for (const std::string& output : printouts.runs[side]) runs_[side].push_back(read(output));
    }
    for (const std::string& output : printouts.earlier_runs_of_a) earlier_.push_back(read(output));
  }

  Judgement judge() {
    const Printout& own = runs_[0].front();
    const Printout& other = runs_[1].front();
    for (const auto& [wording, lines] : other) {
      if (own.count(wording) > 0) continue;
      for (const PrintedLine& line : lines) {
        for (const PrintedNumber& number : line.numbers) {
          if (!std::isnan(number.value)) loose_.emplace(number.value, &number);
        }
      }
      if (lines[0].numbers.empty() || wording.first.size() > 2)
        check_for_complaint(wording, lines[0]);
    }
    for (const auto& [wording, lines] : own) {
      if (other.count(wording) > 0) judge_lines(wording, lines);
    }
    const bool nothing_paired = judgement_.coverage.printed == 0;
    for (const auto& [wording, lines] : own) {
      if (other.count(wording) == 0) judge_unpaired(wording, lines, nothing_paired);
    }
    return std::move(judgement_);
  }

  std::optional<Finding> find_beyond_disturbed() const {
    for (const auto& [wording, lines] : runs_[0].front()) {
      const auto is_as_long = [&, &wording = wording, &lines = lines](const Printout& run) {
        return run.count(wording) > 0 && run.at(wording).size() == lines.size();
      };
      if (!is_as_long(disturbed_) || !std::all_of(runs_[1].begin(), runs_[1].end(), is_as_long))
        continue;
      for (std::size_t line = 0; line < lines.size(); ++line) {
        for (std::size_t place = 0; place < wording.second; ++place) {
          if (!is_beyond_disturbed(wording, line, place)) continue;
          return Finding{FindingKind::beyond_disturbed,
                         Effect::fault,
                         {{"line", lines[line].text},
                          {"other_line", runs_[1].front().at(wording)[line].text},
                          {"disturbed_line", disturbed_.at(wording)[line].text}}};
        }
      }
    }
    return std::nullopt;
  }

 private:
  bool is_beyond_disturbed(const Wording& wording, std::size_t line, std::size_t place) const {
    constexpr double far_more = 100;
    const PrintedNumber& a = runs_[0].front().at(wording)[line].numbers[place];
    const std::optional<double> scatter = scatter_of(wording, line, place);
    if (!scatter || !looks_computed(a)) return false;
    const double moved = gap_between(a, disturbed_.at(wording)[line].numbers[place]);
    // No disturbance of its terms shows how far a long sum drifts.
    const double allowed = far_more * (moved + *scatter + a.last_digit) +
                           worst_drift(digits_, many_terms) * std::abs(a.value);
    return std::all_of(runs_[1].begin(), runs_[1].end(), [&](const Printout& run) {
      const PrintedNumber& b = run.at(wording)[line].numbers[place];
      return gap_between(a, b) > allowed + b.last_digit;
    });
  }

  Printout read(const std::string& output) const {
    Printout printout;
    for (PrintedLine& line : printed_lines(output, rules_.ignored_lines)) {
      printout[{line.words, line.numbers.size()}].push_back(std::move(line));
    }
    // Ranks print in any order.
    const auto comes_first = [](const PrintedLine& a, const PrintedLine& b) {
      for (std::size_t place = 0; place < a.numbers.size(); ++place) {
        const Both<double> values = {a.numbers[place].value, b.numbers[place].value};
        if (a.numbers[place].describes_run || std::isnan(values[0]) || std::isnan(values[1]))
          continue;
        if (values[0] != values[1]) return values[0] < values[1];
      }
      return false;
    };
    for (auto& [wording, lines] : printout) {
      if (sorts_) std::stable_sort(lines.begin(), lines.end(), comes_first);
    }
    return printout;
  }

  static const PrintedNumber* number_at(const Printout& run, const Wording& wording,
                                        std::size_t line, std::size_t place) {
    const auto found = run.find(wording);
    return found != run.end() && line < found->second.size() ? &found->second[line].numbers[place]
                                                             : nullptr;
  }

  static double gap_between(const PrintedNumber& a, const PrintedNumber& b) {
    if (a.text == b.text || (std::isnan(a.value) && std::isnan(b.value))) return 0;
    const double gap = std::abs(a.value - b.value);
    // Whole numbers can be longer than a double.
    if (gap == 0 && a.is_whole && b.is_whole && a.digits > 15) return 1;
    return a.value == b.value ? 0 : std::isnan(gap) ? HUGE_VAL : gap;
  }

  const std::vector<Printout>& free_runs_of_a() const {
    return earlier_.empty() ? runs_[0] : earlier_;
  }

  /// How far it moves between A's own runs; nothing if it is a time, or noise.
  std::optional<double> scatter_of(const Wording& wording, std::size_t line,
                                   std::size_t place) const {
    constexpr double most_scatter = 1e-4;
    const PrintedNumber& own = runs_[0].front().at(wording)[line].numbers[place];
    const std::vector<Printout>& runs = free_runs_of_a();
    const PrintedNumber* first = number_at(runs.front(), wording, line, place);
    double scatter = 0;
    for (const Printout& run : runs) {
      const PrintedNumber* again = number_at(run, wording, line, place);
      scatter = std::max(
          scatter, first != nullptr && again != nullptr ? gap_between(*first, *again) : HUGE_VAL);
    }
    if (own.describes_run && (scatter > 0 || runs.size() == 1 || own.digits < telling_digits))
      return {};
    if (scatter > 0 && (own.is_whole || !(scatter <= most_scatter * std::abs(own.value))))
      return {};
    return earlier_.empty() ? scatter : 0;
  }

  Standing standing_of(const PrintedNumber& a, const PrintedNumber& b, double scatter,
                       double terms = 0) const {
    constexpr double likely_enough = 1000;
    constexpr double beyond_scatter = 100;
    const double gap = gap_between(a, b);
    // Two formats may give one value different numbers of digits.
    const double cut = a.digits != b.digits && std::min(a.digits, b.digits) >= telling_digits
                           ? std::max(a.last_digit, b.last_digit) / 2
                           : 0;
    if (gap <= cut) return Standing::same;
    if (!std::isfinite(gap) || (a.is_whole && b.is_whole && a.digits < 16))
      return Standing::differs;
    const double allowed = allowed_ * std::abs(a.value) + rounding_limit(digits_, 1) * terms +
                           beyond_scatter * scatter;
    // A small change can tip the last digit, but is seldom the reason if that is worth far more.
    const double last_digit = std::max(a.last_digit, b.last_digit);
    if (gap <= allowed + (last_digit <= likely_enough * allowed ? 1.01 * last_digit : 0)) {
      return rules_.snapped || scatter > 0 ? Standing::same : Standing::within_tolerance;
    }
    // The host may have made it as the difference of two numbers that it rounded otherwise.
    const bool may_be_residual =
        rules_.snapped && std::max(std::abs(a.value), std::abs(b.value)) < allowed_ * 100;
    return may_be_residual ? Standing::in_doubt : Standing::differs;
  }

  void remark(FindingKind kind, Effect effect, const PrintedLine& own, const PrintedLine* other,
              std::map<std::string, double> figures = {}) {
    Finding finding{
        kind, effect, {{"words", join(own.words, " ")}, {"line", own.text}}, std::move(figures)};
    if (other != nullptr) finding.names["other_line"] = other->text;
    judgement_.remark(std::move(finding));
  }

  void judge_lines(const Wording& wording, const Lines& lines) {
    const Lines& others = runs_[1].front().at(wording);
    bool has_results = false;
    for (std::size_t line = 0; line < std::min(lines.size(), others.size()); ++line) {
      for (std::size_t place = 0; place < wording.second; ++place) {
        const std::optional<double> scatter = scatter_of(wording, line, place);
        if (scatter) judge_number(wording, line, place, *scatter);
        has_results = has_results || scatter;
      }
    }
    const auto is_as_long = [&](const Printout& run) {
      return run.count(wording) > 0 && run.at(wording).size() == lines.size();
    };
    if (has_results && lines.size() != others.size() &&
        std::all_of(runs_[0].begin(), runs_[0].end(), is_as_long)) {
      judgement_.count(&Coverage::printed, Standing::differs);
      remark(FindingKind::line_counts, Effect::fault, lines.back(), nullptr,
             {{"a", lines.size()}, {"b", others.size()}});
    }
  }

  /// A time with few digits, or a share of one, is often the same twice by chance.
  bool is_short_among_times(const Wording& wording, std::size_t line, std::size_t place) const {
    const std::vector<PrintedNumber>& numbers = runs_[0].front().at(wording)[line].numbers;
    const PrintedNumber& own = numbers[place];
    if (wording.first.empty() || own.digits >= telling_digits || (own.is_whole && own.value != 0))
      return false;
    for (std::size_t other = 0; other < numbers.size(); ++other) {
      const bool is_beside = numbers[other].words_before == own.words_before || own.is_share;
      if (is_beside && !scatter_of(wording, line, other)) return true;
    }
    return false;
  }

  bool moves_in_b(const Wording& wording, std::size_t line, std::size_t place) const {
    const PrintedNumber& first = runs_[1].front().at(wording)[line].numbers[place];
    return std::any_of(runs_[1].begin(), runs_[1].end(), [&](const Printout& run) {
      const PrintedNumber* again = number_at(run, wording, line, place);
      return again != nullptr && gap_between(first, *again) > 0;
    });
  }

  void judge_number(const Wording& wording, std::size_t line, std::size_t place, double scatter) {
    const PrintedLine& own = runs_[0].front().at(wording)[line];
    const PrintedNumber& a = own.numbers[place];
    const bool is_among_times = is_short_among_times(wording, line, place);
    if (is_among_times && moves_in_b(wording, line, place)) return;
    const PrintedNumber* twin = number_at(disturbed_, wording, line, place);
    const double moved = twin != nullptr ? gap_between(a, *twin) : 0;
    const double terms = moved < HUGE_VAL ? moved / disturbance(digits_) : 0;
    Standing worst = Standing::same;
    for (const Printout& run : runs_[1]) {
      const PrintedNumber* b = number_at(run, wording, line, place);
      const Standing standing = b != nullptr ? standing_of(a, *b, scatter, terms) : Standing::same;
      if (standing <= worst) continue;
      worst = standing;
      const PrintedLine& other = run.at(wording)[line];
      if (standing == Standing::in_doubt)
        remark(FindingKind::printed_residual, Effect::doubt, own, &other);
      if (standing != Standing::differs) continue;
      if (is_among_times || (own.may_hold_times && free_runs_of_a().size() == 1)) {
        worst = Standing::in_doubt;
        remark(FindingKind::perhaps_a_time, Effect::doubt, own, &other);
        break;
      }
      remark(&run == &runs_[1].front() ? FindingKind::line_differs : FindingKind::line_unsteady,
             Effect::fault, own, &other,
             {{"distance", gap_between(a, *b) / std::max(std::abs(a.value), std::abs(b->value))}});
    }
    if (worst == Standing::same && std::isnan(a.value)) {
      worst = Standing::in_doubt;
      remark(FindingKind::printed_nan, Effect::doubt, own, nullptr);
    }
    judgement_.count(&Coverage::printed, worst);
  }

  Standing best_among_loose(const PrintedNumber& own, double scatter) const {
    Standing best = Standing::in_doubt;
    auto near = loose_.lower_bound(own.value);
    if (near != loose_.begin()) --near;
    for (int tried = 0; tried < 3 && near != loose_.end(); ++tried, ++near) {
      best = std::min(best, standing_of(own, *near->second, scatter));
    }
    return best;
  }

  /// Whether B has a line of the same words, but for some that only one of them has.
  bool is_reworded(const Wording& wording) const {
    const std::set<std::string> own(wording.first.begin(), wording.first.end());
    return std::any_of(runs_[1].front().begin(), runs_[1].front().end(), [&](const auto& entry) {
      const std::set<std::string> other(entry.first.first.begin(), entry.first.first.end());
      return runs_[0].front().count(entry.first) == 0 && entry.first.second == wording.second &&
             !own.empty() && !other.empty() &&
             (std::includes(own.begin(), own.end(), other.begin(), other.end()) ||
              std::includes(other.begin(), other.end(), own.begin(), own.end()));
    });
  }

  /// B may word a result otherwise. A's settings and banners need no counterpart.
  void judge_unpaired(const Wording& wording, const Lines& lines, bool nothing_paired) {
    const bool must_be_found = is_reworded(wording) || (nothing_paired && loose_.empty());
    for (std::size_t line = 0; line < lines.size(); ++line) {
      for (std::size_t place = 0; place < wording.second; ++place) {
        const PrintedNumber& own = lines[line].numbers[place];
        const std::optional<double> scatter = scatter_of(wording, line, place);
        if (!scatter || std::isnan(own.value) || !(looks_computed(own) || must_be_found)) continue;
        const Standing standing = best_among_loose(own, *scatter);
        judgement_.count(&Coverage::printed, standing);
        if (standing != Standing::in_doubt) continue;
        judgement_.bits_differ = true;
        remark(FindingKind::line_without_counterpart, Effect::doubt, lines[line], nullptr);
      }
    }
  }

  /// A program that checks itself may say only in words that it has failed.
  void check_for_complaint(const Wording& wording, const PrintedLine& line) {
    const auto is_new = [&](const std::string& word) {
      return tells_of_failure(word) &&
             std::none_of(runs_[0].front().begin(), runs_[0].front().end(), [&](const auto& entry) {
               return std::count(entry.first.first.begin(), entry.first.first.end(), word) > 0;
             });
    };
    if (std::any_of(wording.first.begin(), wording.first.end(), is_new)) {
      remark(FindingKind::complaint, Effect::doubt, line, nullptr);
    }
  }

  const Rules& rules_;
  double allowed_;
  int digits_;
  bool sorts_;
  Printout disturbed_;
  Both<std::vector<Printout>> runs_;
  std::vector<Printout> earlier_;
  /// The numbers in lines that only B prints.
  std::multimap<double, const PrintedNumber*> loose_;
  Judgement judgement_;
};

}  // namespace

std::optional<Finding> find_beyond_disturbed(const Printouts& printouts, const Rules& rules,
                                             int digits) {
  if (printouts.runs[0].size() < 2 || printouts.runs[1].empty() || !rules.only.empty())
    return std::nullopt;
  return PrintJudge(printouts, rules, digits).find_beyond_disturbed();
}

Judgement judge_printed(const Printouts& printouts, const Rules& rules, int digits) {
  if (printouts.runs[0].empty() || printouts.runs[1].empty() || !rules.only.empty()) return {};
  return PrintJudge(printouts, rules, digits).judge();
}

}  // namespace parity::programs
