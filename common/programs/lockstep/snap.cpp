// An element may be off by the rounding of the array's largest, or of the terms that cancelled in
// it. That could hide a mistake in small elements. So none may be off by much more than the twin's
// are around it, and those that need the excuse must show no pattern.
#include "programs/lockstep/snap.hpp"

#include <utility>

#include "core/system/parallel.hpp"
#include "programs/lineup/folds.hpp"

namespace parity::programs {
namespace {

constexpr std::int64_t beyond_chance = 16;

/// The errors of some elements.
class Errors {
 public:
  void add(double a, double b) {
    // A uniform region makes the same error in each of its elements.
    if (a == 0 || std::abs(a - last_value_) < 1e-3 * std::abs(a)) return;
    const double error = (b - a) / a;
    ++distinct_;
    alike_ += std::abs(error - last_error_) < std::abs(error) / 64 && std::abs(b) > std::abs(a) / 16
                  ? 1
                  : 0;
    narrowed_ += b == static_cast<float>(b) && std::abs(error) < last_bit(float_digits) ? 1 : 0;
    last_value_ = a;
    last_error_ = error;
  }

  void add(const Errors& more) {
    distinct_ += more.distinct_;
    alike_ += more.alike_;
    narrowed_ += more.narrowed_;
  }

  /// As a wrong factor leaves them, or a pass through a float.
  bool show_pattern() const {
    return distinct_ >= beyond_chance && 10 * std::max(alike_, narrowed_) >= 9 * distinct_;
  }

 private:
  std::int64_t distinct_ = 0;
  std::int64_t alike_ = 0;
  std::int64_t narrowed_ = 0;
  double last_value_ = 0;
  double last_error_ = 0;
};

class Marker {
 public:
  Marker(const Both<Column>& columns, const Making& making, LazyScale& scale)
      : a_(columns[0]),
        b_(columns[1]),
        making_(making),
        shared_scale_(scale),
        terms_(making.terms != nullptr ? *making.terms : unknown_) {
    are_reals_ = trace::is_real(a_.type()) && trace::is_real(b_.type());
    const int digits = making.mixes_precisions ? float_digits : digits_of(a_.type());
    limit_ = rounding_limit(digits, making.summands);
    // Among many elements, the largest term nearby is seldom much too small.
    constexpr std::int64_t many = 64;
    limit_for_terms_ = a_.size() >= many
                           ? std::min(limit_, rounding_limit(float_digits, 1) * last_bit(digits) /
                                                  last_bit(float_digits))
                           : limit_;
  }

  Mark mark(const Both<std::int64_t>& at) {
    if (a_.is_unset(at[0]) || (a_.type() == b_.type() && a_.bits(at[0]) == b_.bits(at[1])))
      return Mark::same;
    if (a_.is_address(at[0]) && b_.is_address(at[1])) return Mark::same;
    const double a = a_.value(at[0]);
    const double b = b_.value(at[1]);
    if (!are_reals_) {
      const bool is_same = a_.type() == b_.type()
                               ? a_.bits_without_padding(at[0]) == b_.bits_without_padding(at[1])
                               : a == b;
      return is_same ? Mark::same : Mark::fresh;
    }
    if (a_.type() != b_.type() &&
        (a == b || (making_.mixes_precisions && b == static_cast<float>(a))))
      return Mark::same;
    if (std::isnan(a) && std::isnan(b)) return Mark::same;
    const double gap = std::abs(a - b);
    if (!(gap < HUGE_VAL) || b_.is_unset(at[1])) return Mark::fresh;
    if (a_.size() <= most_numbers && a_.type() == Scalar::f64)
      habit.add_word(at[0], a, b, terms_.has_moved(at[0]));
    if (gap <= limit_ * std::abs(a) && (gap == 0 || !is_subnormal(a)))
      return near(Mark::near, gap, size_beside(a));
    if (is_subnormal(a) && is_subnormal(b) && !has_tail()) return Mark::fresh;
    const double allowed = allowed_at(at[0], gap);
    if (gap > allowed && !has_vanished(b)) return Mark::fresh;
    // What is itself only rounding may well have a pattern.
    if (std::abs(a) > limit_ * terms_.at(at[0])) excuses_.add(a, b);
    if (is_beyond_twin(at[0], gap)) {
      ++beyond_twin_;
      // The twin misses the rounding of 1 - x for a tiny x, which is of the neighbours' size.
      if (gap > limit_ * terms_.around(at[0])) return Mark::fresh;
    }
    if (terms_.has_moved(at[0]) && gap > limit_ * terms_.at(at[0])) habit.add(a, b);
    const double plain = size_beside(a);
    const bool is_loose =
        terms_.are_known() && (!terms_.has_moved(at[0]) || gap > limit_ * terms_.at(at[0]));
    return near(is_loose ? Mark::loose : Mark::excused, gap,
                gap <= limit_ * plain ? std::max(plain, terms_.at(at[0]))
                : gap <= allowed      ? terms_.around(at[0])
                                      : making_.peak);
  }

  /// Takes in what another found in other elements.
  void add(const Marker& more) {
    excuses_.add(more.excuses_);
    habit.add(more.habit);
    beyond_twin_ += more.beyond_twin_;
    largest_near = std::max(largest_near, more.largest_near);
  }

  double allowed_at(std::int64_t index, double gap) {
    const double plain = limit_ * size_beside(a_.value(index));
    return gap <= plain ? plain : std::max(plain, limit_for_terms_ * terms_.around(index));
  }

  /// Whether the twin shows that rounding moves the element far less.
  bool is_beyond_twin(std::int64_t index, double gap) const {
    constexpr double beyond_twin = 16;
    return terms_.has_moved(index) && !is_subnormal(gap) && !making_.mixes_precisions &&
           gap > beyond_twin * disturbance_of(a_.type()) * terms_.at(index);
  }

  /// Another formula may lose more than the twin here and there, which leaves a doubt, but not all
  /// over.
  bool excuses_fail(std::int64_t compared) const {
    return !making_.was_snapped_early &&
           (excuses_.show_pattern() || beyond_twin_ > beyond_chance + compared / 8);
  }

  /// Whether the twin made just such a jump there, as when a value is on a threshold.
  bool is_tipped(std::int64_t index, double gap) const {
    const double jump = terms_.at(index) * disturbance_of(a_.type());
    return gap > jump / 2 && gap < 2 * jump;
  }

  double size_beside(double value) {
    if (scale_ < 0) scale_ = shared_scale_.get();
    return std::max(scale_, std::abs(value));
  }
  double relative(double gap) {
    return size_beside(0) > 0 ? gap / size_beside(0) : gap > 0 ? 1 : 0;
  }

  double limit() const { return limit_; }
  bool are_reals() const { return are_reals_; }
  bool knows_terms() const { return terms_.are_known(); }

  double largest_near = 0;
  Habit habit;

 private:
  Mark near(Mark mark, double gap, double size) {
    if (gap > largest_near * size) largest_near = gap / size;
    return mark;
  }

  double least_normal() const {
    return a_.type() == Scalar::f32 ? std::numeric_limits<float>::min()
                                    : std::numeric_limits<double>::min();
  }
  bool is_subnormal(double value) const { return std::abs(value) < least_normal(); }

  /// Integers and addresses read as subnormals. Reals come down to those by degrees.
  bool has_tail() {
    for (std::int64_t index = 0; !has_tail_ && index < a_.size(); ++index) {
      const double size = std::abs(a_.value(index));
      if (!is_subnormal(size) && size < 0x1p40 * least_normal()) has_tail_ = true;
    }
    has_tail_ = has_tail_.value_or(false);
    return *has_tail_;
  }

  /// Whether nothing but rounding is left of the whole array, as of forces that balance.
  bool has_vanished(double b) { return size_beside(b) <= limit_ * making_.peak; }

  const Column& a_;
  const Column& b_;
  const Making& making_;
  LazyScale& shared_scale_;
  inline static const Terms unknown_;
  const Terms& terms_;
  Errors excuses_;  ///< of the elements that are near only by an excuse
  std::int64_t beyond_twin_ = 0;
  bool are_reals_;
  double limit_;
  double limit_for_terms_;
  double scale_ = -1;
  std::optional<bool> has_tail_;
};

/// Calls `visit` with each element's place in the overlay's order, and in the two columns.
template <class Visit>
void for_each_marked(const Overlay& overlay, const Both<std::int64_t>& range,
                     const std::vector<Mark>& marks, Mark least, const Visit& visit) {
  std::size_t first = range[0];
  overlay.for_rows_between(range[0], range[1], [&](const Row& row) {
    for (std::int64_t place = 0; place < row.length; ++place) {
      if (marks[first + place] >= least) visit(first + place, row.at(place));
    }
    first += row.length;
    return true;
  });
}

/// How many elements from `place` on are surely the same, at a glance.
std::int64_t run_of_same(const Both<Column>& columns, const Row& row, std::int64_t place) {
  constexpr std::int64_t run = 64;
  const bool is_plain = row.stride[0] == 1 && row.stride[1] == 1 && columns[0].is_dense() &&
                        columns[1].is_dense() && columns[0].type() == columns[1].type();
  if (place % run != 0 || place + run > row.length || !is_plain) return 0;
  const Both<std::int64_t> at = row.at(place);
  return std::memcmp(columns[0].address_of(at[0]), columns[1].address_of(at[1]),
                     run * columns[0].width()) == 0
             ? run
             : 0;
}

bool is_in_stretch(const Column& column, std::int64_t index) {
  const std::uint64_t bits = column.bits(index);
  return bits == 0 || (index > 0 && index + 1 < column.size() && bits == column.bits(index - 1) &&
                       bits == column.bits(index + 1));
}

bool is_excused(Mark mark) { return mark == Mark::excused || mark == Mark::loose; }

/// Marks the elements of the range, and counts the near and the fresh ones.
Gap mark_piece(const Laid& laid, const Both<std::int64_t>& range, Marker& marker,
               std::vector<Mark>& marks) {
  const Both<Column>& columns = laid.columns;
  Gap gap;
  std::size_t first = range[0];
  laid.overlay.for_rows_between(range[0], range[1], [&](const Row& row) {
    for (std::int64_t place = 0; place < row.length; ++place) {
      if (const std::int64_t run = run_of_same(columns, row, place); run > 0) {
        gap.blank += is_in_stretch(columns[0], row.at(place + run / 2)[0]) ? run : 0;
        place += run - 1;
      } else if (const Mark mark = marker.mark(row.at(place)); mark == Mark::same) {
        gap.blank += is_in_stretch(columns[0], row.at(place)[0]) ? 1 : 0;
      } else {
        marks[first + place] = mark;
        ++(mark == Mark::fresh ? gap.fresh : gap.near);
        gap.excused += is_excused(mark) ? 1 : 0;
        gap.loose += mark == Mark::loose ? 1 : 0;
      }
    }
    first += row.length;
    return true;
  });
  return gap;
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

}  // namespace

void Gap::add(const Gap& more) {
  if (more.distance > distance || (fresh == 0 && more.near_distance > near_distance))
    rounding = more.rounding;
  compared += more.compared;
  blank += more.blank;
  near += more.near;
  excused += more.excused;
  loose += more.loose;
  fresh += more.fresh;
  leaps += more.leaps;
  one_sided += more.one_sided;
  near_distance = std::max(near_distance, more.near_distance);
  distance = std::max(distance, more.distance);
  is_sure = is_sure || more.is_sure;
  is_gross = is_gross || more.is_gross;
  signature += more.signature;
  habit.add(more.habit);
}

Snap::Snap(Laid laid, const Making& making, const FarOff& before, FarOff& now)
    : laid_(std::move(laid)) {
  const Both<Column>& columns = laid_.columns;
  LazyScale scale(columns[0]);
  Marker marker(columns, making, scale);
  marks_.resize(laid_.overlay.size());
  const Pieces pieces(laid_.overlay.size());
  std::mutex totals;
  pieces.for_each([&](std::int64_t /*piece*/, std::int64_t first, std::int64_t end) {
    Marker own(columns, making, scale);
    const Gap found = mark_piece(laid_, {first, end}, own, marks_);
    const std::lock_guard lock(totals);
    marker.add(own);
    gap_.add(found);
  });
  gap_.compared = laid_.overlay.size();
  // Which of those were far off already is found below.
  const bool has_far = std::exchange(gap_.fresh, 0) > 0;
  if (gap_.near == 0 && !has_far) {
    marks_.clear();
    return;
  }
  gap_.near_distance = marker.largest_near;
  gap_.rounding = marker.limit();
  if (!making.mixes_precisions) gap_.habit = marker.habit;

  const bool shows_pattern = marker.excuses_fail(gap_.compared);
  if (!has_far && !shows_pattern) return;
  const int digits = digits_of(columns[0].type());
  std::int64_t tipped = 0;
  std::int64_t narrowed = 0;
  Errors like_jumps;
  auto known = before.begin();
  double excess = 0;
  bool are_last_bits = true;
  for_each_marked(
      laid_.overlay, {0, gap_.compared}, marks_, shows_pattern ? Mark::excused : Mark::fresh,
      [&](std::size_t place, const Both<std::int64_t>& at) {
        gap_.near -= is_excused(marks_[place]) ? 1 : 0;
        const std::uint64_t hash =
            mixed(mixed(mixed(0, columns[1].offset_of(at[1]) + 1), columns[0].bits(at[0])),
                  columns[1].bits(at[1]));
        // The place leads, so that they come in order.
        now.push_back(place << 30 | hash >> 34);
        while (known != before.end() && *known < now.back()) ++known;
        marks_[place] = known != before.end() && *known == now.back() ? Mark::known : Mark::fresh;
        if (marks_[place] == Mark::known) return;
        ++gap_.fresh;
        gap_.signature += hash;
        gap_.one_sided += columns[0].bits(at[0]) == 0 || columns[1].bits(at[1]) == 0 ? 1 : 0;
        are_last_bits = are_last_bits && columns[0].may_be_last_bits(at[0]) &&
                        columns[1].may_be_last_bits(at[1]);
        const double gap = std::abs(columns[0].value(at[0]) - columns[1].value(at[1]));
        narrowed += is_narrowed(columns[0].value(at[0]), columns[1].value(at[1])) ? 1 : 0;
        if (marker.is_tipped(at[0], gap)) {
          ++tipped;
          if (gap > root_limit(digits) * std::abs(columns[0].value(at[0]))) ++gap_.leaps;
          like_jumps.add(columns[0].value(at[0]), columns[1].value(at[1]));
        }
        const double distance = gap < HUGE_VAL ? marker.relative(gap) : HUGE_VAL;
        if (distance <= gap_.distance && excess > beyond_doubt) return;
        const double allowed = marker.are_reals() ? marker.allowed_at(at[0], gap) : 0;
        excess = std::max(excess, gap < HUGE_VAL && allowed > 0 ? gap / allowed : HUGE_VAL);
        if (distance > gap_.distance)
          std::tie(gap_.distance, gap_.rounding) = std::pair(distance, marker.relative(allowed));
      });
  // A wrong factor may be as large as the twin's disturbance by chance.
  if (like_jumps.show_pattern()) tipped = 0;
  // Without the twin, cancellation is not known, but seldom takes more than half of the digits.
  const double least_excess = marker.knows_terms() ? beyond_doubt : 1 / std::sqrt(last_bit(digits));
  gap_.is_sure =
      gap_.fresh > 0 && !are_last_bits &&
      (shows_pattern || !marker.are_reals() || (excess > least_excess && 4 * tipped < gap_.fresh));
  gap_.is_gross = gap_.is_sure && gap_.distance > root_limit(digits);
  // Neither a threshold nor a root leaves just the float that is nearest.
  if (digits == double_digits && gap_.fresh > 0 && 10 * narrowed >= 9 * gap_.fresh)
    gap_.is_sure = gap_.is_gross = true;
}

void Snap::apply(const Contents& b, char* bytes, Mark furthest) const {
  const Column& from = laid_.columns[0];
  const Column& to = laid_.columns[1];
  const auto give = [&](std::size_t place, const Both<std::int64_t>& at) {
    const std::size_t offset = to.offset_of(at[1]);
    if (marks_[place] > furthest || marks_[place] == Mark::known ||
        ((marks_[place] == Mark::fresh || !to.is_dense()) && is_in_address(b, offset)))
      return;
    if (from.type() == to.type()) {
      std::memcpy(bytes + offset, from.address_of(at[0]), to.width());
    } else {
      store(from.value(at[0]), to.type(), bytes + offset);
    }
  };
  Pieces(static_cast<std::int64_t>(marks_.size()))
      .for_each([&](std::int64_t /*piece*/, std::int64_t first, std::int64_t end) {
        for_each_marked(laid_.overlay, {first, end}, marks_, Mark::near, give);
      });
}

}  // namespace parity::programs
