#include "kokkos/backends.hpp"

#include "parity/kokkos.hpp"

namespace parity {

void add_built_in_kokkos_backends(Catalogue& catalogue) { add_kokkos_backends(catalogue); }

}  // namespace parity
