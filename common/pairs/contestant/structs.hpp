// Between an array of structs as a kernel sees it, and a problem's array for each field.
#pragma once

#include <string>

#include "parity/problem.hpp"

namespace parity {

inline std::string field_array_name(const std::string& name, const StructArray::Field& field) {
  return name + '.' + field.name;
}

/// The struct array's shape, followed by the field's own extents.
Shape field_array_shape(const StructArray& layout, const StructArray::Field& field);

/// The bytes of the named input. Padding, and fields that were not declared, are zero.
Array interleaved(const Problem& problem, const std::string& name);

Arrays split_fields(const std::byte* structs, const std::string& name, const StructArray& layout);

}  // namespace parity
