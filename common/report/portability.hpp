// Results in the terms of Pennycook, Sewall and Lee: applications solve problems on platforms.
#pragma once

#include <string>
#include <vector>

#include "report/merge.hpp"
#include "report/text/document.hpp"

namespace parity::report {

struct Timing {
  std::string problem;      ///< the case with its parameters
  std::string application;  ///< the contestant and the variant, such as "kokkos tuned"
  std::string platform;
  double ms = 0;
  std::string date;
  std::string title;  ///< a shorter name for the problem, which another may share
};

/// The best time of each application, problem and platform. Only results that passed count.
std::vector<Timing> timings_of(const std::vector<Setup>& setups);

/// Their measure for each problem that was timed on every platform. Empty for a single platform.
Section portability(const std::vector<Setup>& setups);

}  // namespace parity::report
