// An array is read as halves of 4 bytes. A lane is the halves at one place of a repeating element,
// and each lane is told from how its halves would read as floats.
#include "programs/trace/form.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <set>

#include "programs/trace/format.hpp"

namespace parity::trace {
namespace {

constexpr std::size_t most_lanes = 64;
constexpr std::size_t most_samples = 4096;

/// As a float, `small` is a subnormal or a negative integer, and `special` an infinity, a NaN or
/// the like of FLT_MAX. Random bits are `tiny` and `huge` a quarter of the time each.
enum Size : std::uint8_t { small, tiny, middling, huge, special, sizes };

Size size_as_float(std::uint32_t half) {
  const std::uint32_t exponent = half >> 23 & 0xff;
  if (exponent == 0 || half > 0xfff80000) return small;
  if (exponent >= 0xfc) return special;
  return exponent < 64 ? tiny : exponent < 192 ? middling : huge;
}

/// A half that is not blank, with the one that follows it.
struct Sample {
  std::size_t place;
  std::uint32_t half;
  std::uint32_t next;
  bool starts_address;
};

/// Short runs from all over the arrays, each beginning at something that is not blank.
std::vector<Sample> sample_halves(const std::vector<Contents>& arrays) {
  constexpr std::size_t run = 2 * most_lanes;
  constexpr std::uint32_t minus_zero = 0x80000000;
  std::vector<Sample> samples;
  for (const Contents& array : arrays) {
    const std::size_t halves = array.bytes.size() / 4;
    const auto half_at = [&](std::size_t place) {
      std::uint32_t half = 0;
      if (place < halves) std::memcpy(&half, array.bytes.data() + 4 * place, 4);
      return half == unset_half(array.fill) || half == minus_zero ? 0 : half;
    };
    const std::size_t gap = std::max(run, halves / (most_samples / run));
    for (std::size_t start = 0; start < halves; start += gap) {
      const auto repeats = [&] {
        const char* bytes = array.bytes.data() + 4 * start;
        return start + run < halves && std::memcmp(bytes, bytes + 4, 4 * run) == 0;
      };
      while (start < halves && half_at(start) == 0) start += repeats() ? run : 1;
      start -= start % 2;
      for (std::size_t place = start; place < std::min(halves, start + run); ++place) {
        const std::uint32_t next = half_at(place + 1);
        const std::uint64_t word = std::uint64_t{next} << 32 | half_at(place);
        if (half_at(place) == 0) continue;
        samples.push_back({place, half_at(place), next,
                           place % 2 == 0 && array.regions != nullptr && next != 0 &&
                               array.regions->holds(word)});
      }
    }
  }
  return samples;
}

/// Bits that a half's size takes to state once its lane is known, with a price for each lane.
double cost_of_lanes(const std::vector<Sample>& samples, std::size_t lanes) {
  std::vector<std::array<double, sizes + 1>> counts(lanes);
  for (const Sample& sample : samples) {
    ++counts[sample.place % lanes][sample.starts_address ? sizes : size_as_float(sample.half)];
  }
  const auto all = static_cast<double>(samples.size());
  double bits = static_cast<double>(lanes) * (std::log2(all) + 0.002 * all);
  for (const auto& lane : counts) {
    double total = 0;
    for (const double count : lane) total += count;
    for (const double count : lane) bits += count > 0 ? count * std::log2(total / count) : 0;
  }
  return bits;
}

class Lane {
 public:
  void add(const Sample& sample) {
    samples_.push_back(sample);
    ++counts_[size_as_float(sample.half)];
  }
  /// Call after the last `add`.
  void finish() {
    for (const Sample& sample : samples_) distinct_.push_back(sample.half);
    std::sort(distinct_.begin(), distinct_.end());
    distinct_.erase(std::unique(distinct_.begin(), distinct_.end()), distinct_.end());
  }

  std::size_t size() const { return samples_.size(); }
  bool is_blank() const { return samples_.empty(); }
  bool holds_addresses() const {
    return share_where([](const Sample& sample) { return sample.starts_address; }) > 0.9;
  }
  bool is_sign_of_integer() const {
    return std::all_of(samples_.begin(), samples_.end(),
                       [](const Sample& sample) { return sample.half == 0xffffffff; });
  }
  bool holds_small_integers() const { return share(small) > 0.9; }

  /// Doubles that miss round numbers by a few last bits have small lower halves too. That shows
  /// where one falls short, and so borrows from its upper half. A -1 beside FLT_MAX is no such
  /// sign.
  bool holds_last_bits() const {
    const auto is_negative = [](const Sample& own) { return own.half >> 31 != 0; };
    const auto is_small = [](const Sample& own) { return size_as_float(own.half) == small; };
    const auto is_near_round = [&](const Sample& own) {
      return (own.next + (is_negative(own) ? 1 : 0)) % 256 == 0;
    };
    return share_where([&](const Sample& own) { return is_small(own) == is_near_round(own); }) >
               0.9 &&
           share_where([&](const Sample& own) {
             return is_small(own) && is_negative(own) && is_near_round(own) &&
                    size_as_float(own.next) == middling;
           }) > 0;
  }

  /// As integers up to a billion are, whose bits would otherwise pass for floats near zero.
  bool is_evenly_spread() const {
    if (share(small) + share(tiny) < 0.3 || distinct_.size() < 16 || *distinct_.rbegin() >> 31 != 0)
      return false;
    const std::uint64_t end = std::uint64_t{*distinct_.rbegin()} + 1;
    for (std::uint64_t quarter = 0; quarter < 4; ++quarter) {
      const double part = share_where(
          [&](const Sample& own) { return 4 * std::uint64_t{own.half} / end == quarter; });
      if (part < 0.15 || part > 0.35) return false;
    }
    return true;
  }

  bool holds_floats() const { return holds_reals() && !is_evenly_spread(); }
  /// Floats, or the upper halves of doubles.
  bool holds_reals() const {
    const bool is_noise = share(tiny) > 0.08 && share(huge) > 0.08;
    return share(middling) + share(huge) + share(special) > 0 && !holds_small_integers() &&
           !is_noise;
  }

  /// The lower half of a double is noise, or is mostly zeros, or takes few values, which the upper
  /// never takes. Doubles that are nearly equal would hide the noise, so each upper half counts
  /// once. Gives nothing if there are too few values to be sure.
  std::optional<bool> holds_floats_below(const Lane& upper) const {
    constexpr std::size_t beyond_chance = 16;
    const Lane apart = one_for_each_next();
    const auto is_unlike_upper = [&](Size size) {
      return apart.share(size) > upper.share(size) + 0.1;
    };
    const auto is_round = [](const Sample& own) { return own.half % (1U << 16) == 0; };
    if (apart.distinct_.size() < beyond_chance) return std::nullopt;
    return apart.holds_reals() && !is_unlike_upper(huge) && !is_unlike_upper(tiny) &&
           apart.share_where(is_round) < upper.share_where(is_round) + 0.5;
  }

  /// For a lane of few values.
  bool is_like(const Lane& upper) const {
    constexpr std::size_t few = 3;
    if (!holds_reals()) return false;
    if (share_where([&](const Sample& own) {
          return std::binary_search(upper.distinct_.begin(), upper.distinct_.end(), own.half);
        }) > 0.5)
      return true;
    const auto is_like_next = [](const Sample& own) {
      const auto exponent = [](std::uint32_t half) { return static_cast<int>(half >> 23 & 0xff); };
      return own.next == 0 || std::abs(exponent(own.half) - exponent(own.next)) <= 12;
    };
    return one_for_each_next().distinct_.size() >= few && 2 * size() > upper.size() &&
           share_where(is_like_next) == 1;
  }

 private:
  Lane one_for_each_next() const {
    Lane apart;
    std::vector<Sample> sorted = samples_;
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const Sample& a, const Sample& b) { return a.next < b.next; });
    for (const Sample& own : sorted) {
      if (own.next == 0 || apart.is_blank() || apart.samples_.back().next != own.next)
        apart.add(own);
    }
    apart.finish();
    return apart;
  }

  double share(Size size) const {
    return counts_[size] / std::max(static_cast<double>(samples_.size()), 1.0);
  }
  template <class Test>
  double share_where(const Test& test) const {
    return static_cast<double>(std::count_if(samples_.begin(), samples_.end(), test)) /
           std::max(static_cast<double>(samples_.size()), 1.0);
  }

  std::vector<Sample> samples_;
  std::array<double, sizes> counts_{};
  std::vector<std::uint32_t> distinct_;
};

Scalar half_type(const Lane& lane) { return lane.holds_floats() ? Scalar::f32 : Scalar::i32; }

/// Nothing if the two lanes are two fields. `in_general` are the lanes of all words together, which
/// decide where these have too few values.
std::optional<Scalar> word_type(const Lane& lower, const Lane& upper,
                                const std::array<Lane, 2>& in_general) {
  if (lower.holds_addresses()) return Scalar::address;
  if (upper.is_sign_of_integer()) {
    return lower.holds_reals() ? std::nullopt : std::optional(Scalar::i64);
  }
  if (upper.holds_reals() && lower.holds_last_bits()) return Scalar::f64;
  // One double in five hundred has a lower half that is small.
  if (!upper.holds_reals() ||
      (lower.holds_small_integers() && lower.size() > 2 && 2 * lower.size() > upper.size())) {
    return std::nullopt;
  }
  if (lower.is_evenly_spread() && upper.is_evenly_spread()) return std::nullopt;
  std::optional<bool> are_floats = lower.holds_floats_below(upper);
  if (!are_floats) are_floats = in_general[0].holds_floats_below(in_general[1]);
  return are_floats.value_or(lower.is_like(upper)) ? std::nullopt : std::optional(Scalar::f64);
}

/// Kokkos rounds an allocation up to whole words, and leaves the rest of the last one unset.
bool ends_in_half(const Contents& array) {
  std::array<std::uint32_t, 2> last{};
  if (array.bytes.size() >= sizeof(last))
    std::memcpy(last.data(), array.bytes.data() + array.bytes.size() - sizeof(last), sizeof(last));
  return last[0] != last[1] && last[1] == unset_half(array.fill) && array.fill != 0;
}

}  // namespace

void Regions::sort() {
  std::sort(spans_.begin(), spans_.end());
  for (std::size_t span = 1; span < spans_.size(); ++span) {
    spans_[span].second = std::max(spans_[span].second, spans_[span - 1].second);
  }
}

bool Regions::holds(std::uint64_t address) const {
  const auto after =
      std::upper_bound(spans_.begin(), spans_.end(), std::pair(address, ~std::uint64_t{0}));
  return after != spans_.begin() && address <= std::prev(after)->second;
}

std::size_t size_of(Scalar scalar) {
  return std::array<std::size_t, 7>{8, 4, 8, 4, 2, 1, 8}[static_cast<std::size_t>(scalar)];
}

Form plain_form(Scalar type) { return {static_cast<std::uint32_t>(size_of(type)), {{0, type}}}; }

Form infer_form(const std::vector<Contents>& arrays) {
  const std::size_t bytes = arrays.front().bytes.size();
  if (bytes % 4 != 0) return plain_form(bytes % 2 == 0 ? Scalar::i16 : Scalar::i8);
  const std::vector<Sample> samples = sample_halves(arrays);
  if (samples.empty()) {
    const bool has_words =
        bytes % 8 == 0 && std::none_of(arrays.begin(), arrays.end(), ends_in_half);
    return plain_form(has_words ? Scalar::f64 : Scalar::f32);
  }
  const std::size_t step = bytes % 8 == 0 ? 2 : 1;
  std::size_t count = step;
  double least = cost_of_lanes(samples, count);
  for (std::size_t lanes = 2 * step; lanes <= most_lanes && 4 * lanes <= bytes; lanes += step) {
    const double cost = bytes / 4 % lanes == 0 ? cost_of_lanes(samples, lanes) : least;
    if (cost >= least) continue;
    least = cost;
    count = lanes;
  }
  std::vector<Lane> lanes(count);
  std::array<Lane, 2> in_general;
  for (const Sample& sample : samples) {
    lanes[sample.place % count].add(sample);
    in_general[sample.place % 2].add(sample);
  }
  for (Lane& lane : lanes) lane.finish();
  for (Lane& lane : in_general) lane.finish();

  Form form{static_cast<std::uint32_t>(4 * count), {}};
  std::set<Scalar> types;
  for (std::uint32_t lane = 0; lane < count; lane += step) {
    const std::optional<Scalar> word =
        step == 2 ? word_type(lanes[lane], lanes[lane + 1], in_general) : std::nullopt;
    for (std::uint32_t half = lane; half < (word ? lane + 1 : lane + step); ++half) {
      form.fields.push_back({4 * half, word.value_or(half_type(lanes[half]))});
      const bool is_blank = lanes[half].is_blank() && (!word || lanes[half + 1].is_blank());
      if (!is_blank) types.insert(form.fields.back().type);
    }
  }
  if (types == std::set{Scalar::i64, Scalar::i32}) return plain_form(Scalar::i32);
  return types.size() == 1 ? plain_form(*types.begin()) : form;
}

}  // namespace parity::trace
