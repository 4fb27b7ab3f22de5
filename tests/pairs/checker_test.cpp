// The checker must fail on each kind of wrong result.
#include <gmock/gmock.h>

#include <cmath>

#include "pairs/measure/recorded.hpp"
#include "parity/gtest.hpp"
#include "tests/pairs/fake_pair.hpp"

namespace parity::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

void flips_a_bit(const float* x, float* y, std::int64_t n) {
  twice(x, y, n);
  y[n / 2] = std::nextafter(y[n / 2], 100.0F);
}

Result row_of(const Pair& pair, const Request& request = fake_request()) {
  return compare(fake_catalogue(pair), request).results.at(0);
}

TEST(Checker, CallsEqualBytesIdenticalAndTimesThem) {
  const Result row = row_of(twice_pair(twice));
  EXPECT_EQ(row.verdict, Verdict::identical);
  EXPECT_EQ(row.backends.at("port").digest, row.backends.at("original").digest);
  EXPECT_GE(row.backends.at("port").samples_ms.size(), 6U);
}

TEST(Checker, ReportsAFlippedBitInFullAndDoesNotTimeIt) {
  Pair pair = twice_pair(flips_a_bit);
  pair.reference = twice_reference;
  const Record record = compare(fake_catalogue(pair), fake_request());
  const Result& row = record.results.at(0);
  EXPECT_EQ(exit_code(record), Exit::differs);
  EXPECT_EQ(row.verdict, Verdict::differs);
  EXPECT_TRUE(row.backends.at("port").samples_ms.empty());

  const Mismatch& mismatch = row.mismatches.at(0);
  EXPECT_EQ(mismatch.output, "y");
  EXPECT_EQ(mismatch.count, 1);
  EXPECT_THAT(mismatch.first_index, ElementsAre(50));
  EXPECT_EQ(mismatch.max_ulps, 1U);
  EXPECT_THAT(mismatch.left_value, HasSubstr("(0x40"));
  EXPECT_EQ(mismatch.nearer_reference, "original");
  EXPECT_THAT(describe_failure(row), HasSubstr("parity check twice/default --variant direct"));
}

TEST(Checker, FailsOnAnElementThatNeitherSideWrites) {
  const auto drops_the_tail = [](const float* x, float* y, std::int64_t n) { twice(x, y, n - 1); };
  Pair pair = twice_pair(drops_the_tail);
  pair.cuda = pair.kokkos;
  const Result row = row_of(pair);
  EXPECT_EQ(row.verdict, Verdict::differs);
  EXPECT_THAT(row.faults, Contains("port never wrote 1 of the 100 elements of 'y'"));
}

TEST(Checker, FailsOnAWriteOutsideEitherEnd) {
  const Result past = row_of(twice_pair([](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    y[n] = x[n];
  }));
  EXPECT_EQ(past.verdict, Verdict::differs);
  EXPECT_THAT(past.faults, ElementsAre("port wrote past the end of 'y'"));

  const Result before = row_of(twice_pair([](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    y[-1] = 0;
  }));
  EXPECT_THAT(before.faults, ElementsAre("port wrote before the start of 'y'"));
}

TEST(Checker, FailsOnARunThatDoesNotRepeat) {
  int runs = 0;
  const Result row = row_of(twice_pair([&](const float* x, float* y, std::int64_t n) {
    (++runs == 2 ? flips_a_bit : twice)(x, y, n);
  }));
  EXPECT_EQ(row.verdict, Verdict::not_repeatable);
}

TEST(Checker, FailsWhenBothSidesMissTheReference) {
  Pair pair = twice_pair(flips_a_bit);
  pair.cuda = pair.kokkos;
  pair.reference = twice_reference;
  const Result row = row_of(pair);
  EXPECT_EQ(row.verdict, Verdict::differs);
  EXPECT_EQ(row.mismatches.at(0).right, "reference");
}

TEST(Checker, NeverSaysIdenticalUnderATolerance) {
  EXPECT_EQ(row_of(twice_pair(flips_a_bit, Tolerance{1})).verdict, Verdict::within_tolerance);
  EXPECT_EQ(row_of(twice_pair(twice, Tolerance{1})).verdict, Verdict::within_tolerance);
  EXPECT_EQ(row_of(twice_pair(flips_a_bit, Tolerance{0, 1e-9})).verdict, Verdict::differs);
}

TEST(Checker, AFastMathBuildIsMarkedAndCheckedByTolerance) {
  Catalogue catalogue = fake_catalogue(twice_pair(flips_a_bit));
  catalogue.fast_math = true;
  const Record record = check(catalogue, fake_request());
  EXPECT_TRUE(record.environment.fast_math);
  EXPECT_EQ(record.results.at(0).verdict, Verdict::within_tolerance);
}

TEST(Checker, OneSideAloneIsNeverIdentical) {
  Pair pair = twice_pair(twice);
  EXPECT_EQ(row_of(pair, fake_request({"port"})).verdict, Verdict::unverified);
  pair.reference = twice_reference;
  EXPECT_EQ(row_of(pair, fake_request({"port"})).verdict, Verdict::matches_reference);
}

TEST(Checker, RecordedDigestsStandInForCuda) {
  Catalogue right = fake_catalogue(twice_pair(twice));
  Record recording = check(right, fake_request({"original"}));
  recording.environment.gpu = "Some Card";
  recording.results.at(0).backends["cuda"] = recording.results.at(0).backends.at("original");
  right.recorded_digests = RecordedDigests::to_text(right, recording);

  Request alone = fake_request({"port"});
  const Result row = check(right, alone).results.at(0);
  EXPECT_EQ(row.verdict, Verdict::identical);
  EXPECT_THAT(row.checked_against, HasSubstr("recorded on Some Card"));

  Catalogue wrong = fake_catalogue(twice_pair(flips_a_bit));
  wrong.recorded_digests = right.recorded_digests;
  EXPECT_EQ(exit_code(check(wrong, alone)), Exit::differs);

  alone.seed = 2;
  EXPECT_EQ(check(right, alone).results.at(0).verdict, Verdict::unverified);
}

TEST(Checker, ABackEndThatThrowsIsNamedAndLaterRowsStillRun) {
  const Pair pair = twice_pair([](const float* x, float* y, std::int64_t n) {
    if (n == 2) throw std::runtime_error("no luck");
    twice(x, y, n);
  });
  Request request = fake_request();
  request.sweeps = {{"n", {"1", "2", "3"}}};
  const Record record = check(fake_catalogue(pair), request);
  EXPECT_EQ(exit_code(record), Exit::backend_failed);
  EXPECT_THAT(record.results.at(1).faults, ElementsAre("twice direct on port: no luck"));
  EXPECT_EQ(record.results.at(2).verdict, Verdict::identical);
}

TEST(Assertion, PassesOnAgreementAndOtherwiseCarriesTheReport) {
  EXPECT_TRUE(agrees(fake_catalogue(twice_pair(twice)), fake_request()));
  EXPECT_FALSE(agrees(fake_catalogue(twice_pair(twice)), fake_request({"port"})));
  const auto failure = agrees(fake_catalogue(twice_pair(flips_a_bit)), fake_request());
  EXPECT_FALSE(failure);
  EXPECT_THAT(failure.message(), HasSubstr("0x40"));
}

TEST(Workspace, RestoresInPlaceArraysAndTransposesColumnMajorOnes) {
  Pair pair("twice", {{"a", 2}, {"b", 3}, {"c", 4}});
  pair.in_place<int>("grid", {"a", "b", "c"}, 0, 1000);
  pair.output<int>("corner", {});
  const auto adding_coordinates = [](Order order, int stride_a, int stride_b, int stride_c) {
    return [=](Workspace& workspace) -> Launch {
      int* grid = workspace.in_place<int>("grid", order);
      int* corner = workspace.host_output<int>("corner");
      return [=] {
        for (int cell = 0; cell < 24; ++cell) {
          grid[cell / 12 * stride_a + cell / 4 % 3 * stride_b + cell % 4 * stride_c] += cell;
        }
        *corner = grid[stride_a + 2 * stride_b];
      };
    };
  };
  pair.cuda = adding_coordinates(Order::row_major, 12, 4, 1);
  pair.kokkos = adding_coordinates(Order::column_major, 1, 2, 6);
  EXPECT_EQ(row_of(pair).verdict, Verdict::identical);
  pair.kokkos = adding_coordinates(Order::row_major, 1, 2, 6);
  EXPECT_EQ(row_of(pair).verdict, Verdict::differs);
}

}  // namespace
}  // namespace parity::testing
