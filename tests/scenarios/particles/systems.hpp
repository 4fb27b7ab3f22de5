#pragma once

#include "scenarios/input/numbers.hpp"
#include "tests/support.hpp"

namespace parity::testing {

/// Particles at x, y, z, x, y, z, ..., in f64 unless `settings` says otherwise.
inline Problem system_of(const std::vector<double>& position, const std::vector<double>& box,
                         Settings settings = {}) {
  settings.emplace("precision", "f64");
  const Type type = settings.at("precision") == "f64" ? Type::f64 : Type::f32;
  const auto n = static_cast<std::int64_t>(position.size() / 3);
  return make_problem_from(scenario("particles"),
                           {{"position", rounded_array(position, {n, 3}, type, "position")},
                            {"box", rounded_array(box, {3}, type, "box")}},
                           settings);
}

}  // namespace parity::testing
