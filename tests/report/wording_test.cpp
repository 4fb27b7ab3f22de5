#include <gtest/gtest.h>

#include "report/text/findings.hpp"

namespace parity::testing {
namespace {

TEST(FindingKinds, EachHasItsOwnNameAndAWording) {
#define PARITY_LISTED(kind, name) FindingKind::kind,
  const FindingKind all[] = {PARITY_FINDING_KINDS(PARITY_LISTED)};
#undef PARITY_LISTED
  for (const FindingKind kind : all) {
    EXPECT_EQ(finding_kind_named(name_of(kind)), kind) << name_of(kind);
    EXPECT_TRUE(report::has_wording(kind)) << name_of(kind);
  }
  EXPECT_FALSE(report::has_wording(FindingKind::unrecognised));
}

}  // namespace
}  // namespace parity::testing
