#pragma once

#include <optional>
#include <string>

#include "measure/recorded.hpp"
#include "parity/engine.hpp"

namespace parity {

/// Reaches the verdict on one problem and variant, one back end at a time.
class Checker {
 public:
  Checker(const Scenario& scenario, const Problem& problem, const Reference& reference,
          bool fast_math, Result& result)
      : scenario_(scenario),
        problem_(problem),
        reference_(reference),
        fast_math_(fast_math),
        result_(result) {}

  /// Runs twice, and compares with the first back end and with the reference.
  void add(Run& run);
  /// Sets the verdict. `recorded` stands in for CUDA if that did not run.
  void finish(const RecordedDigests* recorded);

 private:
  Arrays execute(Run& run, int round);
  void check_repeats(const Backend& backend, const Arrays& first, const Arrays& second);
  bool matches_first(const std::string& backend, const Arrays& outputs);
  void check_reference(const std::string& backend, const Arrays& outputs);
  bool matches_recorded(const RecordedDigests& recorded);
  std::optional<Tolerance> tolerance_of(const std::string& name, const Array& values) const;

  const Scenario& scenario_;
  const Problem& problem_;
  const Reference& reference_;
  bool fast_math_;
  Result& result_;

  std::string first_backend_;
  Arrays first_outputs_;
  bool cuda_ran_ = false;
  bool kokkos_ran_ = false;
  bool wrong_ = false;
  bool unrepeatable_ = false;
  bool referenced_ = false;
};

}  // namespace parity
