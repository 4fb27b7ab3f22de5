#pragma once

#include "parity/catalogue.hpp"

namespace parity {

/// `add_kokkos_backends`, for callers that are not compiled against Kokkos.
void add_built_in_kokkos_backends(Catalogue& catalogue);

}  // namespace parity
