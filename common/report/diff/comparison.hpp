// The two halves of `parity diff`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/timing/unpaired_ratio.hpp"
#include "parity/diff.hpp"
#include "parity/result.hpp"
#include "report/text/document.hpp"

namespace parity::report {

struct Comparison {
  Document document;
  Exit exit = Exit::agreed;
  /// How many of what were how, such as 2 of {"result", "missing from new"}.
  std::map<std::pair<std::string, std::string>, std::size_t> not_shown;
};

/// Throws InputError if the two have no case in common.
Comparison compare_records(const Record& before, const Record& after,
                           const std::optional<double>& max_ratio);

/// Of two .npy files, or two folders or .npz files.
Comparison compare_arrays(const std::string& old_path, const std::string& new_path,
                          const std::optional<Tolerance>& tolerance);

}  // namespace parity::report
