#pragma once

#include <cstring>
#include <mutex>

#include "core/model/rounding.hpp"
#include "programs/trace/fingerprint.hpp"
#include "programs/trace/form.hpp"

namespace parity::programs {

using trace::Contents;
using trace::Scalar;

inline int digits_of(Scalar type) {
  return type == Scalar::f64 ? double_digits : type == Scalar::f32 ? float_digits : 0;
}

/// One field of every element of an array. An element that nothing has written reads as zero.
class Column {
 public:
  Column() = default;
  Column(const Contents& contents, const trace::Form& form, const trace::Field& field);

  Scalar type() const { return type_; }
  std::int64_t size() const { return size_; }
  std::size_t width() const { return width_; }
  bool is_dense() const { return stride_ == width_; }
  /// In bytes, from the start of the array.
  std::size_t offset_of(std::int64_t index) const { return offset_ + index * stride_; }
  const char* address_of(std::int64_t index) const { return data_ + offset_of(index); }

  bool is_unset(std::int64_t index) const { return unset_ != 0 && stored(index) == unset_; }
  [[gnu::always_inline]] std::uint64_t bits(std::int64_t index) const {
    const std::uint64_t word = stored(index);
    return word == unset_ ? 0 : word;
  }
  /// Whether it is part of a pointer, in a struct whose fields were not told apart.
  bool is_address(std::int64_t index) const;
  /// Whether an integer and the field after it may be one double, just above a round number.
  bool may_be_last_bits(std::int64_t index) const;
  /// Without the unset bytes that end it, as a struct's padding does.
  std::uint64_t bits_without_padding(std::int64_t index) const;

  [[gnu::always_inline]] double value(std::int64_t index) const {
    const std::uint64_t word = bits(index);
    if (type_ == Scalar::f64) return trace::same_bits<double>(word);
    if (type_ == Scalar::f32) return trace::same_bits<float>(static_cast<std::uint32_t>(word));
    const int spare_bits = 64 - 8 * static_cast<int>(width_);
    return static_cast<double>(static_cast<std::int64_t>(word << spare_bits) >> spare_bits);
  }

  /// Of its type and values.
  std::size_t hash() const;

  /// The largest finite magnitude, but for the like of FLT_MAX, which stands for "none".
  double scale() const;

 private:
  [[gnu::always_inline]] std::uint64_t stored(std::int64_t index) const {
    if (width_ == 8) return load<std::uint64_t>(index);
    if (width_ == 4) return load<std::uint32_t>(index);
    return width_ == 2 ? load<std::uint16_t>(index) : load<std::uint8_t>(index);
  }
  template <class T>
  T load(std::int64_t index) const {
    T value;
    std::memcpy(&value, address_of(index), sizeof(value));
    return value;
  }

  const char* data_ = nullptr;
  const trace::Regions* regions_ = nullptr;
  std::size_t offset_ = 0;
  std::size_t stride_ = 1;
  std::size_t width_ = 1;
  std::int64_t size_ = 0;
  Scalar type_ = Scalar::i8;
  std::uint64_t unset_ = 0;
};

/// A column's scale, found when it is first needed, by whichever thread needs it.
class LazyScale {
 public:
  explicit LazyScale(const Column& column) : column_(column) {}

  double get() {
    std::call_once(once_, [this] { scale_ = column_.scale(); });
    return scale_;
  }

 private:
  const Column& column_;
  std::once_flag once_;
  double scale_ = 0;
};

void store(double value, Scalar type, char* into);

/// Whether the byte at that offset is part of what may be a pointer.
bool is_in_address(const Contents& contents, std::size_t offset);

/// Those that hold numbers, and not addresses.
std::vector<Column> columns_of(const Contents& contents, const trace::Form& form);

}  // namespace parity::programs
