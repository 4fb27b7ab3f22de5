#include "programs/verdict/numbers.hpp"

#include <gtest/gtest.h>

namespace parity::programs {
namespace {

Number plain(std::int64_t value) { return {static_cast<double>(value), Scalar::i64, 0, 0, {}}; }

/// The last word of a reduction's struct on a GPU.
Number ending(std::int64_t word) {
  Number number = plain(word);
  number.without_padding = static_cast<std::int32_t>(word);
  return number;
}

constexpr std::int64_t garbage = 0x7ff3'5a5a'0000'0000;

TEST(Integers, AnIndexIsComparedExactlyWhateverPaddingFollowsIt) {
  EXPECT_EQ(compare_integers(plain(7), ending(garbage + 7)), Sameness::same);
  EXPECT_EQ(compare_integers(plain(0), ending(garbage + 7)), Sameness::other);
  EXPECT_EQ(compare_integers(ending(garbage + 8), ending(garbage + 7)), Sameness::other);
}

TEST(Integers, ACountThatHasOverflowedNeverAgrees) {
  for (const std::int64_t count : {3'000'000'000, 5'000'000'000}) {
    const Number wrapped = ending(static_cast<std::int32_t>(count));
    EXPECT_EQ(compare_integers(plain(count), wrapped), Sameness::other);
    EXPECT_EQ(compare_integers(ending(count), wrapped), Sameness::perhaps);
    EXPECT_EQ(compare_integers(ending(count), ending(count)), Sameness::same);
  }
  EXPECT_EQ(compare_integers(plain(-1), ending(0xffff'ffff)), Sameness::perhaps);
}

}  // namespace
}  // namespace parity::programs
