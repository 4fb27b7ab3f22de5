// Optional, header-only GoogleTest assertion: EXPECT_TRUE(parity::agrees(catalogue));
#pragma once

#include <gtest/gtest.h>

#include "parity/engine.hpp"

namespace parity {

/// Runs `check`. Fails with the full mismatch report, and also if there was nothing to compare
/// with, as for a pair with no reference on a machine with no GPU. With `strict`, a vacuous row
/// fails too.
inline ::testing::AssertionResult agrees(const Catalogue& catalogue, const Request& request = {},
                                         bool strict = false) {
  std::string report;
  for (const Result& result : check(catalogue, request).results) {
    if (result.verdict == Verdict::unverified) {
      report += concat(result.title(), ": one side ran, and there is no reference to check it\n");
    } else if (strict && result.vacuous) {
      report += concat(result.title(), ": ", join(result.notes, "; "), '\n');
    } else if (!passes(result.verdict)) {
      report += describe_failure(result);
    }
  }
  return report.empty() ? ::testing::AssertionSuccess()
                        : ::testing::AssertionFailure() << '\n'
                                                        << report;
}

}  // namespace parity
