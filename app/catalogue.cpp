#include "app/catalogue.hpp"

#include "app/stamp.hpp"
#include "factor/contract.hpp"
#include "fcm/contract.hpp"
#include "jagged/contract.hpp"
#include "kokkos/backends.hpp"
#include "native_cuda/qap/expert.hpp"
#include "overheads/contract.hpp"
#include "particles/contract.hpp"
#include "qap/contract.hpp"
#include "stencil/contract.hpp"

// A host build does not link native_cuda/, so it must not name its functions.
#if PARITY_WITH_CUDA
#define PARITY_VARIANT(scenario, variant) \
  Variant { #variant, scenario::cuda_##variant, scenario::kokkos_##variant }
#else
#define PARITY_VARIANT(scenario, variant) \
  Variant { #variant, {}, scenario::kokkos_##variant }
#endif
#define PARITY_BOTH_VARIANTS(scenario) \
  { PARITY_VARIANT(scenario, direct), PARITY_VARIANT(scenario, tuned) }

namespace parity {

Catalogue make_catalogue() {
  Catalogue catalogue;
  catalogue.commit = built_from_commit;
  catalogue.recorded_digests = built_in_digests;
  catalogue.fast_math = PARITY_FAST_MATH != 0;
  add_built_in_kokkos_backends(catalogue);

  catalogue.add(particles::scenario(), PARITY_BOTH_VARIANTS(particles));
  catalogue.add(factor::scenario(), PARITY_BOTH_VARIANTS(factor));
  [[maybe_unused]] Entry& genetic = catalogue.add(qap::scenario(), PARITY_BOTH_VARIANTS(qap));
#if PARITY_WITH_CUDA
  genetic.variants.back().others = {{"cuda-expert", Side::cuda, qap::cuda_expert}};
#endif
  catalogue.add(stencil::scenario(), PARITY_BOTH_VARIANTS(stencil));
  catalogue.add(fcm::scenario(), PARITY_BOTH_VARIANTS(fcm));
  catalogue.add(jagged::scenario(), PARITY_BOTH_VARIANTS(jagged));
  catalogue.add(overheads::scenario(), {PARITY_VARIANT(overheads, direct)}).by_default = false;
  return catalogue;
}

}  // namespace parity
