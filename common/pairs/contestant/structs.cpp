#include "pairs/contestant/structs.hpp"

#include <cstring>

namespace parity {
namespace {

std::size_t bytes_of(const StructArray::Field& field) {
  return element_count(field.extents) * size_of(field.type);
}

}  // namespace

Shape field_array_shape(const StructArray& layout, const StructArray::Field& field) {
  Shape shape = layout.shape;
  shape.insert(shape.end(), field.extents.begin(), field.extents.end());
  return shape;
}

Array interleaved(const Problem& problem, const std::string& name) {
  const StructArray& layout = problem.structs.at(name);
  const std::int64_t count = element_count(layout.shape);
  Array structs(Type::u8, {count, static_cast<std::int64_t>(layout.struct_bytes)});
  std::memset(structs.bytes(), 0, structs.size_bytes());
  for (const StructArray::Field& field : layout.fields) {
    const std::byte* values = problem.array(field_array_name(name, field)).bytes();
    const std::size_t width = bytes_of(field);
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(structs.bytes() + i * layout.struct_bytes + field.offset, values + i * width,
                  width);
    }
  }
  return structs;
}

Arrays split_fields(const std::byte* structs, const std::string& name, const StructArray& layout) {
  const std::int64_t count = element_count(layout.shape);
  Arrays arrays;
  for (const StructArray::Field& field : layout.fields) {
    Array values(field.type, field_array_shape(layout, field));
    const std::size_t width = bytes_of(field);
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(values.bytes() + i * width, structs + i * layout.struct_bytes + field.offset,
                  width);
    }
    arrays[field_array_name(name, field)] = values;
  }
  return arrays;
}

}  // namespace parity
