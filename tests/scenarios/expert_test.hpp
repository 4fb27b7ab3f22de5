#pragma once

#include "parity/difference.hpp"
#include "tests/support.hpp"

namespace parity::testing {

class ExpertTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = start_backend("cuda")) skip_without_gpu(*reason);
  }

  /// Runs `cuda-expert`, and fails the test unless it gives tuned CUDA's bytes within its guards.
  static Arrays run_beside_tuned(const std::string& scenario_name, const Problem& problem) {
    const Variant& tuned = catalogue().entry(scenario_name).variants.back();
    Backend& cuda = catalogue().backend("cuda");
    parity::Run expert(problem, tuned.others.at(0), cuda);
    Arrays outputs = expert.execute();
    EXPECT_EQ(join(expert.workspace().damaged_guards()), "");
    EXPECT_EQ(digest(outputs), digest(parity::Run(problem, tuned, cuda).execute(1)));
    return outputs;
  }
};

}  // namespace parity::testing
