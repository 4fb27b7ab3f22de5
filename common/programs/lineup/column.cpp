#include "programs/lineup/column.hpp"

#include "core/system/parallel.hpp"
#include "parity/error.hpp"

namespace parity::programs {

Column::Column(const Contents& contents, const trace::Form& form, const trace::Field& field)
    : data_(contents.bytes.data()),
      regions_(contents.regions),
      offset_(field.offset),
      stride_(form.stride),
      width_(trace::size_of(field.type)),
      size_(static_cast<std::int64_t>(contents.bytes.size() / form.stride)),
      type_(field.type),
      unset_(contents.fill * 0x0101010101010101U >> (64 - 8 * width_)) {}

bool Column::is_address(std::int64_t index) const {
  return is_in_address({{data_, size_ * stride_}, 0, regions_}, offset_of(index));
}

bool Column::may_be_last_bits(std::int64_t index) const {
  if (type_ != Scalar::i32 || stride_ != sizeof(double) || offset_ != 0) return false;
  const auto word = load<std::uint64_t>(index);
  const auto whole = trace::same_bits<double>(word);
  const auto round = trace::same_bits<double>(word >> 40 << 40);
  return std::isnormal(round) && std::abs(whole / round - 1) <= rounding_limit(double_digits);
}

std::uint64_t Column::bits_without_padding(std::int64_t index) const {
  std::uint64_t word = bits(index);
  for (std::size_t byte = width_ - 1; byte > 0 && (word >> 8 * byte) == (unset_ & 0xff); --byte) {
    word &= (std::uint64_t{1} << 8 * byte) - 1;
  }
  return word;
}

std::size_t Column::hash() const {
  const std::string_view bytes(data_, size_ * stride_);
  return std::hash<std::string_view>()(bytes) ^
         std::hash<std::string>()(
             concat(offset_, ' ', stride_, ' ', static_cast<int>(type_), ' ', unset_));
}

double Column::scale() const {
  static constexpr double stands_for_none = 1e20;
  struct Extremes {
    double largest = 0;
    double largest_ordinary = 0;
    double least_large = HUGE_VAL;

    void add(double size) {
      if (!std::isfinite(size)) return;
      largest = std::max(largest, size);
      if (size < stands_for_none) {
        largest_ordinary = std::max(largest_ordinary, size);
      } else {
        least_large = std::min(least_large, size);
      }
    }
  };
  const Pieces pieces(size_);
  std::vector<Extremes> parts(pieces.count());
  pieces.for_each([&](std::int64_t piece, std::int64_t first, std::int64_t end) {
    Extremes found;
    for (std::int64_t index = first; index < end; ++index) found.add(std::abs(value(index)));
    parts[piece] = found;
  });
  Extremes all;
  for (const Extremes& part : parts) {
    for (const double size : {part.largest, part.largest_ordinary, part.least_large}) all.add(size);
  }
  return all.least_large == all.largest && all.largest_ordinary > 0 ? all.largest_ordinary
                                                                    : all.largest;
}

void store(double value, Scalar type, char* into) {
  const std::uint64_t bits = type == Scalar::f64 ? trace::same_bits<std::uint64_t>(value)
                             : type == Scalar::f32
                                 ? trace::same_bits<std::uint32_t>(static_cast<float>(value))
                                 : static_cast<std::uint64_t>(std::llround(value));
  std::memcpy(into, &bits, trace::size_of(type));
}

bool is_in_address(const Contents& contents, std::size_t offset) {
  std::uint64_t word = 0;
  contents.bytes.copy(reinterpret_cast<char*>(&word), sizeof(word), offset / 8 * 8);
  return contents.regions != nullptr && word >> 32 != 0 && word >> 48 == 0 &&
         contents.regions->holds(word);
}

std::vector<Column> columns_of(const Contents& contents, const trace::Form& form) {
  std::vector<Column> columns;
  for (const trace::Field& field : form.fields) {
    if (field.type != Scalar::address) columns.emplace_back(contents, form, field);
  }
  return columns;
}

}  // namespace parity::programs
