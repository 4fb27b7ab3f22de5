#include "programs/lineup/overlay_candidates.hpp"

#include <algorithm>
#include <utility>

#include "core/model/add_once.hpp"

namespace parity::programs {
namespace {

using Visit = std::function<void(const Overlay&)>;
using Fits = std::function<bool(const Both<std::int64_t>&)>;
using Order = std::vector<std::size_t>;

constexpr std::int64_t most_fields = 32;
constexpr std::int64_t widest_halos = 16;

std::int64_t most_padding(std::int64_t row) { return 128 + row / 4; }

std::vector<std::int64_t> divisors_of(std::int64_t number) {
  std::vector<std::int64_t> divisors;
  for (std::int64_t low = 2; low * low <= number; ++low) {
    if (number % low != 0) continue;
    divisors.push_back(low);
    if (low * low != number) divisors.push_back(number / low);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

/// Every shape of that rank and size whose extents `allows`, by axis.
template <class Allows, class Take>
void for_each_shape(std::int64_t size, const std::vector<std::int64_t>& divisors, Shape& shape,
                    std::size_t axis, const Allows& allows, const Take& take) {
  if (axis + 1 == shape.size()) {
    shape[axis] = size;
    if (size > 1 && allows(axis, size)) take(shape);
    return;
  }
  for (const std::int64_t extent : divisors) {
    if (extent >= size) break;
    if (size % extent != 0 || !allows(axis, extent)) continue;
    shape[axis] = extent;
    for_each_shape(size / extent, divisors, shape, axis + 1, allows, take);
  }
}

/// `order` lists the axes as the second side stores them, slowest first. Extents that differ are
/// padded at their ends, or else at both ends, as halos are.
void lay_out(const Both<Shape>& extents, const Order& order, const Visit& visit) {
  const std::size_t rank = order.size();
  Overlay overlay{Shape(rank), {Shape(rank), Shape(rank)}};
  Both<std::int64_t> stride = {1, 1};
  for (std::size_t place = rank; place-- > 0;) {
    overlay.shape[place] = std::min(extents[0][place], extents[1][place]);
    overlay.strides[0][place] = std::exchange(stride[0], stride[0] * extents[0][place]);
    overlay.strides[1][order[place]] =
        std::exchange(stride[1], stride[1] * extents[1][order[place]]);
  }
  visit(overlay);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    for (const int side : {0, 1}) {
      const std::int64_t spare = extents[side][axis] - overlay.shape[axis];
      if (spare % 2 == 0 && spare <= widest_halos) {
        overlay.offset[side] += spare / 2 * overlay.strides[side][axis];
      }
    }
  }
  if (overlay.offset[0] + overlay.offset[1] > 0) visit(overlay);
}

/// Only the extent that a side stores fastest is ever rounded up to a pitch.
void for_each_grid_in(const Both<std::int64_t>& sizes, const Order& order, const Visit& visit) {
  const Both<std::vector<std::int64_t>> divisors = {divisors_of(sizes[0]), divisors_of(sizes[1])};
  const bool is_plain = std::is_sorted(order.begin(), order.end());
  const std::int64_t smaller = std::min(sizes[0], sizes[1]);
  Both<Shape> shapes = {Shape(order.size()), Shape(order.size())};
  const auto any = [](std::size_t, std::int64_t) { return true; };
  if (!is_plain) {
    for_each_shape(smaller, divisors[sizes[0] == smaller ? 0 : 1], shapes[0], 0, any,
                   [&](const Shape& shape) {
                     lay_out({shape, shape}, order, visit);
                   });
  }
  if (sizes[0] == sizes[1] || order.size() > 3) return;
  const auto may_be_pitch = [&](std::size_t axis, std::int64_t spare) {
    return axis == (spare < 0 ? order.size() - 1 : order.back());
  };
  const auto is_near = [&](std::size_t axis, std::int64_t extent) {
    const std::int64_t spare = extent - shapes[0][axis];
    const auto [less, more] = std::minmax(shapes[0][axis], extent);
    const bool is_pitch = may_be_pitch(axis, spare);
    // The axes that have halos have them alike.
    for (std::size_t earlier = 0; earlier < axis && spare != 0 && !is_pitch; ++earlier) {
      const std::int64_t other = shapes[1][earlier] - shapes[0][earlier];
      if (other != 0 && other != spare && !may_be_pitch(earlier, other)) return false;
    }
    return more - less <=
           (is_pitch && more % 4 == 0 ? most_padding(less) : std::min(widest_halos, less));
  };
  for_each_shape(sizes[0], divisors[0], shapes[0], 0, any, [&](const Shape&) {
    for_each_shape(sizes[1], divisors[1], shapes[1], 0, is_near,
                   [&](const Shape&) { lay_out(shapes, order, visit); });
  });
}

/// Adds slower and slower axes to `inner`, which holds A's first elements, while they still fit.
class Reverser {
 public:
  Reverser(std::int64_t size, const Fits& fits, const Visit& visit)
      : size_(size), divisors_(divisors_of(size)), fits_(fits), visit_(visit) {
    divisors_.push_back(size);
  }

  void grow(const Overlay& inner, std::int64_t element_width) {
    const std::int64_t held = inner.size();
    if (held == size_) return visit_(inner);
    for (const std::int64_t extent : divisors_) {
      if (size_ / held % extent != 0 || --tries_left_ < 0) continue;
      Overlay next = inner;
      next.shape.insert(next.shape.begin(), extent);
      next.strides[0].insert(next.strides[0].begin(), held);
      next.strides[1].insert(next.strides[1].begin(), size_ / held / extent * element_width);
      if (fits_here_and_there(next)) grow(next, element_width);
    }
  }

 private:
  bool fits_here_and_there(const Overlay& overlay) const {
    constexpr std::int64_t samples = 13;
    for (std::int64_t sample = 1; sample <= samples; ++sample) {
      const std::int64_t place = (overlay.size() - 1) * sample / samples;
      if (!fits_({place, overlay.opposite(0, place).value_or(0)})) return false;
    }
    return true;
  }

  std::int64_t size_;
  std::vector<std::int64_t> divisors_;
  const Fits& fits_;
  const Visit& visit_;
  int tries_left_ = 1 << 15;  ///< since a uniform corner fits anything
};

}  // namespace

std::vector<std::int64_t> likely_sizes(const Column& column) {
  std::vector<std::int64_t> sizes = {column.size()};
  // Kokkos rounds an allocation up to 8 bytes.
  for (std::size_t spare = column.width();
       spare < 8 && column.is_dense() && sizes.back() > 1 && column.bits(sizes.back() - 1) == 0;
       spare += column.width()) {
    sizes.push_back(sizes.back() - 1);
  }
  std::int64_t first = 0;
  std::int64_t end = column.size();
  while (end > 0 && column.bits(end - 1) == 0) --end;
  if (end == 0 || end == column.size()) return sizes;
  while (column.bits(first) == 0) ++first;
  std::int64_t filled = 0;
  for (std::int64_t index = first; index < end; ++index) filled += column.bits(index) != 0 ? 1 : 0;
  if (filled == end - first) {
    add_once(sizes, std::min(end + first, column.size()));
    return sizes;
  }
  // If the filled elements are a box, its width gives the pitch. A rim is as wide at both ends.
  for (const std::int64_t width : divisors_of(filled)) {
    const std::int64_t gaps = filled / width - 1;
    const std::int64_t padding = end - first - filled;
    if (gaps == 0 || padding % gaps != 0 || padding / gaps > most_padding(width)) continue;
    const std::int64_t pitch = width + padding / gaps;
    if (column.bits(first + width - 1) == 0 || column.bits(first + width) != 0) continue;
    add_once(sizes, pitch * std::min(gaps + 1 + 2 * (first / pitch), column.size() / pitch));
  }
  return sizes;
}

void for_each_part(const Both<std::int64_t>& sizes, const Visit& visit) {
  lay_out({Shape{sizes[0]}, Shape{sizes[1]}}, {0}, visit);
  const int whole = sizes[0] > sizes[1] ? 0 : 1;
  const std::int64_t size = sizes[1 - whole];
  const std::int64_t parts = sizes[whole] / size;
  if (parts < 2 || parts > most_fields || sizes[whole] % size != 0) return;
  for (const std::int64_t stride : {std::int64_t{1}, parts}) {
    for (std::int64_t part = 0; part < parts; ++part) {
      Overlay overlay = Overlay::identity(size);
      overlay.strides[whole] = {stride};
      overlay.offset[whole] = stride == 1 ? part * size : part;
      visit(overlay);
    }
  }
}

void for_each_grid(const Both<std::int64_t>& sizes, const Visit& visit) {
  if (std::max(sizes[0], sizes[1]) > 16 * std::min(sizes[0], sizes[1])) return;
  for (const Order& order : std::vector<Order>{
           {0, 1}, {0, 1, 2}, {1, 0}, {2, 1, 0}, {0, 2, 1}, {1, 0, 2}, {3, 2, 1, 0}}) {
    for_each_grid_in(sizes, order, visit);
  }
}

void for_each_reversal(std::int64_t size, const Fits& fits, const Visit& visit) {
  for (std::int64_t width = 1; width <= most_fields && width < size; ++width) {
    if (size % width != 0) continue;
    Reverser(size, fits, visit).grow(width > 1 ? Overlay::identity(width) : Overlay{}, width);
  }
}

}  // namespace parity::programs
