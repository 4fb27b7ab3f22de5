#pragma once

#include <string>

namespace parity {

/// The first folder that holds `file`, of those where this program looks for shared libraries: its
/// run path, LD_LIBRARY_PATH and the system's. Empty if none does. Nothing is loaded.
std::string folder_of_library(const std::string& file);

}  // namespace parity
