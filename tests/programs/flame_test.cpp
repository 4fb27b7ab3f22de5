// examples/two_programs, on whichever device the build is for.
#include "parity/npy.hpp"
#include "tests/programs/fixture.hpp"

namespace parity::testing {
namespace {

class Flame : public WholePrograms {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(catalogue().backend("kokkos"))) {
      skip_without_gpu(*reason);
    }
  }

  int against_port(const std::string& arguments, const std::string& options = "") {
    return programs("flame_original --cells 40 --steps 16",
                    "flame_port --cells 40 --steps 16 " + arguments, options);
  }
};

TEST_F(Flame, RoundingIsAFirstDifferenceButNoSuspect) {
  EXPECT_EQ(against_port(""), 1);
  const Site first = divergence().first.value();
  EXPECT_THAT(first.kernel, ElementsAre("diffuse", "conduct"));
  EXPECT_EQ(first.array[1], "conducted");
  EXPECT_LT(first.distance, 1e-15);
  EXPECT_TRUE(is_rounding(first.elements.value()));
  EXPECT_EQ(suspect(), "nobody");
  EXPECT_EQ(against_port("", "--tolerance 1e-12"), 0);
  EXPECT_EQ(row.verdict, Verdict::within_tolerance);
}

TEST_F(Flame, TheSuspectIsTheKernelWithTheMistake) {
  for (const auto& [mistake, kernel] : flame_mistakes()) {
    SCOPED_TRACE(mistake);
    against_port("--mistake " + mistake, "--tolerance 1e-12");
    EXPECT_EQ(row.verdict, Verdict::differs);
    EXPECT_THAT(suspect(), HasSubstr(kernel));
    EXPECT_TRUE(divergence().suspect.value().confirmed);
    EXPECT_EQ(divergence().first_nan.has_value(), mistake == "nan");
  }
}

TEST_F(Flame, FindsOneCellAcrossLayoutsAndDumpsIt) {
  EXPECT_EQ(against_port("--mistake one-cell", "--dump arrays"), 1);
  const Mismatch elements = divergence().suspect.value().elements.value();
  EXPECT_THAT(elements.first_index, ElementsAre(20, 13));
  const auto cell = [&](const std::string& name) {
    const Array array = read_npy(folder.path("arrays/" + name + ".npy"));
    EXPECT_THAT(array.shape(), ElementsAre(42, 42));
    return static_cast<double>(array.value(20 * 42 + 13));
  };
  EXPECT_NEAR(cell("B-before") / cell("A-before"), 1, 1e-13);
  EXPECT_NEAR(cell("B-after") / cell("A-after"), 1.0001, 1e-13);
}

TEST_F(Flame, PairsSplitKernelsAndAccountsForAllTheTime) {
  compare("programs 'flame_original --cells 40' 'flame_port --cells 40' --max-seconds 0.001");
  Both<double> sum{};
  std::vector<std::string> groups;
  for (const TimeShare& share : row.programs->kernels) {
    groups.push_back(join(share.names[0], "+") + '=' + join(share.names[1], "+"));
    for (const int side : {0, 1}) sum[side] += share.ms[side];
  }
  for (const TimeShare& share : row.programs->outside) {
    for (const int side : {0, 1}) sum[side] += share.ms[side];
  }
  EXPECT_THAT(groups, ::testing::IsSupersetOf({"boundary=insulate", "diffuse=conduct",
                                               "burn=react+consume", "row_max=find_hottest"}));
  EXPECT_NEAR(sum[0], row.backends.at("A").median_ms, 1e-3);
  EXPECT_NEAR(sum[1], row.backends.at("B").median_ms, 1e-3);
}

TEST_F(Flame, AnotherProblemDoesNotPass) {
  EXPECT_NE(programs("flame_original --cells 16 --steps 8", "flame_port --cells 128 --steps 8"), 0);
}

TEST_F(Flame, TracingChangesNoResult) {
  ASSERT_EQ(shell("flame_original --cells 40 && flame_port --cells 40"), 0);
  const std::string untraced = out;
  ASSERT_EQ(shell("parity trace --out a -- flame_original --cells 40 && "
                  "parity trace --out b -- flame_port --cells 40"),
            0);
  EXPECT_THAT(out, HasSubstr("hottest cell"));
  EXPECT_EQ(out, untraced);
  EXPECT_EQ(compare("diff a b --tolerance 1e-12"), 0);
  EXPECT_EQ(row.programs->commands[1], "flame_port --cells 40");
}

}  // namespace
}  // namespace parity::testing
