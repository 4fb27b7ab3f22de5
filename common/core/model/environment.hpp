#pragma once

#include <string>

#include "parity/result.hpp"

namespace parity {

/// What is known without a back end: this build, the CPU and the date.
Environment describe_host(const std::string& commit);

}  // namespace parity
