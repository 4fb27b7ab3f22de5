// The folder of `parity run --out`: NAME.npy for each output, and the problem under inputs/.
// A hidden list in it says which files a run wrote; only those are ever replaced or removed.
#pragma once

#include <string>
#include <vector>

#include "parity/scenario.hpp"

namespace parity::cli {

/// The folder, and every file in it that writing this problem would make, replace or remove.
/// Throws InputError if one of them is not an earlier run's, or could not be written.
std::vector<std::string> run_folder_files(const std::string& folder, const Problem& problem);

/// Takes the place of any earlier run, or leaves it whole. Gives a note on arrays in the folder
/// that no run wrote, or nothing.
std::string write_run_folder(const std::string& folder, const Scenario& scenario,
                             const Problem& problem, const Arrays& outputs);

}  // namespace parity::cli
