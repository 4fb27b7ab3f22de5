#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/array.hpp"
#include "parity/parameters.hpp"

namespace parity {

/// Two elements agree if they are within any one of the three distances.
struct Tolerance {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;  ///< of the larger magnitude
};

struct Output {
  Type type = Type::f32;
  Shape shape;
  /// Without one, back ends must give identical bytes.
  std::optional<Tolerance> tolerance = std::nullopt;
  /// Bytes of the same shape. Where one is 0 the element does not count, and is read as 0.
  std::optional<Array> mask = std::nullopt;
  /// Rows after the last, which kernels may write and nothing reads, as for ghost particles. Only
  /// for a row-major output of numbers that is not also an input.
  std::int64_t spare_rows = 0;
};

/// An array of plain structs. A problem holds each field as an array of its own, "name.field".
struct StructArray {
  struct Field {
    std::string name;
    Type type;
    std::size_t offset;
    Shape extents;  ///< of a field that is itself an array
  };

  Shape shape;
  std::size_t struct_bytes = 0;
  std::vector<Field> fields;
};

/// The least that any method must do, from which the share of a ceiling follows.
struct Work {
  double bytes = 0;
  double operations = 0;            ///< a fused multiply-add counts as two
  Type operation_type = Type::f32;  ///< f32, f64, or any integer type for the 32-bit integer rate
};

/// Everything that a run needs, on the host.
struct Problem {
  Parameters parameters;
  std::uint64_t seed = 1;
  /// The public inputs: generated or read, hashed, and written by `parity run`.
  Arrays inputs;
  /// What the scenario works out from the inputs on the host, untimed, such as a binning.
  Arrays derived;
  std::map<std::string, Output> outputs;
  Work work;
  /// What a user should know about how the input was read, such as the columns used.
  std::vector<std::string> notes;
  std::map<std::string, StructArray> structs;

  /// An input or derived array. Throws InputError if there is none of that name.
  const Array& array(const std::string& name) const;

  /// Returns the named input, converted in place to `type` if that loses nothing.
  /// Throws InputError if it is missing, has another rank, or would change.
  const Array& require_input(const std::string& name, Type type, std::size_t rank);
};

}  // namespace parity
