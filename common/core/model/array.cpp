#include "parity/array.hpp"

#include <sys/mman.h>

#include <cmath>
#include <cstdlib>
#include <limits>

#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

std::shared_ptr<std::byte[]> allocate(std::size_t bytes) {
  // Huge pages make the first touch of a gigabyte several times quicker.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= 16 * huge_page;
  if (large) require_host_memory(static_cast<double>(bytes), "an array");
  const std::size_t alignment = large ? huge_page : 64;
  const std::size_t padded = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) refuse("out of host memory for an array of ", describe_bytes(bytes));
  if (large) madvise(memory, padded, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

template <class T>
bool holds(long double value) {
  if (!std::isfinite(value)) return std::is_floating_point_v<T>;
  return value >= static_cast<long double>(std::numeric_limits<T>::lowest()) &&
         value <= static_cast<long double>(std::numeric_limits<T>::max()) &&
         static_cast<long double>(static_cast<T>(value)) == value;
}

}  // namespace

std::size_t size_of(Type type) {
  return visit_type(type, [](auto element) { return sizeof(element); });
}

std::string name_of(Type type) {
  const bool is_signed =
      visit_type(type, [](auto element) { return std::is_signed_v<decltype(element)>; });
  return concat(is_float(type) ? 'f' : is_signed ? 'i' : 'u', 8 * size_of(type));
}

std::int64_t element_count(const Shape& shape) {
  constexpr std::int64_t most = std::int64_t{1} << 56;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > most) {
      refuse("no array can have the shape ", describe(shape));
    }
  }
  return count;
}

std::string describe(const Shape& shape) { return concat('(', join(shape), ')'); }

Array::Array(Type type, Shape shape)
    : type_(type),
      shape_(std::move(shape)),
      size_(element_count(shape_)),
      bytes_(allocate(size_bytes())) {}

long double Array::value(std::int64_t index) const {
  return visit_type(type_, [&](auto element) {
    return static_cast<long double>(reinterpret_cast<const decltype(element)*>(bytes())[index]);
  });
}

Array Array::converted(Type type, const std::string& what) const {
  if (type == type_) return *this;
  Array result(type, shape_);
  visit_type(type, [&](auto element) {
    using T = decltype(element);
    T* elements = result.data<T>();
    for (std::int64_t i = 0; i < size_; ++i) {
      const long double exact = value(i);
      if (!holds<T>(exact)) {
        refuse(what, ": element ", i, " is ", exact, " in ", name_of(type_), ", which ",
               name_of(type), " cannot hold exactly");
      }
      elements[i] = static_cast<T>(exact);
    }
  });
  return result;
}

void Array::require_type(Type type) const {
  if (type != type_) refuse("an array of ", name_of(type_), " was used as ", name_of(type));
}

void Array::require_size(std::size_t count) const {
  if (static_cast<std::int64_t>(count) != size_) {
    refuse(count, " values do not fill an array of shape ", describe(shape_));
  }
}

}  // namespace parity
