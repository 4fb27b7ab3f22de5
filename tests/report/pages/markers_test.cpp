#include <gtest/gtest.h>

#include <set>

#include "report/html/canvas.hpp"

namespace parity::testing {
namespace {

TEST(Markers, TellAnyContestantsApartAndPairTheFirstTwo) {
  const std::vector<std::string> variants{"direct", "tuned"};
  const std::vector<std::string> contestants{"old", "new", "newer", "newest"};
  std::set<std::pair<std::size_t, bool>> seen;
  for (const std::string& variant : variants) {
    for (const std::string& name : contestants) {
      const report::Marker marker = report::marker_for(variants, variant, contestants, name);
      EXPECT_EQ(marker.hollow, name == "old");
      seen.emplace(marker.shape, marker.hollow);
    }
    EXPECT_EQ(report::marker_for(variants, variant, contestants, "old").shape,
              report::marker_for(variants, variant, contestants, "new").shape);
  }
  EXPECT_EQ(seen.size(), 8U);
}

}  // namespace
}  // namespace parity::testing
