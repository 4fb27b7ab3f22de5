// The two halves of `parity diff`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyse/unpaired_ratio.hpp"
#include "parity/diff.hpp"
#include "parity/result.hpp"
#include "report/text/document.hpp"

namespace parity::report {

struct Comparison {
  Document document;
  Exit exit = Exit::agreed;
};

/// Throws InputError if the two have no case in common.
Comparison compare_records(const Record& before, const Record& after,
                           const std::optional<double>& max_ratio);

Comparison compare_arrays(const Arrays& before, const Arrays& after,
                          const std::optional<Tolerance>& tolerance);

}  // namespace parity::report
