// Made-up result records for the tests of the reports.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "parity/result.hpp"

namespace parity::testing {

using ::testing::HasSubstr;
using ::testing::Not;

/// 21 samples, evenly spread to 1% either side of `ms`.
inline BackendResult timed_side(double ms) {
  BackendResult side;
  side.digest = "d1";
  side.median_ms = ms;
  side.timer = "events";
  side.processor = "gpu";
  side.ceiling = "copy";
  side.ceiling_share = 1.9 / ms;
  for (int i = -10; i <= 10; ++i) side.samples_ms.push_back(ms * (1 + i / 1000.0));
  return side;
}

inline Result timed_result(const std::string& name, double cuda_ms = 2, double kokkos_ms = 2.5) {
  Result result;
  result.name = name;
  result.variant = "tuned";
  result.parameters = {{"n", "1000"}};
  result.seed = 1;
  result.input_digest = "i1";
  result.bytes = 8e9;
  result.operations = 9e9;
  result.operation_type = "fp32";
  result.verdict = Verdict::identical;
  result.backends = {{"cuda", timed_side(cuda_ms)}, {"kokkos", timed_side(kokkos_ms)}};
  const double ratio = kokkos_ms / cuda_ms;
  result.ratio = result.backends["kokkos"].ratio = Interval{ratio, ratio - 0.01, ratio + 0.01};
  result.control = Interval{1, 0.998, 1.004};
  return result;
}

inline Result untimed_result(const std::string& name, const std::string& label) {
  Result result;
  result.name = name;
  result.variant = "direct";
  result.label = label;
  result.verdict = Verdict::identical;
  result.checked_against = "reference";
  result.backends["cuda"].digest = result.backends["kokkos"].digest = "d1";
  return result;
}

inline Result wrong_result(const std::string& name) {
  Result result = untimed_result(name, "");
  result.verdict = Verdict::differs;
  result.mismatches.push_back({"y",
                               "cuda",
                               "kokkos",
                               3,
                               100,
                               {4, 7},
                               "1.5 (0x3fc00000)",
                               "1.75 (0x3fe00000)",
                               2097152,
                               0.25,
                               0.143,
                               "cuda",
                               3});
  result.faults = {"kokkos wrote past the end of 'y'"};
  result.replay = "parity check " + name + " --seed 1";
  return result;
}

inline Record record_of(std::vector<Result> results, const std::string& gpu = "Card A") {
  Record record;
  record.environment.gpu = gpu;
  record.environment.kokkos = "4.7.1";
  record.environment.command = "parity compare";
  record.environment.copy_gb_per_s = 4200;
  record.environment.fp32_gflop_per_s = 50000;
  record.results = std::move(results);
  return record;
}

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace parity::testing
