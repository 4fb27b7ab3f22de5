#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "parity/error.hpp"
#include "parity/problem.hpp"

namespace parity {

struct DiffOptions {
  std::optional<double> max_ratio;     ///< for result files: new over old, for each back end
  std::optional<Tolerance> tolerance;  ///< for .npy files
  bool strict = false;  ///< gives Exit::not_shown if nothing failed, but something was not shown
};

/// Reports what changed between two result files, two .npy files, or two folders or .npz files.
/// Throws InputError for anything else.
Exit diff(const std::string& old_path, const std::string& new_path, const DiffOptions& options,
          std::ostream& out);

}  // namespace parity
