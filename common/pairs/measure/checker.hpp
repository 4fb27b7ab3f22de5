#pragma once

#include <optional>
#include <set>
#include <string>

#include "pairs/measure/recorded.hpp"
#include "parity/engine.hpp"

namespace parity {

/// Reaches the verdict on one problem and variant, one contestant at a time.
class Checker {
 public:
  Checker(const Scenario& scenario, const Problem& problem, const Reference& reference,
          bool fast_math, bool is_edge, Result& result)
      : scenario_(scenario),
        problem_(problem),
        reference_(reference),
        fast_math_(fast_math),
        is_edge_(is_edge),
        result_(result) {}

  /// Runs twice, and compares with the first, which is the baseline, and with the reference.
  void add(Run& run);
  /// Sets the verdict. `recorded` stands in for CUDA if that did not run.
  void finish(const RecordedDigests* recorded);

 private:
  void add_fault(Finding fault);
  Arrays execute(Run& run, int round);
  void check_repeats(const Run& run, const Arrays& first, const Arrays& second);
  bool matches_first(const std::string& contestant, const Arrays& outputs);
  void check_reference(const std::string& contestant, const Arrays& outputs);
  bool matches_recorded(const RecordedDigests& recorded);
  std::optional<Tolerance> tolerance_of(const std::string& name, const Array& values) const;

  const Scenario& scenario_;
  const Problem& problem_;
  const Reference& reference_;
  bool fast_math_;
  bool is_edge_;
  Result& result_;

  Arrays first_outputs_;
  std::vector<Finding> vacuity_;
  /// One for each source that ran: Kokkos on two back ends is still one.
  std::set<std::string> sources_;
  bool ran_own_kokkos_ = false;
  bool wrong_ = false;
  bool unrepeatable_ = false;
  bool referenced_ = false;
};

}  // namespace parity
