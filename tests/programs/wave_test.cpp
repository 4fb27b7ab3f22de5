#include <filesystem>

#include "tests/programs/fixture.hpp"

namespace parity::testing {
namespace {

using Wave = WholePrograms;

TEST_F(Wave, BuffersThatTakeTurnsAreComparedWithCopiedOnes) {
  if (!std::filesystem::exists(beside_tests("wave"))) GTEST_SKIP() << "wave needs a host build";
  EXPECT_EQ(programs("wave", "wave right"), 0);
  EXPECT_EQ(programs("wave", "wave wrong"), 1);
  EXPECT_EQ(suspect(), "damp");
}

}  // namespace
}  // namespace parity::testing
