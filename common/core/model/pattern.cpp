#include "core/model/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <string_view>

#include "parity/difference.hpp"

namespace parity {
namespace {

constexpr std::int64_t pattern_samples = 256;
/// Fewer large differences than this fit a movement or a seam by chance.
constexpr std::int64_t fewest_for_pattern = 8;
constexpr std::int64_t widest_halo = 4;
/// A block's worth: what a missing last block leaves undone.
constexpr std::int64_t widest_tail = 1024;
constexpr std::int64_t shortest_tile = 16;

/// Spread over the whole array, in no step with its rows.
std::vector<std::int64_t> spread_indices(std::int64_t size) {
  constexpr double golden = 0.6180339887498949;
  std::vector<std::int64_t> indices;
  for (std::int64_t k = 0; k < std::min(size, pattern_samples); ++k) {
    const double unit = std::fmod(static_cast<double>(k) * golden, 1);
    indices.push_back(size <= pattern_samples ? k : static_cast<std::int64_t>(unit * size));
  }
  return indices;
}

template <class T>
double typical_magnitude(const T* values, std::int64_t size) {
  std::vector<double> magnitudes;
  for (const std::int64_t i : spread_indices(size)) {
    if (values[i] != 0 && std::isfinite(values[i])) magnitudes.push_back(std::abs(1.0 * values[i]));
  }
  std::sort(magnitudes.begin(), magnitudes.end());
  return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

template <class T>
double scaled_distance(T left, T right, double scale) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return 0;
  if (!std::isfinite(left) || !std::isfinite(right)) return std::numeric_limits<double>::infinity();
  const long double a = left;
  const long double b = right;
  return static_cast<double>(std::abs(a - b) / std::max({std::abs(a), std::abs(b), 1.0L * scale}));
}

/// What its lowest set bit is worth. Zero may be all that is left of any two terms.
double grain_of(double value) {
  if (value == 0 || !std::isfinite(value))
    return value == 0 ? std::numeric_limits<double>::max() : 0;
  int exponent = 0;
  const auto significand =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), double_digits));
  return std::ldexp(static_cast<double>(significand & (0 - significand)), exponent - double_digits);
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// Zero and -1 are too common to be taken for poison.
template <class T>
bool is_filled(T value) {
  const std::string_view bytes = bytes_of(value);
  return sizeof(T) > 1 && bytes[0] != '\0' && bytes[0] != '\xff' &&
         bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
}

/// Where in an array some elements lie. They are added in rising order.
class Whereabouts {
 public:
  explicit Whereabouts(const Shape& shape)
      : shape_(shape), place_(shape.size()), low_(shape), high_(shape.size()) {
    for (const std::int64_t extent : shape) {
      std::int64_t tile = widest_tail * widest_halo;
      while (2 * tile > extent && tile >= shortest_tile) tile /= 2;
      tiles_.push_back(tile);
    }
  }

  void add(std::int64_t index) {
    if (shape_.empty()) return;
    place_.back() += index - last_;
    if (place_.back() >= shape_.back()) place_ = coordinates(shape_, index);
    last_ = index;
    ++count_;
    bool at_edge = false;
    for (std::size_t d = 0; d < shape_.size(); ++d) {
      low_[d] = std::min(low_[d], place_[d]);
      high_[d] = std::max(high_[d], place_[d]);
      at_edge |= near_end(place_[d], shape_[d]);
      std::int64_t& tile = tiles_[d];
      while (tile >= shortest_tile && !near_end(place_[d] & (tile - 1), tile)) tile /= 2;
    }
    at_edges_ &= at_edge;
  }

  void describe(Pattern& pattern) const {
    double box = 1;
    for (std::size_t d = 0; d < shape_.size(); ++d) box *= high_[d] - low_[d] + 1;
    const auto found = [&](const char* place, std::size_t d, std::int64_t width) {
      pattern.place = place;
      pattern.dimension = static_cast<int>(d);
      pattern.width = width;
    };
    for (std::size_t d = 0; d < shape_.size(); ++d) {
      const std::int64_t width = high_[d] - low_[d] + 1;
      if (2.0 * count_ < box || width > std::min(widest_tail, shape_[d] / 4)) continue;
      if (high_[d] == shape_[d] - 1) return found("end", d, width);
      if (low_[d] == 0) return found("start", d, width);
    }
    if (count_ > 0 && at_edges_) return found("edges", 0, 0);
    for (std::size_t d = 0; d < shape_.size() && count_ >= fewest_for_pattern; ++d) {
      if (tiles_[d] >= shortest_tile && high_[d] - low_[d] >= tiles_[d]) {
        return found("seams", d, tiles_[d]);
      }
    }
  }

 private:
  static bool near_end(std::int64_t place, std::int64_t extent) {
    return std::min(place, extent - 1 - place) < std::min(widest_halo, extent / 8);
  }

  Shape shape_;
  Shape place_;
  Shape low_;
  Shape high_;
  Shape tiles_;  ///< the longest power of two whose seams hold every element so far
  std::int64_t last_ = 0;
  std::int64_t count_ = 0;
  bool at_edges_ = true;
};

/// Where an element goes if the array is laid out with its dimensions reversed.
std::int64_t reversed_index(const Shape& shape, std::int64_t index) {
  std::int64_t reversed = 0;
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    reversed = reversed * *extent + index % *extent;
    index /= *extent;
  }
  return reversed;
}

/// Along each dimension alone, and along all at once, as from a lower bound of 1 taken for 0.
std::vector<Shape> likely_shifts(std::size_t rank) {
  std::vector<Shape> shifts;
  for (std::int64_t step = 1; step <= widest_halo; ++step) {
    for (const std::int64_t by : {step, -step}) {
      for (std::size_t d = 0; d < rank; ++d) shifts.emplace_back(rank)[d] = by;
      if (rank > 1) shifts.emplace_back(rank, by);
    }
  }
  return shifts;
}

/// `same(i, j)` says whether the left's element i is the right's j. A movement must fit both the
/// elements that differ and the array as a whole, or a front that is one cell late would pass.
void find_movement(const Shape& shape, const std::vector<std::int64_t>& differing,
                   const std::function<bool(std::int64_t, std::int64_t)>& same, Pattern& pattern) {
  const std::int64_t size = element_count(shape);
  const auto fits = [&](const auto& source_of) {
    const auto mostly = [&](const std::vector<std::int64_t>& indices) {
      const auto hits = std::count_if(indices.begin(), indices.end(), [&](std::int64_t index) {
        const std::int64_t source = source_of(index);
        return source >= 0 && source < size && same(source, index);
      });
      return 5.0 * hits >= 4.0 * indices.size();
    };
    return mostly(differing) && mostly(spread_indices(size));
  };
  for (const Shape& from : {shape, Shape(shape.rbegin(), shape.rend())}) {
    if (!fits([&](std::int64_t index) { return reversed_index(from, index); })) continue;
    pattern.movement = "transposed";
    return;
  }
  for (const Shape& shift : likely_shifts(shape.size())) {
    std::int64_t offset = 0;
    for (std::size_t d = 0; d < shape.size(); ++d) offset = offset * shape[d] + shift[d];
    if (!fits([&](std::int64_t index) { return index + offset; })) continue;
    pattern.movement = "shifted";
    pattern.shift = shift;
    return;
  }
}

template <class T>
Pattern pattern_in(const T* left, const T* right, const Shape& shape) {
  const std::int64_t size = element_count(shape);
  Pattern pattern;
  pattern.digits = std::is_floating_point_v<T> ? std::numeric_limits<T>::digits : 0;
  pattern.typical = std::min(typical_magnitude(left, size), typical_magnitude(right, size));
  const double limit = rounding_limit(pattern.digits);

  Whereabouts whereabouts(shape);
  std::vector<std::int64_t> sample;
  std::int64_t next_sampled = 1;
  std::size_t unordered_difference = 0;
  for (std::int64_t i = 0; i < size; ++i) {
    if (left[i] == right[i]) continue;
    const double distance = scaled_distance(left[i], right[i], pattern.typical);
    pattern.distance = std::max(pattern.distance, distance);
    if (distance <= limit) {
      pattern.cancelled += scaled_distance(left[i], right[i], 0) > limit;
      continue;
    }
    const std::hash<std::string_view> hash;
    unordered_difference += hash(bytes_of(left[i])) - hash(bytes_of(right[i]));
    pattern.filled += is_filled(left[i]) || is_filled(right[i]);
    if constexpr (std::is_floating_point_v<T>)
      pattern.coarse +=
          std::abs(left[i] - right[i]) <= std::max(grain_of(left[i]), grain_of(right[i]));
    whereabouts.add(i);
    if (++pattern.large < next_sampled) continue;
    sample.push_back(i);
    next_sampled += 1 + next_sampled / 8;
  }
  if (pattern.large == 0) return pattern;

  whereabouts.describe(pattern);
  if (unordered_difference == 0) pattern.movement = "permuted";
  if (pattern.large >= fewest_for_pattern) {
    const auto same = [&](std::int64_t i, std::int64_t j) {
      return scaled_distance(left[i], right[j], pattern.typical) <= limit;
    };
    find_movement(shape, sample, same, pattern);
  }
  return pattern;
}

}  // namespace

Pattern pattern_of(const Array& left, const Array& right) {
  return visit_type(left.type(), [&](auto element) {
    using T = decltype(element);
    return pattern_in(left.data<T>(), right.data<T>(), left.shape());
  });
}

bool is_rounding(const Mismatch& mismatch) {
  const std::optional<Pattern>& pattern = mismatch.pattern;
  return pattern && pattern->large == 0 && 2 * pattern->cancelled <= mismatch.count;
}

}  // namespace parity
