// Text that is safe to show, whoever wrote it.
#pragma once

#include <cstddef>
#include <string>

#include "parity/error.hpp"

namespace parity {

/// Broken UTF-8 becomes U+FFFD, and what steers a terminal or XML forbids becomes '?'. Newlines
/// stay.
std::string printable(const std::string& text);
std::string one_line(std::string text);
/// The number of characters in UTF-8 text.
std::size_t width_of(const std::string& text);
/// At most `most` bytes, with the middle left out if need be.
std::string shortened(const std::string& text, std::size_t most);

/// Prints a message on standard error, safely for a terminal, and returns `exit`.
Exit complain(const std::string& message, Exit exit);

}  // namespace parity
