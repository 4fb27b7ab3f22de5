#include "programs/lockstep/twin.hpp"

#include <algorithm>
#include <type_traits>

#include "core/system/parallel.hpp"
#include "parity/programs.hpp"

namespace parity::programs {
namespace {

/// A whole number or a half may be a count, a flag or an index, and was never rounded.
template <class Real, class Bits>
bool is_exact(Bits bits) {
  return bits % (Bits{1} << std::numeric_limits<Real>::digits / 2) == 0;
}

// The columns are copies, so that the compiler knows that no store to the twin changes them.
template <class Real>
void follow_piece(const Contents& contents, const Column own, const Column twin, char* twin_bytes,
                  const Both<std::int64_t>& range, std::uint64_t random, bool keeps_drift,
                  Terms& terms) {
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  const double disturbance = disturbance_of(own.type());
  for (std::int64_t index = range[0]; index < range[1]; ++index) {
    const auto bits = static_cast<Bits>(own.bits(index));
    const auto twin_bits = static_cast<Bits>(twin.bits(index));
    if (bits == 0 && twin_bits == 0) continue;
    Real value = trace::same_bits<Real>(bits);
    const Real twin_value = trace::same_bits<Real>(twin_bits);
    // An address among reals reads as a subnormal.
    if (std::fpclassify(value) == FP_SUBNORMAL) continue;
    if (!own.is_dense() && is_in_address(contents, own.offset_of(index))) continue;
    const double moved = std::abs(static_cast<double>(twin_value) - value) / disturbance;
    terms.note(index, moved, bits);
    if (keeps_drift) value = twin_value;
    if (!is_exact<Real>(bits) && std::abs(value) < std::numeric_limits<Real>::max() / 2) {
      random = random * 6364136223846793005U + 1442695040888963407U;
      value += static_cast<Real>(value * disturbance * 0x1p-63 *
                                 static_cast<double>(static_cast<std::int64_t>(random)));
    }
    std::memcpy(twin_bytes + own.offset_of(index), &value, sizeof(value));
  }
}

template <class Real>
Terms follow_reals(const Contents& contents, const Column& own, const Column& twin,
                   char* twin_bytes, std::uint64_t seed, bool keeps_drift) {
  static_assert(Pieces::length % Terms::block == 0);
  Terms terms(own.size());
  Pieces(own.size()).for_each([&](std::int64_t piece, std::int64_t first, std::int64_t end) {
    const std::uint64_t random = (seed + (piece << 48)) * 0x9e3779b97f4a7c15U;
    follow_piece<Real>(contents, own, twin, twin_bytes, {first, end}, random, keeps_drift, terms);
  });
  return terms;
}

void follow_integers(const Contents& own, const Column& column, char* twin_bytes) {
  for (std::int64_t index = 0; index < column.size(); ++index) {
    const std::size_t offset = column.offset_of(index);
    if (std::memcmp(twin_bytes + offset, column.address_of(index), column.width()) != 0 &&
        !is_in_address(own, offset)) {
      std::memcpy(twin_bytes + offset, column.address_of(index), column.width());
    }
  }
}

}  // namespace

double Terms::around(std::int64_t index) const {
  constexpr std::int64_t blocks_each_way = 8;
  const auto size = static_cast<std::int64_t>(blocks_.size());
  double largest = 0;
  for (std::int64_t near = std::max<std::int64_t>(index / block - blocks_each_way, 0);
       near < std::min(index / block + blocks_each_way + 1, size); ++near) {
    largest = std::max(largest, blocks_[near].size);
  }
  return largest;
}

void Terms::keep_unchanged(const Terms& earlier) {
  for (std::size_t place = 0; place < blocks_.size() && blocks_.size() == earlier.blocks_.size();
       ++place) {
    const Block& before = earlier.blocks_[place];
    if (blocks_[place].values == before.values)
      blocks_[place].size = std::max(blocks_[place].size, before.size);
  }
}

std::vector<Terms> measure_and_disturb(const Contents& own, const Contents& twin, char* twin_bytes,
                                       const trace::Form& form, std::uint64_t seed,
                                       bool keeps_drift) {
  const std::vector<Column> columns = columns_of(own, form);
  const std::vector<Column> twins = columns_of(twin, form);
  std::vector<Terms> terms(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::uint64_t random = seed + (std::uint64_t{column} << 40);
    if (columns[column].type() == Scalar::f64) {
      terms[column] = follow_reals<double>(own, columns[column], twins[column], twin_bytes, random,
                                           keeps_drift);
    } else if (columns[column].type() == Scalar::f32) {
      terms[column] =
          follow_reals<float>(own, columns[column], twins[column], twin_bytes, random, keeps_drift);
    } else {
      follow_integers(own, columns[column], twin_bytes);
    }
  }
  return terms;
}

}  // namespace parity::programs
