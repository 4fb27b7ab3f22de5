// Small inputs, written row by row.
#pragma once

#include "scenarios/jagged/contract.hpp"
#include "tests/support.hpp"

namespace parity::testing {

struct Tick {
  std::int64_t time;
  double value;
  double weight = 1;
};
using Rows = std::vector<std::vector<Tick>>;

inline Arrays arrays_of(const Rows& rows) {
  std::vector<std::int64_t> offset{0};
  std::vector<std::int64_t> time;
  std::vector<double> value;
  std::vector<double> weight;
  for (const auto& row : rows) {
    for (const Tick& tick : row) {
      time.push_back(tick.time);
      value.push_back(tick.value);
      weight.push_back(tick.weight);
    }
    offset.push_back(static_cast<std::int64_t>(time.size()));
  }
  return {{"offset", Array::from(offset)},
          {"time", Array::from(time)},
          {"value", Array::from(value)},
          {"weight", Array::from(weight)}};
}

inline Problem problem_of(const Rows& rows) {
  return make_problem_from(scenario("jagged"), arrays_of(rows));
}

}  // namespace parity::testing
