#include "parity/pair.hpp"

#include <cmath>
#include <random>

#include "pairs/contestant/extent.hpp"
#include "pairs/contestant/structs.hpp"

namespace parity {
namespace {

constexpr std::uint64_t largest_size = std::uint64_t{1} << 48;

/// The standard fixes this engine's output, so the inputs are the same on every platform.
double draw(std::mt19937_64& engine, double low, double high) {
  return low + (high - low) * (static_cast<double>(engine() >> 11) * 0x1p-53);
}

template <class Visit>
void for_each_place(const Shape& shape, const Parameters& sizes, std::mt19937_64& engine,
                    const Visit& visit) {
  const std::function<double(double, double)> random = [&](double low, double high) {
    return draw(engine, low, high);
  };
  Shape index(shape.size());
  const std::int64_t count = element_count(shape);
  for (std::int64_t flat = 0; flat < count; ++flat) {
    visit(Place{sizes, index, flat, random});
    for (std::size_t i = shape.size(); i-- > 0;) {
      if (++index[i] < shape[i]) break;
      index[i] = 0;
    }
  }
}

template <class Counts>
Array mask_of(const Shape& shape, const Problem& problem, const Counts& counts) {
  Array mask(Type::u8, shape);
  std::mt19937_64 engine(problem.seed);
  for_each_place(shape, problem.parameters, engine,
                 [&](const Place& place) { mask.bytes()[place.flat] = std::byte{counts(place)}; });
  return mask;
}

}  // namespace

Pair::Pair(std::string name, const std::map<std::string, std::int64_t>& sizes) {
  scenario_.name = std::move(name);
  scenario_.summary = "a CUDA kernel and its Kokkos port";
  for (const auto& [size, value] : sizes) {
    scenario_.parameters.push_back(
        Parameter::integer(size, concat(value), 0, largest_size, "a size"));
  }
  // Around a warp and a usual block, one size at a time, with the others small and odd.
  constexpr std::int64_t other_size = 5;
  for (const auto& varied : sizes) {
    for (const std::int64_t edge : {1, 31, 32, 33, 255, 256, 257}) {
      Settings& settings = scenario_.edges.emplace_back();
      for (const auto& [size, value] : sizes) settings[size] = concat(std::min(value, other_size));
      settings[varied.first] = concat(edge);
    }
  }
}

void Pair::mask(const std::string& name, std::function<bool(const Place&)> counts) {
  masks_[name] = [counts = std::move(counts)](const Shape& shape, const Problem& problem) {
    return mask_of(shape, problem, counts);
  };
}

void Pair::region(const std::string& name,
                  const std::vector<std::pair<std::string, std::string>>& box) {
  masks_[name] = [name, box](const Shape& shape, const Problem& problem) {
    if (box.size() != shape.size()) {
      refuse("the region of '", name, "' has rank ", box.size(), ", but the array ", shape.size());
    }
    Shape first;
    Shape end;
    for (const auto& [from, to] : box) {
      first.push_back(extent_of(from, problem.parameters));
      end.push_back(extent_of(to, problem.parameters));
    }
    return mask_of(shape, problem, [&](const Place& place) {
      for (std::size_t i = 0; i < shape.size(); ++i) {
        if (place.index[i] < first[i] || place.index[i] >= end[i]) return false;
      }
      return true;
    });
  };
}

void Pair::require_fields(const std::string& structs, std::size_t count) {
  if (count == 0) refuse("the structs '", structs, "' need at least one field");
}

void Pair::require_known_names() const {
  const auto find = [](const std::vector<Declared>& arrays, const std::string& name) {
    return std::find_if(arrays.begin(), arrays.end(), [&](const Declared& array) {
      return array.name == name || array.structs == name;
    });
  };
  for (const auto& [name, mask] : masks_) {
    if (find(outputs_, name) == outputs_.end()) refuse("there is no output '", name, "' to mask");
  }
  for (const auto& [name, generator] : generators_) {
    const auto input = find(inputs_, name);
    if (input == inputs_.end()) refuse("there is no input '", name, "' to generate");
    const bool fits =
        input->name == name
            ? generator.type == input->type
            : !generator.type && generator.element_bytes == structs_.at(name).layout.struct_bytes;
    if (!fits) refuse("the generator of '", name, "' gives another type than the input holds");
  }
}

double Pair::bytes(const Parameters& parameters) const {
  double total = 0;
  for (const auto* arrays : {&inputs_, &outputs_}) {
    for (const Declared& array : *arrays) {
      total += static_cast<double>(element_count(shape_of(array.extents, parameters))) *
               size_of(array.type);
    }
  }
  return total;
}

StructArray Pair::layout_of(const std::string& structs, const Parameters& parameters) const {
  StructArray layout = structs_.at(structs).layout;
  layout.shape = shape_of(structs_.at(structs).extents, parameters);
  return layout;
}

void Pair::make_inputs(Problem& problem) const {
  require_known_names();
  std::mt19937_64 engine(problem.seed);
  const auto run = [&](const Generator& generator, const Shape& shape, std::byte* elements) {
    for_each_place(shape, problem.parameters, engine, [&](const Place& place) {
      generator.write(place, elements + place.flat * generator.element_bytes);
    });
  };
  for (const Declared& input : inputs_) {
    if (generators_.count(input.structs) != 0 && problem.inputs.count(input.name) == 0) {
      const StructArray layout = layout_of(input.structs, problem.parameters);
      Array structs(Type::u8,
                    {element_count(layout.shape), static_cast<std::int64_t>(layout.struct_bytes)});
      run(generators_.at(input.structs), layout.shape, structs.bytes());
      problem.inputs.merge(split_fields(structs.bytes(), input.structs, layout));
    }
    const auto own = generators_.find(input.name);
    if (own == generators_.end() && generators_.count(input.structs) != 0) continue;
    Array& array = problem.inputs[input.name] =
        Array(input.type, shape_of(input.extents, problem.parameters));
    if (own != generators_.end()) {
      run(own->second, array.shape(), array.bytes());
      continue;
    }
    visit_type(input.type, [&](auto element) {
      using T = decltype(element);
      std::generate_n(array.data<T>(), array.size(), [&] {
        const double value = draw(engine, input.low, input.high);
        return static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
      });
    });
  }
}

void Pair::take_sizes_from_inputs(Problem& problem) const {
  Parameters& sizes = problem.parameters;
  std::set<std::string> settled;
  std::vector<std::pair<std::string, std::int64_t>> formulas;
  for (const Declared& input : inputs_) {
    const Array& array = problem.require_input(input.name, input.type, input.extents.size());
    for (std::size_t dimension = 0; dimension < input.extents.size(); ++dimension) {
      const std::string& extent = input.extents[dimension];
      if (sizes.declares(extent)) {
        sizes.dictate(extent, array.extent(dimension));
        settled.insert(extent);
      } else {
        formulas.emplace_back(extent, array.extent(dimension));
      }
    }
  }
  // A formula that does not hold yet settles the one size in it that nothing else has.
  for (std::size_t pass = 0; pass < sizes.declared().size(); ++pass) {
    for (const auto& [formula, extent] : formulas) {
      std::vector<std::string> open;
      for (const std::string& size : sizes_in(formula, sizes)) {
        if (settled.count(size) == 0 && !sizes.chosen_by_user(size)) open.push_back(size);
      }
      if (open.size() != 1) continue;
      settled.insert(open[0]);
      if (shape_of({formula}, sizes)[0] == extent) continue;
      if (const auto size = solve_for(open[0], formula, extent, sizes))
        sizes.dictate(open[0], *size);
    }
  }
}

void Pair::define(Problem& problem) const {
  require_known_names();
  take_sizes_from_inputs(problem);
  const Parameters& parameters = problem.parameters;
  for (const Declared& input : inputs_) {
    const Shape& given = problem.array(input.name).shape();
    if (given == shape_of(input.extents, parameters)) continue;
    refuse("the input '", input.name, "' has shape ", describe(given), ", but (",
           join(input.extents), ") is ", describe(shape_of(input.extents, parameters)));
  }
  for (const auto& [name, structs] : structs_) problem.structs[name] = layout_of(name, parameters);
  for (const Declared& declared : outputs_) {
    Output& output = problem.outputs[declared.name] = {
        declared.type, shape_of(declared.extents, parameters), declared.tolerance};
    if (masks_.count(declared.name) != 0) {
      output.mask = masks_.at(declared.name)(output.shape, problem);
    } else if (masks_.count(declared.structs) != 0) {
      const Array whole =
          masks_.at(declared.structs)(problem.structs[declared.structs].shape, problem);
      Array& own = output.mask.emplace(Type::u8, output.shape);
      for (std::int64_t i = 0; i < own.size(); ++i) {
        own.bytes()[i] = whole.bytes()[i / (own.size() / whole.size())];
      }
    }
  }
  problem.work = work ? work(parameters) : Work{bytes(parameters)};
}

Entry& Pair::add_to(Catalogue& catalogue) const {
  const auto self = std::make_shared<const Pair>(*this);
  Scenario scenario = scenario_;
  scenario.footprint = [self](const Parameters& parameters) { return self->bytes(parameters); };
  scenario.generate = [self](Problem& problem) { self->make_inputs(problem); };
  scenario.define = [self](Problem& problem) { self->define(problem); };
  scenario.reference = reference;
  return catalogue.add(std::move(scenario), {{"direct", cuda, kokkos, others}});
}

}  // namespace parity
