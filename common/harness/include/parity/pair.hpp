// The short way to add your own two kernels: declare sizes and arrays, and get a scenario with a
// generator, edge sizes, .npy inputs and a byte count.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/catalogue.hpp"

namespace parity {

class Pair {
 public:
  /// Each extent is the name of a size, or a number such as "3". None at all is a scalar.
  using Extents = std::vector<std::string>;

  /// `sizes` become parameters, with these defaults. The variant is called "direct".
  Pair(std::string name, const std::map<std::string, std::int64_t>& sizes);

  /// Unless it comes from a .npy file, it is drawn evenly from `low` up to `high`.
  template <class T>
  void input(const std::string& name, const Extents& extents, double low = 0, double high = 1) {
    inputs_.push_back({name, type_of<T>(), extents, low, high, std::nullopt});
  }
  template <class T>
  void output(const std::string& name, const Extents& extents,
              std::optional<Tolerance> tolerance = std::nullopt) {
    outputs_.push_back({name, type_of<T>(), extents, 0, 0, tolerance});
  }
  template <class T>
  void in_place(const std::string& name, const Extents& extents, double low = 0, double high = 1,
                std::optional<Tolerance> tolerance = std::nullopt) {
    input<T>(name, extents, low, high);
    output<T>(name, extents, tolerance);
  }

  Prepare cuda;
  Prepare kokkos;
  /// Optional.
  std::function<Reference(const Problem&)> reference;

  /// The entry's scenario can then be changed further, say to add parameters or edges.
  Entry& add_to(Catalogue& catalogue) const;

 private:
  struct Declared {
    std::string name;
    Type type;
    Extents extents;
    double low;
    double high;
    std::optional<Tolerance> tolerance;
  };

  double bytes(const Parameters& parameters) const;
  void generate(Problem& problem) const;
  void define(Problem& problem) const;

  Scenario scenario_;
  std::vector<Declared> inputs_;
  std::vector<Declared> outputs_;
};

}  // namespace parity
