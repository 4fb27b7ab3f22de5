#pragma once

#include <string>

namespace parity::report {

/// Text as one cell of a CSV file.
std::string text_cell(const std::string& text);

}  // namespace parity::report
