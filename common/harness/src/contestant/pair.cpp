#include "parity/pair.hpp"

#include <cmath>
#include <limits>
#include <random>

namespace parity {
namespace {

constexpr std::uint64_t largest_size = std::uint64_t{1} << 48;

std::int64_t extent_of(const std::string& extent, const Parameters& parameters) {
  const bool is_number =
      !extent.empty() && extent.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? std::stoll(extent) : parameters.integer(extent);
}

Shape shape_of(const Pair::Extents& extents, const Parameters& parameters) {
  Shape shape;
  for (const std::string& extent : extents) shape.push_back(extent_of(extent, parameters));
  return shape;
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

void Pair::generate(Problem& problem) const {
  // The standard fixes this engine's output, so the inputs are the same on every platform.
  std::mt19937_64 random(problem.seed);
  for (const Declared& input : inputs_) {
    Array& array = problem.inputs[input.name] =
        Array(input.type, shape_of(input.extents, problem.parameters));
    visit_type(input.type, [&](auto element) {
      using T = decltype(element);
      std::generate_n(array.data<T>(), array.size(), [&] {
        const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
        const double value = input.low + (input.high - input.low) * unit;
        return static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
      });
    });
  }
}

void Pair::define(Problem& problem) const {
  Parameters& parameters = problem.parameters;
  for (const Declared& input : inputs_) {
    const Array& array = problem.require_input(input.name, input.type, input.extents.size());
    for (std::size_t dimension = 0; dimension < input.extents.size(); ++dimension) {
      const std::string& extent = input.extents[dimension];
      if (parameters.declares(extent)) parameters.dictate(extent, array.extent(dimension));
    }
  }
  for (const Declared& input : inputs_) {
    const Shape& given = problem.array(input.name).shape();
    if (given == shape_of(input.extents, parameters)) continue;
    refuse("the input '", input.name, "' has shape ", describe(given), ", but (",
           join(input.extents), ") is ", describe(shape_of(input.extents, parameters)));
  }
  for (const Declared& output : outputs_) {
    problem.outputs[output.name] = {output.type, shape_of(output.extents, parameters),
                                    output.tolerance};
  }
  problem.work.bytes = bytes(parameters);
}

Entry& Pair::add_to(Catalogue& catalogue) const {
  const auto self = std::make_shared<const Pair>(*this);
  Scenario scenario = scenario_;
  scenario.footprint = [self](const Parameters& parameters) { return self->bytes(parameters); };
  scenario.generate = [self](Problem& problem) { self->generate(problem); };
  scenario.define = [self](Problem& problem) { self->define(problem); };
  scenario.reference = reference;
  return catalogue.add(std::move(scenario), {{"direct", cuda, kokkos}});
}

}  // namespace parity
