// Arrays of over 2^31 elements, where an `int` index wraps. They take minutes and up to 70 GB, so
// they run only with PARITY_LARGE_TESTS=1.
#include <cmath>
#include <cstdlib>

#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

class PastTwoToThe31 : public KernelTest {
 protected:
  void SetUp() override {
    const char* wanted = std::getenv("PARITY_LARGE_TESTS");
    if (wanted == nullptr || std::string(wanted) != "1") {
      GTEST_SKIP() << "runs only with PARITY_LARGE_TESTS=1";
    }
    KernelTest::SetUp();
  }

  void expect_right(const std::string& name, const Settings& settings) const {
    Parameters parameters(scenario(name).parameters);
    for (const auto& [key, value] : settings) parameters.set(key, value);
    // The host holds the inputs and the outputs, and a host back end its own copy of both.
    const double needed = (on_gpu() ? 1 : 2) * scenario(name).footprint(parameters);
    if (needed > available_host_memory()) {
      GTEST_SKIP() << "needs " << describe_bytes(needed) << " of host memory";
    }

    const Problem problem = make_problem(scenario(name), settings);
    const Arrays outputs = run(name, problem);
    std::int64_t farthest = 0;
    for (const auto& [output, elements] : scenario(name).reference(problem)) {
      for (const Expected& expected : elements) {
        ASSERT_LE(std::abs(outputs.at(output).value(expected.index) - expected.value),
                  expected.bound)
            << output << '[' << expected.index << ']';
        farthest = std::max(farthest, expected.index);
      }
    }
    EXPECT_GE(farthest, std::int64_t{1} << 31) << "the reference stops short";
  }

  static Settings large_population(const char* stage) {
    return {{"stage", stage},
            {"n", "256"},
            {"islands", "8200"},
            {"population", "1024"},
            {"swaps", "2"}};
  }
};

TEST_P(PastTwoToThe31, QapCrossover) { expect_right("qap", large_population("crossover")); }

TEST_P(PastTwoToThe31, QapReplace) { expect_right("qap", large_population("replace")); }

TEST_P(PastTwoToThe31, Stencil) { expect_right("stencil", {{"n", "2150000001"}}); }

TEST_P(PastTwoToThe31, FcmMembership) {
  expect_right("fcm", {{"rows", "134400001"}, {"clusters", "16"}});
}

TEST_P(PastTwoToThe31, Jagged) {
  expect_right("jagged", {{"rows", "46400"}, {"min_ticks", "2"}, {"max_ticks", "3"}});
}

INSTANTIATE_TEST_SUITE_P(All, PastTwoToThe31, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
