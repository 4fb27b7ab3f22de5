#pragma once

#include "parity/catalogue.hpp"

namespace parity {

/// The six scenarios and the overhead cases, on every back end that this build has.
Catalogue make_catalogue();

}  // namespace parity
