// What a folder of inputs needs beside its arrays to be the same problem again.
#pragma once

#include <string>
#include <vector>

#include "parity/scenario.hpp"

namespace parity {

inline constexpr const char* saved_parameters_file = "parameters.txt";

/// The text of that file: the scenario, the seed, and each parameter that can change a result.
std::string saved_parameters(const Scenario& scenario, const Problem& problem);

/// Takes the folder's seed and parameters, if it has any, wherever the user chose none.
void restore_parameters(const std::string& folder, const Scenario& scenario, bool seed_is_chosen,
                        Problem& problem);

/// The files that `--input` would read: those named, and those that count in a folder.
std::vector<std::string> input_files(const std::vector<std::string>& inputs);

}  // namespace parity
