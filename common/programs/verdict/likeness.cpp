#include "programs/verdict/likeness.hpp"

#include <algorithm>

#include "core/system/parallel.hpp"
#include "parity/difference.hpp"

namespace parity::programs {
namespace {

class Tallier {
 public:
  Tallier(const Both<Column>& columns, const Rules& rules, LazyScale& scale)
      : a_(columns[0]),
        b_(columns[1]),
        rules_(rules),
        shared_scale_(scale),
        same_type_(a_.type() == b_.type()),
        are_reals_(trace::is_real(a_.type()) && trace::is_real(b_.type())) {}

  void add(const Both<std::int64_t>& at) {
    if (a_.is_unset(at[0])) return;
    const double a = a_.value(at[0]);
    ++tally.compared;
    tally.filled += a != 0 ? 1 : 0;
    tally.numbers += a != 0 && a == a ? 1 : 0;
    if (a == 0 && b_.is_unset(at[1])) ++tally.unset_in_b;
    if (same_type_ && a_.bits(at[0]) == b_.bits(at[1])) return;
    const double b = b_.value(at[1]);
    if (is_same(at, a, b)) return;
    ++tally.unequal;
    if (scale_ < 0) scale_ = shared_scale_.get();
    const double gap = std::abs(a - b);
    const double size = std::max(scale_, std::abs(a));
    const double distance = !std::isfinite(gap) ? HUGE_VAL
                            : gap == 0          ? 0
                            : size > 0          ? gap / size
                                                : 1;
    tally.distance = std::max(tally.distance, distance);
    if (are_reals_ && rules_.tolerance && std::isfinite(gap) && gap <= *rules_.tolerance * size)
      return;
    ++tally.beyond;
    if ((a == 0) != (b == 0) && std::isfinite(gap)) ++tally.alone[a == 0 ? 1 : 0];
  }

  Tally tally;

 private:
  bool is_same(const Both<std::int64_t>& at, double a, double b) const {
    if ((std::isnan(a) && std::isnan(b)) || (a_.is_address(at[0]) && b_.is_address(at[1])))
      return true;
    if (same_type_) {
      return !are_reals_ && a_.bits_without_padding(at[0]) == b_.bits_without_padding(at[1]);
    }
    return a == b || (rules_.snapped && b_.type() == Scalar::f32 && static_cast<float>(a) == b);
  }

  const Column& a_;
  const Column& b_;
  const Rules& rules_;
  LazyScale& shared_scale_;
  bool same_type_;
  bool are_reals_;
  double scale_ = -1;
};

std::int64_t count_filled(const Column& column, const std::vector<bool>& skipped = {}) {
  std::int64_t filled = 0;
  for (std::int64_t index = 0; index < column.size(); ++index) {
    filled += column.value(index) != 0 && (skipped.empty() || !skipped[index]) ? 1 : 0;
  }
  return filled;
}

/// With `differing_only`, leaves out the places where both sides have the same value.
std::vector<double> sorted_values(const Both<Column>& columns, int side, bool differing_only) {
  std::vector<double> values;
  for (std::int64_t index = 0; index < columns[side].size(); ++index) {
    const double value = columns[side].value(index);
    if (value == 0 || (differing_only && value == columns[1 - side].value(index))) continue;
    values.push_back(std::isnan(value) ? HUGE_VAL : value);
  }
  std::sort(values.begin(), values.end());
  return values;
}

/// Far cheaper than sorting, and mostly enough to show that values have not only moved.
bool sums_differ(const Both<Column>& columns, const Rules& rules) {
  long double gap = 0;
  for (std::int64_t index = 0; index < columns[0].size(); ++index) {
    gap += std::abs(columns[0].value(index)) -
           static_cast<long double>(std::abs(columns[1].value(index)));
  }
  const double each =
      (rules.tolerance.value_or(0) + rounding_limit(double_digits, 1)) * columns[0].scale();
  return std::abs(gap) > each * static_cast<double>(columns[0].size());
}

/// Where the sizes differ, either may hold more copies of a value, as halos do.
void check_for_moves(const Both<Column>& columns, const Rules& rules, Likeness& likeness) {
  if (columns[0].size() == columns[1].size() && sums_differ(columns, rules)) return;
  const bool is_in_place = likeness.shown && columns[0].size() == columns[1].size() &&
                           likeness.shown->overlay == Overlay::identity(columns[0].size());
  Both<std::vector<double>> values = {sorted_values(columns, 0, is_in_place),
                                      sorted_values(columns, 1, is_in_place)};
  const bool are_reals = trace::is_real(columns[0].type()) && trace::is_real(columns[1].type());
  const double allowed = are_reals ? rules.tolerance.value_or(0) * columns[0].scale() : 0;
  const auto is_close = [&](double a, double b) { return a == b || std::abs(a - b) <= allowed; };
  const auto is_in_b = [&](double a) {
    const auto next = std::lower_bound(values[1].begin(), values[1].end(), a - allowed);
    return next != values[1].end() && is_close(a, *next);
  };
  likeness.moved_exactly = values[0] == values[1];
  likeness.moved = std::equal(values[0].begin(), values[0].end(), values[1].begin(),
                              values[1].end(), is_close) ||
                   (columns[0].size() != columns[1].size() && !likeness.shown &&
                    std::all_of(values[0].begin(), values[0].end(), is_in_b));
}

std::int64_t faults_of(const Likeness& likeness) {
  return likeness.tally.beyond + likeness.uncovered;
}

}  // namespace

void Tally::add(const Tally& more) {
  compared += more.compared;
  filled += more.filled;
  numbers += more.numbers;
  unequal += more.unequal;
  beyond += more.beyond;
  for (const int side : {0, 1}) alone[side] += more.alone[side];
  unset_in_b += more.unset_in_b;
  distance = std::max(distance, more.distance);
}

Tally tally(const Laid& laid, const Rules& rules, std::vector<bool>* covered) {
  LazyScale scale(laid.columns[0]);
  Tally all;
  std::mutex total;
  const auto count = [&](std::int64_t /*piece*/, std::int64_t first, std::int64_t end) {
    Tallier tallier(laid.columns, rules, scale);
    laid.overlay.for_rows_between(first, end, [&](const Row& row) {
      for (std::int64_t place = 0; place < row.length; ++place) tallier.add(row.at(place));
      return true;
    });
    const std::lock_guard lock(total);
    all.add(tallier.tally);
  };
  Pieces(laid.overlay.size()).for_each(count);
  if (covered == nullptr) return all;
  laid.overlay.for_each_row([&](const Row& row) {
    for (std::int64_t place = 0; place < row.length; ++place) (*covered)[row.at(place)[0]] = true;
    return true;
  });
  return all;
}

std::optional<Mismatch> mismatch_of(const Laid& laid, double tolerance) {
  const Type type = common_type(laid.columns);
  const Both<Array> arrays = {laid.overlay.gather(0, laid.columns[0], type),
                              laid.overlay.gather(1, laid.columns[1], type)};
  const double allowed = is_float(type) ? tolerance * laid.columns[0].scale() : 0;
  std::optional<Mismatch> mismatch = find_mismatch(arrays[0], arrays[1], Tolerance{0, allowed, 0});
  if (!mismatch) return mismatch;
  const double outstanding = std::min(mismatch->max_absolute / 1000, 1e300);
  if (!is_rounding(*mismatch) && outstanding > allowed) {
    const std::int64_t beyond = mismatch->beyond_tolerance;
    mismatch = find_mismatch(arrays[0], arrays[1], Tolerance{0, outstanding, 0});
    mismatch->beyond_tolerance = beyond;
  }
  mismatch->left = program_names[0];
  mismatch->right = program_names[1];
  return mismatch;
}

Likeness Matcher::compare_columns(const Both<Column>& columns, bool may_search) {
  const Both<std::int64_t> sizes = {columns[0].size(), columns[1].size()};
  const Overlay from_start = Overlay::identity(std::min(sizes[0], sizes[1]));
  std::optional<Likeness> best;
  const auto fits = [&](const Overlay& overlay) {
    Likeness likeness;
    likeness.shown = Laid{columns, overlay};
    likeness.tally = tally(*likeness.shown, rules_);
    if (overlay.size() < sizes[0]) {
      likeness.uncovered = count_filled(columns[0]) - likeness.tally.filled;
    }
    if (!best || faults_of(likeness) < faults_of(*best)) best = likeness;
    return likeness.is_whole();
  };
  std::vector<Overlay>& known = known_[sizes];
  if (sizes[0] == sizes[1] && fits(from_start)) return *best;
  if (may_search && std::any_of(known.begin(), known.end(), fits)) return *best;
  // No other layout could explain so little, and the search for one is slow.
  const int digits = digits_of(columns[0].type());
  if (best && best->uncovered == 0 &&
      best->tally.distance <
          (digits > float_digits ? disturbance(digits) : rounding_limit(digits, 1)))
    return *best;
  constexpr int most_searches = 2;
  const bool searches =
      may_search &&
      ++searches_[{subject_, sizes, columns[0].offset_of(0), columns[1].offset_of(0)}] <=
          most_searches;
  const std::optional<Overlay> found = searches ? find_overlay(columns) : std::nullopt;
  const bool is_new = found && std::find(known.begin(), known.end(), *found) == known.end() &&
                      !(sizes[0] == sizes[1] && *found == from_start);
  if (is_new && (fits(*found) || best->shown->overlay == *found)) known.push_back(*found);
  if (!best && !fits(from_start)) best->shown.reset();
  if (!best->agrees()) check_for_moves(columns, rules_, *best);
  return *best;
}

Likeness Matcher::compare_forms(const Both<Contents>& contents, const Both<trace::Form>& forms,
                                bool may_search) {
  const std::vector<Column> own = columns_of(contents[0], forms[0]);
  const std::vector<Column> others = columns_of(contents[1], forms[1]);
  Likeness all;
  all.moved = all.moved_exactly = true;
  std::int64_t most_faults = -1;
  for (std::size_t column = 0; column < own.size(); ++column) {
    std::optional<Likeness> best;
    for (std::size_t other = 0; other < others.size() && !(best && best->is_whole()); ++other) {
      if (forms[0] == forms[1] && other != column) continue;
      const Likeness likeness = compare_columns({own[column], others[other]}, may_search);
      if (!best || faults_of(likeness) < faults_of(*best)) best = likeness;
    }
    if (!best) best.emplace().uncovered = count_filled(own[column]);
    all.tally.add(best->tally);
    all.uncovered += best->uncovered;
    all.moved = all.moved && (best->agrees() || best->moved);
    all.moved_exactly = all.moved_exactly && (best->tally.unequal == 0 || best->moved_exactly);
    const bool reorders = best->shown && best->shown->overlay.reorders();
    if (2 * faults_of(*best) + (reorders ? 1 : 0) <= most_faults) continue;
    most_faults = 2 * faults_of(*best) + (reorders ? 1 : 0);
    all.shown = best->shown;
  }
  all.moved = all.moved && !all.agrees();
  return all;
}

Likeness Matcher::compare_in_place(const Contents& a, const Contents& b) {
  const trace::Form form = trace::infer_form({a, b});
  return compare_forms({a, b}, {form, form}, false);
}

Likeness Matcher::compare(const Contents& a, const Contents& b, const Both<std::uint32_t>& arrays) {
  subject_ = arrays;
  const Both<trace::Form> own = {trace::infer_form({a}), trace::infer_form({b})};
  std::vector<Both<trace::Form>> readings;
  if (a.bytes.size() == b.bytes.size()) {
    // B's values, which may be wrong, have a say only where A's are too few to tell.
    const trace::Form shared = own[0] == own[1] ? own[0] : trace::infer_form({a, b});
    const bool stays_real = shared.fields.size() > 1 || trace::is_real(shared.fields[0].type) ||
                            own[0].fields.size() > 1 || !trace::is_real(own[0].fields[0].type);
    readings.push_back(stays_real ? Both<trace::Form>{shared, shared}
                                  : Both<trace::Form>{own[0], own[0]});
  }
  if (readings.empty() || (own[0].fields.size() > 1 && !(own[0] == own[1])))
    readings.push_back(own);
  if (a.bytes.size() != b.bytes.size() && !(own[0] == own[1]) &&
      b.bytes.size() % own[0].stride == 0)
    readings.push_back({own[0], own[0]});
  if (own[0] == own[1] && own[0] == trace::plain_form(Scalar::i32)) {
    for (const Scalar narrow : {Scalar::i16, Scalar::i8}) {
      readings.push_back({trace::plain_form(narrow), trace::plain_form(narrow)});
    }
  }
  Likeness first = compare_forms({a, b}, readings[0], true);
  for (std::size_t reading = 1; reading < readings.size() && !first.agrees(); ++reading) {
    Likeness other = compare_forms({a, b}, readings[reading], true);
    const bool is_only_fit = !first.shown && other.shown && readings[reading][0] == own[0];
    if (other.is_whole() || is_only_fit) return other;
  }
  return first;
}

Likeness Matcher::cover(const Contents& a, const std::vector<Contents>& parts,
                        std::vector<bool>& used) {
  Likeness all;
  used.assign(parts.size(), false);
  for (const Column& column : columns_of(a, trace::infer_form({a}))) {
    std::vector<bool> covered(column.size());
    std::int64_t left = count_filled(column);
    for (std::size_t part = 0; part < parts.size() && left > 0; ++part) {
      for (const Column& other : columns_of(parts[part], trace::infer_form({parts[part]}))) {
        const std::optional<Overlay> overlay = find_part({column, other});
        if (!overlay) continue;
        std::vector<bool> with_it = covered;
        const Tally found = tally({{column, other}, *overlay}, rules_, &with_it);
        if (found.beyond > 0) continue;
        all.tally.add(found);
        covered = std::move(with_it);
        left = count_filled(column, covered);
        used[part] = true;
      }
    }
    all.uncovered += left;
  }
  return all;
}

}  // namespace parity::programs
