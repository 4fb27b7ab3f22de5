#pragma once

#include <functional>
#include <string>
#include <vector>

#include "parity/problem.hpp"
#include "parity/reference.hpp"

namespace parity {

/// A problem that `compare` times, shown as "scenario/name".
struct Case {
  std::string name;
  Settings identity;  ///< what makes it this case, such as its stage
  Settings small;     ///< added at --size small
  Settings full;      ///< added at --size full
};

/// What all back ends share. Only `name` and `define` are needed, and `generate` unless the
/// inputs always come from files.
struct Scenario {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Case> cases;
  /// The problems that `check` runs beside the small cases: empty, one element, tile sizes +-1.
  std::vector<Settings> edges;

  /// Bytes of one back end's buffers for a generated problem, so that a size that cannot fit is
  /// refused before anything is allocated.
  std::function<double(const Parameters&)> footprint;

  /// Fills `inputs` from the parameters and the seed.
  std::function<void(Problem&)> generate;

  /// Fills `inputs` from files in the scenario's own format.
  std::function<void(Problem&, const std::vector<std::string>& paths)> read;

  /// Runs on every problem, whether generated, read or loaded from .npy files. Checks what the
  /// kernels rely on, dictates size parameters from the shapes, and fills `derived`, `outputs`
  /// and `work`.
  std::function<void(Problem&)> define;

  /// An independent answer, with bounds that hold for every variant.
  std::function<Reference(const Problem&)> reference;

  /// For iterative methods: what some outputs should be, given the others.
  std::function<Reference(const Problem&, const Arrays& outputs)> audit;

  /// A few lines for `parity run`.
  std::function<std::string(const Problem&, const Arrays& outputs)> summarise;
};

}  // namespace parity
