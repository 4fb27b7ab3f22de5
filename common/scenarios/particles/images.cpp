#include "scenarios/particles/images.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "parity/system.hpp"
#include "scenarios/particles/host.hpp"

namespace parity::particles {
namespace {

/// Images are made this far out, in cutoffs, so that rounding their positions loses no partner.
constexpr double image_reach = 1.01;
// The kernels also work out each image's pairs, so their time grows as the square of the images.
// A few particles may have many, and any number may have two layers of boxes around their own.
constexpr double images_always_allowed = 1e5;
constexpr double most_images_of_each = 5 * 5 * 5 - 1;

double inner(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Triple moved(const Triple& at, double steps, const Triple& edge) {
  return {at[0] + steps * edge[0], at[1] + steps * edge[1], at[2] + steps * edge[2]};
}

Triple square_to(const Triple& edge, const Triple& other) {
  const double length2 = inner(other, other);
  return length2 == 0 ? edge : moved(edge, -inner(edge, other) / length2, other);
}

/// The part of an edge that is square to both others.
Triple height_of(const Lattice& lattice, int axis) {
  const Triple& second = lattice[(axis + 1) % 3];
  return square_to(square_to(lattice[axis], second), square_to(lattice[(axis + 2) % 3], second));
}

/// A particle, wrapped into the box, and the whole steps along each edge that keep it in reach.
struct Copies {
  Triple at{};
  Triple least{};
  Triple most{};

  Copies(const double* given, const Lattice& lattice, double reach)
      : at{given[0], given[1], given[2]} {
    for (int axis = 0; axis < 3; ++axis) {
      if (lattice[axis] == Triple{}) continue;
      const Triple height = height_of(lattice, axis);
      const double width2 = inner(height, height);
      const double along = inner(at, height) / width2;
      const double inside = along - std::floor(along);
      const double margin = reach / std::sqrt(width2);
      at = moved(at, -std::floor(along), lattice[axis]);
      least[axis] = std::ceil(-margin - inside);
      most[axis] = std::floor(1 + margin - inside);
    }
  }

  double images() const {
    return (most[0] - least[0] + 1) * (most[1] - least[1] + 1) * (most[2] - least[2] + 1) - 1;
  }

  void add_images(const Lattice& lattice, std::vector<double>& position) const {
    for (auto i = static_cast<int>(least[0]); i <= most[0]; ++i) {
      for (auto j = static_cast<int>(least[1]); j <= most[1]; ++j) {
        for (auto k = static_cast<int>(least[2]); k <= most[2]; ++k) {
          if (i == 0 && j == 0 && k == 0) continue;
          const Triple image = moved(moved(moved(at, i, lattice[0]), j, lattice[1]), k, lattice[2]);
          position.insert(position.end(), image.begin(), image.end());
        }
      }
    }
  }
};

/// Moves the lowest coordinates to zero, and leaves a gap of two cutoffs above the highest.
void enclose(Surrounded& all, double cutoff) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double low = std::numeric_limits<double>::infinity();
    for (std::size_t i = axis; i < all.position.size(); i += 3)
      low = std::min(low, all.position[i]);
    // Under three cells a side, the tuned kernel's sieve would pass everything.
    double high = 2 * cutoff;
    for (std::size_t i = axis; i < all.position.size(); i += 3) {
      all.position[i] -= low;
      high = std::max(high, all.position[i]);
    }
    all.sides.push_back(high + 2 * cutoff);
  }
}

}  // namespace

double width_of(const Lattice& lattice, int axis) {
  if (lattice[axis] == Triple{}) return std::numeric_limits<double>::infinity();
  const Triple height = height_of(lattice, axis);
  return std::sqrt(inner(height, height));
}

Surrounded surround(const std::vector<double>& position, const Lattice& lattice, double cutoff) {
  const auto copies_at = [&](std::size_t i) {
    return Copies(&position[i], lattice, image_reach * cutoff);
  };
  const double particles = static_cast<double>(position.size()) / 3;
  double images = 0;
  for (std::size_t i = 0; i < position.size(); i += 3) images += copies_at(i).images();
  const double allowed = std::min(std::max(images_always_allowed, most_images_of_each * particles),
                                  most_particles - particles);
  if (!(images <= allowed)) {
    refuse("with cutoff=", cutoff, " this box needs ", images, " images of its ", particles,
           " particles, and the most is ", allowed, "; lower the cutoff");
  }
  // They are held twice, until they are rounded to the problem's precision.
  require_host_memory(2 * (particles + images) * sizeof(Triple),
                      concat("making ", images, " images"));

  Surrounded all{position, {}};
  all.position.reserve(3 * static_cast<std::size_t>(particles + images));
  for (std::size_t i = 0; i < position.size(); i += 3) {
    const Copies copies = copies_at(i);
    std::copy(copies.at.begin(), copies.at.end(), &all.position[i]);
    copies.add_images(lattice, all.position);
  }
  enclose(all, cutoff);
  return all;
}

}  // namespace parity::particles
