#include "programs/lockstep/handed_values.hpp"

namespace parity::programs {
namespace {

/// Of two values that only their place suggests to be meant for one another.
constexpr double most_distance = 0.75;

double gap_between(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? HUGE_VAL : std::abs(a - b);
}

double distance_between(double a, double b) {
  const double gap = gap_between(a, b);
  return gap == 0 || gap == HUGE_VAL ? gap : gap / std::max(std::abs(a), std::abs(b));
}

}  // namespace

// One side may take a norm's root on the device, and the other on the host.
HandedValues::Counterpart HandedValues::counterpart(Index position, Figure& own,
                                                    const Figure& figure) const {
  Counterpart found{position, &own, own.value, 0};
  if (!trace::is_real(own.column.type())) return found;
  const int digits = bench_.plan.mixes_precisions ? float_digits : digits_of(own.column.type());
  const double limit = sum_limit(digits, bench_.plan.terms);
  // In floats, the allowance for a long sum on top of that for its terms would hide mistakes.
  found.allowed = std::max(limit * std::abs(own.value),
                           std::min(limit, rounding_limit(float_digits, 1)) * own.terms);
  // A wrong value is held against the form that it is meant for, or its repair would spoil it.
  constexpr double much_closer = 1024;
  const auto series = series_.find(figure.series);
  const bool is_plain = series != series_.end() && series->second.has_been_plain;
  const double near =
      std::max(2 * limit, is_plain ? 0 : distance_between(own.value, figure.value) / much_closer);
  for (const double form : {std::sqrt(own.value), own.value * own.value}) {
    if (gap_between(own.value, figure.value) > found.allowed &&
        distance_between(form, figure.value) <= near) {
      return {position, &own, form, 2 * limit * form};
    }
  }
  return found;
}

template <class Test>
std::optional<HandedValues::Counterpart> HandedValues::closest(const Figure& figure,
                                                               const Stretch& events,
                                                               const Test& test) const {
  std::optional<Counterpart> best;
  for (Index position = std::max(events.first, bench_.leader.begin());
       position < std::min(events.last, bench_.leader.end()); ++position) {
    for (Figure& own : bench_.leader[position].figures) {
      if (trace::is_real(own.column.type()) != trace::is_real(figure.column.type()) ||
          (own.fold && figure.fold))
        continue;
      const Counterpart found = counterpart(position, own, figure);
      const auto rank = [&](const Counterpart& one) {
        return std::pair(one.figure->is_taken, distance_between(one.value, figure.value));
      };
      if (test(found) && (!best || rank(found) < rank(*best))) best = found;
    }
  }
  return best;
}

std::optional<HandedValues::Counterpart> HandedValues::find_agreeing(const Figure& figure,
                                                                     const Move& author,
                                                                     bool looks_ahead) {
  constexpr int marks_ahead = 8;
  Alignment& alignment = bench_.alignment;
  const auto agrees = [&](const Counterpart& found) {
    // Zero is the least or the sum of too many things.
    const bool is_telling = figure.value != 0 || (!figure.fold && !found.figure->fold);
    return gap_between(found.value, figure.value) <= found.allowed &&
           (is_telling || series_[figure.series].partners.count(found.figure->series) > 0);
  };
  const Index start = author.aim.exists() ? author.aim.first : alignment.next();
  if (looks_ahead)
    return closest(
        figure, {alignment.earliest(), alignment.next_mark(alignment.next(), marks_ahead)}, agrees);
  return closest(figure, {start, alignment.next_mark(alignment.next())}, agrees);
}

/// Whether a value that differs from it may yet be meant for it.
bool HandedValues::is_open(const Figure& figure, const Counterpart& found) const {
  // A count of 0 reads as a float.
  const bool is_count = figure.value == 0 && !bench_.plan.mixes_precisions &&
                        found.figure->column.type() != figure.column.type();
  return !found.figure->is_taken && !bench_.leader[found.position].hands_field && !is_count;
}

/// Where others of a struct's values have found theirs, A is handed the rest just before or after.
std::optional<HandedValues::Counterpart> HandedValues::find_beside(const Figure& figure,
                                                                   const Stretch& answered) const {
  constexpr Index events_for_each = 3;
  if (!answered.exists() || figure.fold) return {};
  return closest(figure,
                 {answered.first - std::min(answered.first, events_for_each),
                  answered.last + events_for_each + 1},
                 [&](const Counterpart& found) {
                   return is_open(figure, found) &&
                          distance_between(found.value, figure.value) < most_distance;
                 });
}

/// What A's partner of the kernel handed over, and nothing of B's has answered.
std::optional<HandedValues::Counterpart> HandedValues::find_expected(const Figure& figure,
                                                                     const Move& author) {
  const std::set<Index>& partners = series_[figure.series].partners;
  Leader& leader = bench_.leader;
  const Index end = bench_.alignment.next_mark(bench_.alignment.next());
  const Index start = author.aim.first;
  if (start == none || start < leader.begin()) return {};
  // B's host may make A's value from several of its own.
  if (bench_.plan.kernels[1][author.kernel].is_in_pieces) return {};
  return closest(figure, {start, end}, [&](const Counterpart& found) {
    if (!is_open(figure, found) || leader[found.position].made_at < start) return false;
    // Zero is the least of too many things.
    if (figure.value == 0 && found.value == 0 && found.figure->fold && partners.empty())
      return false;
    // A kernel that finishes a sum is not seen to write it when it is whole already.
    return partners.empty() || partners.count(found.figure->series) > 0 ||
           (figure.value != 0 && distance_between(found.value, figure.value) < most_distance);
  });
}

/// A reduction that writes no array may have no place among the kernels. It is then held against
/// the next values that A's host is handed and that nothing has answered.
std::optional<HandedValues::Counterpart> HandedValues::find_unanswered(const Figure& figure,
                                                                       const Move& author) {
  const Plan::Kernel& kernel = bench_.plan.kernels[1][author.kernel];
  if (author.aim.exists() || !kernel.reduces) return {};
  const std::set<Index>& partners = series_[figure.series].partners;
  const auto fits = [&](const Counterpart& found) {
    // One that runs more often gives pieces, which B's host puts together.
    const Index maker = bench_.leader[found.position].kernel;
    const bool is_same_type =
        found.figure->column.type() == figure.column.type() || bench_.plan.mixes_precisions;
    return kernel.launches <= bench_.plan.kernels[0][maker].launches && is_open(figure, found) &&
           is_same_type && (partners.empty() || partners.count(found.figure->series) > 0);
  };
  for (Index position = bench_.alignment.next(); position < bench_.leader.end(); ++position) {
    if (const auto found = closest(figure, {position, position + 1}, fits)) return found;
  }
  return {};
}

void HandedValues::take(const Figure& figure, const Counterpart& found, const Move& author) {
  Event& event = bench_.leader[found.position];
  found.figure->is_taken = true;
  for (Figure& other : event.figures) {
    const bool is_same_column = other.column.offset_of(0) == found.figure->column.offset_of(0);
    if (is_same_column && (other.fold || found.figure->fold)) other.is_taken = true;
  }
  const double gap = gap_between(found.value, figure.value);
  const bool agrees = gap <= found.allowed;
  series_[figure.series].has_been_plain |= found.value == found.figure->value && found.value != 0;
  if (agrees) series_[figure.series].partners.insert(found.figure->series);
  const double size =
      std::max({std::abs(found.value), std::abs(figure.value), std::numeric_limits<double>::min()});
  const double distance = distance_between(found.value, figure.value);
  const double terms = std::max(size, found.figure->terms);
  if (agrees)
    bench_.seen.add_own_error(
        {bench_.kernel_name(1, author.kernel), gap / terms, found.allowed / terms});
  if (gap == 0) return;

  const Index maker = author.aim.exists() && author.aim.first >= bench_.leader.begin()
                          ? author.aim.first
                          : found.position;
  Difference difference;
  Site& site = difference.site;
  site.kernel = {bench_.kernel_name(0, bench_.leader[maker].kernel),
                 bench_.kernel_name(1, author.kernel)};
  site.launch = {bench_.leader[maker].launch, author.launch};
  site.distance = distance;
  site.rank = static_cast<int>(bench_.rank);
  site.misstep = Misstep::reduction;
  site.values = {found.value, figure.value};
  difference.where = {
      bench_.process, found.position, {bench_.leader[maker].step, author.step}, {none, none}, {}};
  difference.rounding = found.allowed / size;
  difference.may_leave_more = true;
  difference.kernels_of_b = {site.kernel[1]};
  difference.signature = trace::same_bits<std::uint64_t>(figure.value);
  const int digits = digits_of(found.figure->column.type());
  difference.is_sure = !follower_.may_be_scrambled() &&
                       !(gap <= std::max(beyond_doubt * rounding_limit(digits, 1) *
                                             std::max(size, found.figure->terms),
                                         4 * found.allowed)) &&
                       (digits == 0 || bench_.plan.on_gpu == Both<bool>{true, true} ||
                        distance > worst_drift(digits, bench_.plan.terms));
  difference.is_gross = distance > root_limit(digits);
  if (!agrees) {
    difference.ignored_inputs = follower_.ignored_inputs();
    difference.unlike_inputs = follower_.unlike_inputs();
    site.other_inputs = follower_.other_inputs({author});
  }
  const SiteKey key{SiteKey::Kind::kernel_of_a, site.kernel[0]};
  Observations more;
  (agrees ? more.first.emplace() : more.differences[key]) = difference;
  if (agrees && !figure.fold && figure.column.type() == Scalar::f64) {
    auto& [habit, shown] = more.habits[site.kernel[1]];
    habit.add_word(figure.index, found.value, figure.value, found.figure->terms > 0);
    if (habit.shows()) shown = difference;
  }
  bench_.seen.add(more);
  if (!agrees) {
    bench_.lapses.stray_on_host();
    bench_.lapses.blame(key, bench_.process, bench_.b.step());
  }
  if (!agrees && !bench_.repairs.cover(key)) {
    constexpr double surely_the_same = 0.5;
    bench_.is_settled |= difference.is_sure && distance < surely_the_same;
    return;
  }
  set_figure(figure, found.value, bench_.b.handover().data());
  has_changed_ = true;
}

/// A wrong value may not look like its type, so A's handover of the same size tells that.
const trace::Form* HandedValues::likely_form(const Move& author) {
  const trace::Form* form = nullptr;
  const Index end = bench_.alignment.next_mark(bench_.alignment.next());
  for (Index position = std::max(author.aim.first, bench_.leader.begin()); position < end;
       ++position) {
    const Event& event = bench_.leader[position];
    if (event.handed_bytes != bench_.b.handover().size() || event.made_at < author.aim.first)
      continue;
    if (form != nullptr && !(*form == event.handed_form)) return nullptr;
    form = &event.handed_form;
  }
  return form;
}

void HandedValues::follow(const Move& author, Index array) {
  std::vector<Figure> figures = reader_.read(bench_.b.contents(bench_.b.handover()), author.kernel,
                                             array, likely_form(author));
  Stretch answered;
  const auto take_with = [&](Figure& figure, const std::optional<Counterpart>& found) {
    if (!found) return;
    answered.take_in(found->position);
    take(figure, *found, author);
    for (Figure& other : figures) {
      const bool is_same_column = other.column.offset_of(0) == figure.column.offset_of(0);
      if (&other == &figure || (is_same_column && (other.fold || figure.fold)))
        other.is_taken = true;
    }
  };
  has_changed_ = false;
  for (Figure& figure : figures) {
    if (figure.is_taken) continue;
    std::optional<Counterpart> found = find_agreeing(figure, author, false);
    // A struct's values that have not changed must not hold back the one that has.
    std::int64_t& retakes = series_[figure.series].retakes;
    if (found && found->figure->is_taken && figures.size() > 1 && is_worth_trying(retakes))
      found = find_agreeing(figure, author, true);
    retakes = found && found->figure->is_taken ? retakes + 1 : 0;
    take_with(figure, found);
  }
  for (Figure& figure : figures) {
    if (figure.is_taken || find_expected(figure, author)) continue;
    std::int64_t& failures = series_[figure.series].failures;
    if (is_worth_trying(failures)) take_with(figure, find_agreeing(figure, author, true));
    failures = figure.is_taken ? 0 : failures + 1;
  }
  // The nearest first, since nothing else says which of a struct's values is which.
  for (std::size_t left = figures.size(); left > 0; --left) {
    Figure* nearest = nullptr;
    std::optional<Counterpart> best;
    for (Figure& figure : figures) {
      if (figure.is_taken) continue;
      std::optional<Counterpart> found = find_expected(figure, author);
      if (!found) found = find_unanswered(figure, author);
      if (!found) found = find_beside(figure, answered);
      if (!found || (best && distance_between(best->value, nearest->value) <=
                                 distance_between(found->value, figure.value)))
        continue;
      best = found;
      nearest = &figure;
    }
    if (nearest == nullptr) break;
    take_with(*nearest, best);
  }
  if (has_changed_) bench_.b.write_back_handover();
  const auto is_taken = [](const Figure& figure) { return figure.is_taken; };
  if (!bench_.plan.kernels[1][author.kernel].reduces ||
      std::any_of(figures.begin(), figures.end(), is_taken))
    return;
  Site& site = bench_.seen.lone_reduction.emplace();
  site.kernel[1] = bench_.kernel_name(1, author.kernel);
  site.launch = {-1, author.launch};
  site.rank = static_cast<int>(bench_.rank);
}

}  // namespace parity::programs
