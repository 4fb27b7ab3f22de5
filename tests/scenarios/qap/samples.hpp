// Small valid inputs for each stage.
#pragma once

#include "scenarios/qap/contract.hpp"
#include "tests/support.hpp"

namespace parity::qap {

inline const Scenario& qap() { return testing::scenario("qap"); }

inline Problem problem_from(const Arrays& inputs, const Settings& settings = {}) {
  return make_problem_from(qap(), inputs, settings);
}

inline Arrays crossover_sample() {
  return {
      {"population", Array::from<Gene>({0, 1, 2, 3, 2, 3, 1, 0, 1, 0, 3, 2, 3, 2, 1, 0}, {4, 4})},
      {"mate", Array::from<std::int32_t>({1, 0, 1, 1})},
      {"position", Array::from<std::int32_t>({0, 3, 2, 0, 1, 3, 0, 1}, {2, 4})}};
}

/// Both permutations of two genes.
inline Arrays evaluation_sample(const std::vector<std::int32_t>& flow,
                                const std::vector<std::int32_t>& distance) {
  return {{"flow", Array::from(flow, {2, 2})},
          {"distance", Array::from(distance, {2, 2})},
          {"population", Array::from<Gene>({0, 1, 1, 0}, {2, 2})}};
}

inline Arrays replacement_sample() {
  return {{"population", Array::from<Gene>({0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, {5, 2})},
          {"child", Array::from<Gene>({1, 0, 1, 0, 1, 0, 1, 0, 1, 0}, {5, 2})},
          {"cost", Array::from<Cost>({5, 5, 5, 5, 5})},
          {"child_cost", Array::from<Cost>({4, 5, not_evaluated, 6, 0})}};
}

}  // namespace parity::qap
