#pragma once

#include <string>
#include <vector>

#include "parity/programs.hpp"

namespace parity::programs {

/// What may be a path in a shell command: each word, each quoted text, and what follows an '='.
std::vector<std::string> paths_in(const std::string& command);

/// The files that the commands name, here or on the PATH, and a file on standard input.
std::vector<std::string> files_named_in(const Both<std::string>& commands);

}  // namespace parity::programs
