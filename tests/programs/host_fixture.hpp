// For the tests that compare the programs of standalone/, which only a host build has.
#pragma once

#include <filesystem>

#include "tests/programs/fixture.hpp"

namespace parity::testing {

class HostPrograms : public WholePrograms {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(beside_tests("kinds")))
      GTEST_SKIP() << "its programs need a host build";
  }

  /// Such as "kernel in advance, reduction in energy", with B's names for the kernels.
  std::string confirmed_culprits() const {
    std::vector<std::string> culprits;
    for (const Site& site : divergence().culprits) {
      if (!site.confirmed) continue;
      culprits.push_back(name_of(site.misstep) +
                         (site.kernel[1].empty() ? "" : " in " + site.kernel[1]));
    }
    return join(culprits, ", ");
  }
};

}  // namespace parity::testing
