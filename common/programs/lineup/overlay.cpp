// Each candidate is tried at a few places. The best is then checked in full, and the places where
// it fails join those few, until no candidate does better.
#include "programs/lineup/overlay.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "programs/lineup/distance.hpp"
#include "programs/lineup/overlay_candidates.hpp"

namespace parity::programs {
namespace {

constexpr float full_marks = 6;
constexpr float rough_agreement = 2.5;

class OverlayFinder {
 public:
  OverlayFinder(const Both<Column>& columns, bool tries_grids)
      : columns_(columns),
        tries_grids_(tries_grids),
        side_(columns[0].size() <= columns[1].size() ? 0 : 1),
        own_(columns[side_]),
        other_(columns[1 - side_]),
        negligible_(1e-6 * own_.scale()),
        is_real_(trace::is_real(own_.type()) && trace::is_real(other_.type())),
        sizes_{likely_sizes(columns[0]), likely_sizes(columns[1])} {}

  std::optional<Overlay> find() {
    constexpr int most_rounds = 5;
    choose_probes();
    if (probes_.empty() || other_.size() == 0) return std::nullopt;
    const std::size_t first_probes = probes_.size();
    std::optional<Overlay> best;
    for (int round = 0; round < most_rounds; ++round) {
      // Two sizes make so many grids that a pass over the values pays.
      const float to_hope_for = tries_grids_ && other_.size() != own_.size()
                                    ? most_marks()
                                    : full_marks * static_cast<float>(probes_.size());
      if (round == 0 && to_hope_for < rough_agreement * first_probes) break;
      const std::optional<Overlay> found = best_candidate(to_hope_for);
      if (!found || found == best) break;
      best = found;
      if (!add_failures(*best)) break;
    }
    probes_.resize(first_probes);
    return best && marks_of(*best, 0) >= rough_agreement * first_probes ? best : std::nullopt;
  }

 private:
  /// Places where the values change, since a constant stretch fits any overlay.
  void choose_probes() {
    constexpr std::size_t most = 64;
    std::int64_t every = 1;
    std::int64_t seen = 0;
    std::int64_t due = 0;
    std::uint64_t before = 0;
    for (std::int64_t place = 0; place < own_.size(); ++place) {
      const std::uint64_t bits = own_.bits(place);
      const bool is_edge = std::exchange(before, bits) != bits || place + 1 == own_.size() ||
                           bits != own_.bits(place + 1);
      if (!is_edge || bits == 0 || seen++ < due) continue;
      due += every;
      probes_.push_back(place);
      if (probes_.size() < most) continue;
      // A third are kept, so that they do not all fall in one column of a grid.
      for (std::size_t kept = 0; 3 * kept < most; ++kept) probes_[kept] = probes_[3 * kept];
      probes_.resize(most / 3 + 1);
      every *= 3;
      due = (due + every - 1) / every * every;
    }
  }

  float digits_between(std::int64_t own, std::int64_t other) const {
    return digits_of_values(own_.value(own), other_.value(other));
  }
  float digits_of_values(double a, double b) const {
    if (a == b || (std::isnan(a) && std::isnan(b))) return full_marks;
    if (!is_real_ || !std::isfinite(a - b)) return 0;
    return std::min(full_marks, digits_at(std::abs(a - b) / (std::abs(a) + negligible_)));
  }

  /// What the probes would get if each lay on the nearest value that the other has anywhere.
  float most_marks() const {
    std::vector<double> values;
    for (const std::int64_t probe : probes_) {
      if (!std::isnan(own_.value(probe))) values.push_back(own_.value(probe));
    }
    std::sort(values.begin(), values.end());
    // For each gap between two probes.
    std::vector<double> least(values.size() + 1, HUGE_VAL);
    std::vector<double> greatest(values.size() + 1, -HUGE_VAL);
    for (std::int64_t place = 0; place < other_.size(); ++place) {
      if (place > 0 && other_.bits(place) == other_.bits(place - 1)) continue;
      const double value = other_.value(place);
      const auto gap = std::lower_bound(values.begin(), values.end(), value) - values.begin();
      least[gap] = std::min(least[gap], value);
      greatest[gap] = std::max(greatest[gap], value);
    }
    float marks = full_marks * static_cast<float>(probes_.size() - values.size());
    for (auto value = values.begin(); value != values.end(); ++value) {
      const auto above = value - values.begin() + 1;
      marks += std::max(
          digits_of_values(*value, *std::max_element(greatest.begin(), greatest.begin() + above)),
          digits_of_values(*value, *std::min_element(least.begin() + above, least.end())));
    }
    return marks;
  }

  /// Gives up once it can no longer pass `to_beat`.
  float marks_of(const Overlay& overlay, float to_beat) const {
    float marks = full_marks * static_cast<float>(probes_.size());
    // If most of the first few fail, so would too many of the rest.
    constexpr std::ptrdiff_t first_few = 6;
    const float full = marks;
    for (auto probe = probes_.rbegin(); probe != probes_.rend() && marks > to_beat; ++probe) {
      if (to_beat > 0 && probe - probes_.rbegin() == first_few &&
          full - marks > 0.75F * full_marks * first_few)
        return 0;
      const std::optional<std::int64_t> place = overlay.opposite(side_, *probe);
      marks -= full_marks - (place ? digits_between(*probe, *place) : 0);
    }
    return marks;
  }

  /// A stretch at any offset, as an array has in a pool, found by where one value turns up.
  template <class Consider>
  void for_each_offset(const Consider& consider) const {
    constexpr int most = 256;
    const std::int64_t spare = other_.size() - own_.size();
    const std::int64_t probe = probes_[probes_.size() / 2];
    int found = 0;
    for (std::int64_t offset = 1; offset <= spare && found < most; ++offset) {
      if (digits_between(probe, probe + offset) < full_marks - 1) continue;
      Overlay overlay = Overlay::identity(own_.size());
      overlay.offset[1 - side_] = offset;
      consider(overlay);
      ++found;
    }
  }

  std::optional<Overlay> best_candidate(float to_hope_for) const {
    std::optional<Overlay> best;
    float most = static_cast<float>(probes_.size());
    const auto consider = [&](const Overlay& overlay) {
      if (most >= to_hope_for) return;
      const float marks = marks_of(overlay, most);
      if (marks <= most) return;
      best = overlay;
      most = marks;
    };
    const auto fits = [&](const Both<std::int64_t>& at) {
      return digits_between(at[side_], at[1 - side_]) >= rough_agreement;
    };
    for (const std::int64_t size_a : sizes_[0]) {
      for (const std::int64_t size_b : sizes_[1]) {
        for_each_part({size_a, size_b}, consider);
        if (tries_grids_ && most < to_hope_for) for_each_grid({size_a, size_b}, consider);
        if (tries_grids_ && most < to_hope_for && size_a == size_b)
          for_each_reversal(size_a, fits, consider);
      }
    }
    for_each_offset(consider);
    return best;
  }

  bool add_failures(const Overlay& overlay) {
    constexpr std::size_t most = 16;
    const std::size_t before = probes_.size();
    std::int64_t failures = 0;
    std::int64_t next_taken = 1;
    overlay.for_each_row([&](const Row& row) {
      for (std::int64_t place = 0; place < row.length; ++place) {
        const Both<std::int64_t> at = row.at(place);
        if (digits_between(at[side_], at[1 - side_]) >= full_marks - 2 || ++failures < next_taken) {
          continue;
        }
        probes_.push_back(at[side_]);
        next_taken *= 2;
      }
      return probes_.size() < before + most;
    });
    return failures > 0;
  }

  const Both<Column>& columns_;
  bool tries_grids_;
  int side_;  ///< the smaller, all of whose elements should have a place
  const Column& own_;
  const Column& other_;
  double negligible_;
  bool is_real_;
  Both<std::vector<std::int64_t>> sizes_;
  std::vector<std::int64_t> probes_;
};

/// One comparison meets the same values in each of its passes and runs.
std::optional<Overlay> find_once(const Both<Column>& columns, bool tries_grids) {
  static std::mutex mutex;
  static std::map<std::tuple<std::size_t, std::size_t, bool>, std::optional<Overlay>> found;
  const std::tuple key(columns[0].hash(), columns[1].hash(), tries_grids);
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = found.try_emplace(key);
  if (is_new) entry->second = OverlayFinder(columns, tries_grids).find();
  return entry->second;
}

}  // namespace

bool Overlay::reorders() const { return !std::is_sorted(strides[1].rbegin(), strides[1].rend()); }

std::optional<std::int64_t> Overlay::opposite(int side, std::int64_t index) const {
  const std::vector<std::int64_t>& own = strides[side];
  std::int64_t rest = index - offset[side];
  std::int64_t found = offset[1 - side];
  std::int64_t above = std::numeric_limits<std::int64_t>::max();
  for (std::size_t taken = 0; taken < shape.size() && rest >= 0; ++taken) {
    std::size_t axis = shape.size();
    for (std::size_t other = 0; other < shape.size(); ++other) {
      if (own[other] < above && (axis == shape.size() || own[other] > own[axis])) axis = other;
    }
    if (axis == shape.size()) return std::nullopt;
    above = own[axis];
    // Many processors divide doubles several times faster, and no index is too large for one.
    const auto place =
        above == 1
            ? rest
            : static_cast<std::int64_t>(static_cast<double>(rest) / static_cast<double>(above));
    if (place >= shape[axis]) return std::nullopt;
    found += place * strides[1 - side][axis];
    rest -= place * above;
  }
  return rest == 0 ? std::optional(found) : std::nullopt;
}

Array Overlay::gather(int side, const Column& column, Type type) const {
  Array grid(type, shape);
  visit_type(type, [&](auto element) {
    auto* next = grid.data<decltype(element)>();
    for_each_row([&](const Row& row) {
      for (std::int64_t place = 0; place < row.length; ++place) {
        const std::int64_t index = row.at(place)[side];
        *next++ = column.type() == Scalar::i64
                      ? static_cast<decltype(element)>(column.bits(index))
                      : static_cast<decltype(element)>(column.value(index));
      }
      return true;
    });
  });
  return grid;
}

Type common_type(const Both<Column>& columns) {
  const Both<Scalar> types = {columns[0].type(), columns[1].type()};
  if (types[0] == Scalar::f32 && types[1] == Scalar::f32) return Type::f32;
  if (trace::is_real(types[0]) || trace::is_real(types[1])) return Type::f64;
  return std::max(columns[0].width(), columns[1].width()) == 8 ? Type::i64 : Type::i32;
}

std::optional<Overlay> find_overlay(const Both<Column>& columns) {
  return find_once(columns, true);
}

std::optional<Overlay> find_part(const Both<Column>& columns) { return find_once(columns, false); }

}  // namespace parity::programs
