// What a pair offers to code that was not written for it.
#include <gmock/gmock.h>

#include <random>

#include "core/model/transpose.hpp"
#include "parity/difference.hpp"
#include "parity/formats.hpp"
#include "tests/pairs/fake_pair.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Result checked_pair(const Pair& pair, const Request& request = fake_request()) {
  return check(fake_catalogue(pair), request).results.at(0);
}

Problem problem_of(const Pair& pair, const Settings& settings = {}) {
  return make_problem(fake_catalogue(pair).entry("twice").scenario, settings);
}

TEST(PairExtents, AreArithmeticOnTheSizes) {
  Pair pair("twice", {{"nx", 5}, {"ny", 3}});
  pair.input<float>("x", {"nx + 4", "2*(ny-1)", "(nx + 1) / 2 * ny", "ny - nx"});
  EXPECT_THAT(problem_of(pair).array("x").shape(), ElementsAre(9, 4, 9, 0));
  const std::pair<const char*, const char*> slips[] = {{"nz + 1", "no size 'nz'"},
                                                       {"nx +", "is missing"},
                                                       {"(nx", "not closed"},
                                                       {"nx ny", "operator"},
                                                       {"nx / 0", "divides by zero"}};
  for (const auto& [formula, cause] : slips) {
    Pair wrong("twice", {{"nx", 5}, {"ny", 3}});
    wrong.input<float>("x", {formula});
    EXPECT_THAT(refusal([&] { problem_of(wrong); }), HasSubstr(cause));
  }
}

TEST(PairExtents, GiveTheSizesOfArraysFromFiles) {
  Pair pair("twice", {{"nx", 5}, {"ny", 3}});
  pair.input<float>("x", {"nx * ny", "2 * nx + 4"});
  const Catalogue catalogue = fake_catalogue(pair);
  const auto read = [&](const Shape& shape) {
    return make_problem_from(catalogue.entry("twice").scenario, {{"x", Array::of<float>(shape)}});
  };
  EXPECT_EQ(read({77, 18}).parameters.integer("nx"), 7);
  EXPECT_EQ(read({77, 18}).parameters.integer("ny"), 11);
  EXPECT_THAT(refusal([&] { read({77, 19}); }), HasSubstr("2 * nx + 4"));
}

TEST(PairMasks, LeaveOutAHaloAndNothingElse) {
  const auto sparing = [](std::int64_t first) {
    Pair pair = twice_pair([first](const float* x, float* y, std::int64_t n) {
      twice(x + first, y + first, n - 2 - first);
    });
    pair.reference = twice_reference;
    pair.region("y", {{"2", "n - 2"}});
    return checked_pair(pair);
  };
  EXPECT_EQ(sparing(2).verdict, Verdict::identical);
  EXPECT_EQ(sparing(3).verdict, Verdict::differs);
  EXPECT_THAT(describe_failure(sparing(3)), HasSubstr("in 1 of 96 elements"));

  Pair odd = twice_pair([](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    y[4] = 0;
  });
  odd.mask("y", [](const Place& at) { return at.index[0] % 2 == 1; });
  EXPECT_EQ(checked_pair(odd).verdict, Verdict::identical);
  odd.mask("z", [](const Place&) { return true; });
  EXPECT_THAT(refusal([&] { checked_pair(odd); }), HasSubstr("no output 'z'"));
}

struct Grain {
  std::uint8_t kind;  // padding follows
  double mass;
  float velocity[2];
};

Pair grains(float drag) {
  Pair pair("twice", {{"n", 3}});
  pair.in_place<Grain>(
      "g", {"n", "2"},
      {{"kind", &Grain::kind, 0, 9}, {"mass", &Grain::mass}, {"velocity", &Grain::velocity, 1, 2}});
  const auto slowing = [](float by, Order order) {
    return [=](Workspace& workspace) -> Launch {
      return [=, g = workspace.in_place<Grain>("g", order)] {
        for (std::int64_t i = 0; i < g.size; ++i) g.data[i].velocity[1] *= by;
      };
    };
  };
  pair.cuda = slowing(0.5F, Order::row_major);
  pair.kokkos = slowing(drag, Order::column_major);
  return pair;
}

TEST(PairStructs, AMismatchNamesTheField) {
  const Result same = checked_pair(grains(0.5F));
  EXPECT_EQ(same.verdict, Verdict::identical);
  EXPECT_FALSE(same.vacuous);
  const Result row = checked_pair(grains(0.25F));
  ASSERT_EQ(row.mismatches.size(), 1);
  EXPECT_EQ(row.mismatches[0].output, "g.velocity");
  EXPECT_THAT(row.mismatches[0].first_index, ElementsAre(0, 0, 1));
}

TEST(PairStructs, APortMayHoldEachFieldApart) {
  Pair pair = grains(0.5F);
  pair.kokkos = [](Workspace& workspace) -> Launch {
    workspace.in_place<std::uint8_t>("g.kind");
    workspace.in_place<double>("g.mass");
    return [v = workspace.in_place<float>("g.velocity")] {
      for (std::int64_t i = 1; i < v.size; i += 2) v.data[i] /= 2;
    };
  };
  EXPECT_EQ(checked_pair(pair).verdict, Verdict::identical);
  pair.kokkos = [](Workspace& workspace) -> Launch {
    workspace.in_place<double>("g");
    return [] {};
  };
  EXPECT_THAT(refusal([&] { checked_pair(pair); }), HasSubstr("holds structs of 24 bytes"));
}

TEST(PairGenerators, MakeWholeStructsOrOneField) {
  Pair pair = grains(0.5F);
  pair.generate<Grain>("g", [](const Place& at) { return Grain{7, 10.0 * at.index[0], {1, 2}}; });
  pair.generate<std::uint8_t>("g.kind", [](const Place& at) { return at.flat; });
  const Problem problem = problem_of(pair);
  EXPECT_THAT(problem.array("g.mass").to_vector<double>(), ElementsAre(0, 0, 10, 10, 20, 20));
  EXPECT_THAT(problem.array("g.kind").to_vector<std::uint8_t>(), ElementsAre(0, 1, 2, 3, 4, 5));
  pair.generate<float>("g.mass", [](const Place& at) { return at.random(0, 1); });
  EXPECT_THAT(refusal([&] { problem_of(pair); }), HasSubstr("another type"));
}

TEST(OwnMemory, IsFilledPoisonedAndReadLikeTheWorkspaces) {
  const auto writing = [](std::int64_t count) {
    Pair pair = twice_pair(twice);
    pair.kokkos = [count](Workspace& workspace) -> Launch {
      auto& x = workspace.make<std::vector<float>>(workspace.size("n"));
      auto& y = workspace.keep(x);
      workspace.bind("x", x.data());
      workspace.bind("y", y.data());
      return [&x, &y, count] { twice(x.data(), y.data(), count); };
    };
    return checked_pair(pair);
  };
  EXPECT_EQ(writing(100).verdict, Verdict::identical);
  EXPECT_THAT(describe_failure(writing(99)), HasSubstr("port never wrote 1 of the 100"));
}

TEST(OwnMemory, HooksRunAroundEachLaunchAndShowAnEmptyKernel) {
  const auto scaling = [](float factor) {
    Pair pair = twice_pair(twice);
    pair.cuda = pair.kokkos = [factor](Workspace& workspace) -> Launch {
      auto& own = workspace.make<std::vector<float>>();
      workspace.on_reset(
          [&own, x = workspace.host_input<float>("x")] { own.assign(x.data, x.data + x.size); });
      workspace.on_collect([&own, y = workspace.host_output<float>("y")] {
        std::copy(own.begin(), own.end(), y.data);
      });
      return [&own, factor] {
        for (float& value : own) value *= factor;
      };
    };
    if (factor == 2) pair.reference = twice_reference;
    return checked_pair(pair);
  };
  EXPECT_EQ(scaling(2).verdict, Verdict::identical);
  EXPECT_FALSE(scaling(2).vacuous);
  EXPECT_TRUE(scaling(1).vacuous);
}

TEST(PairTolerance, CanComeFromTheRequest) {
  const Pair pair = twice_pair([](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    y[0] *= 1.001F;
  });
  Request request = fake_request();
  request.tolerance = Tolerance{0, 0, 1e-4};
  EXPECT_EQ(checked_pair(pair, request).verdict, Verdict::differs);
  EXPECT_THAT(checked_pair(pair, request).replay, HasSubstr("--relative 0.0001"));
  request.tolerance->relative = 1e-2;
  EXPECT_EQ(checked_pair(pair, request).verdict, Verdict::within_tolerance);
}

TEST(Transpose, PutsEveryElementAtItsReversedPlace) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Shape shape(random() % 5);
    for (auto& extent : shape) extent = random() % (shape.size() > 2 ? 7 : 70);
    Array array(trial % 2 == 0 ? Type::u16 : Type::u64, shape);
    std::generate_n(array.bytes(), array.size_bytes(), [&] { return std::byte(random()); });
    const Array other = transposed(array);
    for (std::int64_t i = 0; i < array.size(); ++i) {
      const Shape place = coordinates(shape, i);
      std::int64_t at = 0;
      for (std::size_t d = shape.size(); d-- > 0;) at = at * shape[d] + place[d];
      ASSERT_EQ(other.value(at), array.value(i)) << describe(shape);
    }
  }
}

}  // namespace
}  // namespace parity::testing
