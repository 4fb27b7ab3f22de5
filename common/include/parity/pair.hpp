// The short way to add your own kernels: declare sizes and arrays, and get a scenario with a
// generator, edge sizes, .npy inputs and a byte count.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "parity/catalogue.hpp"

namespace parity {

/// One field of a plain struct. As an input it is drawn evenly from `low` up to `high`.
template <class Struct>
struct FieldOf {
  /// `Member` is a number, or a C array of them.
  template <class Member>
  FieldOf(std::string name, Member Struct::*member, double least = 0, double most = 1)
      : layout{std::move(name), type_of<std::remove_all_extents_t<Member>>(), 0, {}},
        low(least),
        high(most) {
    const Struct sample{};
    layout.offset =
        reinterpret_cast<const char*>(&(sample.*member)) - reinterpret_cast<const char*>(&sample);
    if constexpr (std::is_array_v<Member>) {
      layout.extents = {sizeof(Member) / sizeof(std::remove_all_extents_t<Member>)};
    }
  }

  StructArray::Field layout;
  double low;
  double high;
};
template <class Struct>
using FieldsOf = std::vector<FieldOf<Struct>>;

/// An element's place, as a generator or a mask sees it.
struct Place {
  const Parameters& sizes;
  const Shape& index;  ///< in each dimension
  std::int64_t flat;   ///< row-major
  /// A number from `low` up to `high`, drawn from the problem's seed.
  const std::function<double(double low, double high)>& random;
};

class Pair {
 public:
  /// Each extent is arithmetic on the sizes, such as "n", "3" or "2 * (nx + 4)". None at all is a
  /// scalar.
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

  /// Arrays of plain structs. Each field is checked, reported and saved as "name.field".
  template <class Struct, class = std::enable_if_t<std::is_class_v<Struct>>>
  void input(const std::string& name, const Extents& extents, const FieldsOf<Struct>& fields) {
    add_structs(inputs_, name, extents, fields, std::nullopt);
  }
  template <class Struct, class = std::enable_if_t<std::is_class_v<Struct>>>
  void output(const std::string& name, const Extents& extents, const FieldsOf<Struct>& fields,
              std::optional<Tolerance> tolerance = std::nullopt) {
    add_structs(outputs_, name, extents, fields, tolerance);
  }
  template <class Struct, class = std::enable_if_t<std::is_class_v<Struct>>>
  void in_place(const std::string& name, const Extents& extents, const FieldsOf<Struct>& fields,
                std::optional<Tolerance> tolerance = std::nullopt) {
    input<Struct>(name, extents, fields);
    output<Struct>(name, extents, fields, tolerance);
  }

  /// Makes an input's elements, in row-major order, with `element_at(const Place&)`.
  template <class T, class Function>
  void generate(const std::string& name, Function element_at) {
    Generator& generator = generators_[name] = {std::nullopt, sizeof(T), {}};
    if constexpr (std::is_arithmetic_v<T>) generator.type = type_of<T>();
    generator.write = [element_at](const Place& place, std::byte* element) {
      const T value = element_at(place);
      std::memcpy(element, &value, sizeof(T));
    };
  }

  /// Only the elements of an output for which `counts` holds are compared.
  void mask(const std::string& name, std::function<bool(const Place&)> counts);
  /// The same for a box, such as all but a halo: {{"2", "ny + 2"}, {"2", "nx + 2"}}. It gives each
  /// dimension's first index, and the one past its last.
  void region(const std::string& name, const std::vector<std::pair<std::string, std::string>>& box);

  Prepare cuda;
  Prepare kokkos;
  /// Optional: more contestants, such as a second port.
  std::vector<Contestant> others;
  /// Optional.
  std::function<Reference(const Problem&)> reference;
  /// Optional. Without it, each input is taken to be read once and each output written once.
  std::function<Work(const Parameters&)> work;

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
    // NOLINTNEXTLINE(readability-redundant-member-init): lets callers leave it out.
    std::string structs = {};  ///< the array that it is a field of
  };
  struct Structs {
    Extents extents;
    StructArray layout;
  };
  struct Generator {
    std::optional<Type> type;  ///< none for a struct
    std::size_t element_bytes;
    std::function<void(const Place&, std::byte*)> write;
  };
  using Mask = std::function<Array(const Shape&, const Problem&)>;

  template <class Struct>
  void add_structs(std::vector<Declared>& arrays, const std::string& name, const Extents& extents,
                   const FieldsOf<Struct>& fields, const std::optional<Tolerance>& tolerance) {
    require_fields(name, fields.size());
    Structs& structs = structs_[name] = {extents, {{}, sizeof(Struct), {}}};
    for (const auto& [layout, low, high] : fields) {
      structs.layout.fields.push_back(layout);
      Extents own = extents;
      for (const std::int64_t extent : layout.extents) own.push_back(concat(extent));
      arrays.push_back({name + '.' + layout.name, layout.type, own, low, high,
                        is_float(layout.type) ? tolerance : std::nullopt, name});
    }
  }

  static void require_fields(const std::string& structs, std::size_t count);
  void require_known_names() const;
  double bytes(const Parameters& parameters) const;
  StructArray layout_of(const std::string& structs, const Parameters& parameters) const;
  void make_inputs(Problem& problem) const;
  void take_sizes_from_inputs(Problem& problem) const;
  void define(Problem& problem) const;

  Scenario scenario_;
  std::vector<Declared> inputs_;
  std::vector<Declared> outputs_;
  std::map<std::string, Structs> structs_;
  std::map<std::string, Generator> generators_;
  std::map<std::string, Mask> masks_;
};

}  // namespace parity
