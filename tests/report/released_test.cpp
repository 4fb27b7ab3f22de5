// Files in released/ were written by a release. They never change, and must always open whole.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "parity/formats.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

TEST(ReleasedResultFile, Format1KeepsEveryValue) {
  const std::string path = beside_tests("format-1.json");
  const auto released = nlohmann::json::parse(read_file(path)).flatten();
  const auto reopened = nlohmann::json::parse(to_json(read_record(path))).flatten();
  ASSERT_GT(released.size(), 100U);
  for (const auto& [place, value] : released.items()) {
    EXPECT_EQ(reopened.value(place, nlohmann::json("absent")), value) << place;
  }
}

}  // namespace
}  // namespace parity::testing
