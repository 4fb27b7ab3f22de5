#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace parity {

enum class Type { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

template <class T>
constexpr Type type_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "arrays hold integers, float or double");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
  const int log_size = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  return static_cast<Type>(2 * log_size + (std::is_signed_v<T> ? 1 : 0));
}

/// Calls `visitor(T{})` with the C++ type that `type` names.
template <class Visitor>
decltype(auto) visit_type(Type type, Visitor&& visitor) {
  switch (type) {
    case Type::u8: return visitor(std::uint8_t{});
    case Type::i8: return visitor(std::int8_t{});
    case Type::u16: return visitor(std::uint16_t{});
    case Type::i16: return visitor(std::int16_t{});
    case Type::u32: return visitor(std::uint32_t{});
    case Type::i32: return visitor(std::int32_t{});
    case Type::u64: return visitor(std::uint64_t{});
    case Type::i64: return visitor(std::int64_t{});
    case Type::f32: return visitor(float{});
    default: return visitor(double{});
  }
}

std::string name_of(Type type);
std::size_t size_of(Type type);
inline bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

/// Extents, slowest first. No extents at all is a scalar.
using Shape = std::vector<std::int64_t>;

/// Throws InputError for a negative extent, or a product that no memory could hold.
std::int64_t element_count(const Shape& shape);
std::string describe(const Shape& shape);

/// A row-major array on the host. Copies share their elements, as copies of a View do.
class Array {
 public:
  Array() = default;
  /// The elements are left uninitialised.
  Array(Type type, Shape shape);

  template <class T>
  static Array of(Shape shape) {
    return {type_of<T>(), std::move(shape)};
  }
  template <class T>
  static Array from(const std::vector<T>& values) {
    return from(values, {static_cast<std::int64_t>(values.size())});
  }
  template <class T>
  static Array from(const std::vector<T>& values, Shape shape) {
    Array array = of<T>(std::move(shape));
    array.require_size(values.size());
    std::copy(values.begin(), values.end(), array.data<T>());
    return array;
  }

  Type type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::int64_t extent(std::size_t dimension) const { return shape_.at(dimension); }
  std::int64_t size() const { return size_; }
  std::size_t size_bytes() const { return static_cast<std::size_t>(size_) * size_of(type_); }

  std::byte* bytes() { return bytes_.get(); }
  const std::byte* bytes() const { return bytes_.get(); }

  /// Throws InputError unless T is the array's type.
  template <class T>
  T* data() {
    require_type(type_of<T>());
    return reinterpret_cast<T*>(bytes());
  }
  template <class T>
  const T* data() const {
    require_type(type_of<T>());
    return reinterpret_cast<const T*>(bytes());
  }
  template <class T>
  std::vector<T> to_vector() const {
    return {data<T>(), data<T>() + size_};
  }

  /// One element of any type, exactly.
  long double value(std::int64_t index) const;

  /// The same values in another type. Throws InputError, naming `what`, if one would change.
  Array converted(Type type, const std::string& what) const;

 private:
  void require_type(Type type) const;
  void require_size(std::size_t count) const;

  Type type_ = Type::u8;
  Shape shape_{0};
  std::int64_t size_ = 0;
  std::shared_ptr<std::byte[]> bytes_;
};

using Arrays = std::map<std::string, Array>;

}  // namespace parity
