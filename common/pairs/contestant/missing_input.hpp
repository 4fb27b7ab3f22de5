#pragma once

#include <string>
#include <utility>

#include "parity/error.hpp"

namespace parity {

/// A scenario asked a problem for an array that it does not have.
struct MissingInput : InputError {
  MissingInput(std::string wanted, const std::string& message)
      : InputError(message), name(std::move(wanted)) {}
  std::string name;
};

}  // namespace parity
