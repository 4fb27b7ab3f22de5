// What an array holds, as far as its bytes tell.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace parity::trace {

/// The addresses that a process had in use.
class Regions {
 public:
  void add(std::uint64_t start, std::uint64_t end) { spans_.emplace_back(start, end); }
  /// Call between `add` and `holds`.
  void sort();
  bool holds(std::uint64_t address) const;

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans_;
};

/// An array's bytes, and what is needed to read them.
struct Contents {
  std::string_view bytes;
  std::uint8_t fill = 0;  ///< what memory holds until it is written
  const Regions* regions = nullptr;
};

enum class Scalar : std::uint8_t { f64, f32, i64, i32, i16, i8, address };

std::size_t size_of(Scalar scalar);
inline bool is_real(Scalar scalar) { return scalar <= Scalar::f32; }

struct Field {
  std::uint32_t offset;
  Scalar type;

  bool operator==(const Field& other) const { return offset == other.offset && type == other.type; }
};

/// The fields of one element. A plain array has one.
struct Form {
  std::uint32_t stride = 1;
  std::vector<Field> fields;

  bool operator==(const Form& other) const {
    return stride == other.stride && fields == other.fields;
  }
};

Form plain_form(Scalar type);

/// The form that fits all of `arrays`, which have one size. What is not surely a real is an
/// integer, since integers must match exactly.
Form infer_form(const std::vector<Contents>& arrays);

}  // namespace parity::trace
