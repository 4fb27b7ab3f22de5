#include "app/catalogue.hpp"

#include "app/stamp.hpp"
#include "kokkos/backends.hpp"
#include "native_cuda/fcm/expert.hpp"
#include "native_cuda/particles/expert.hpp"
#include "native_cuda/qap/expert.hpp"
#include "scenarios/factor/contract.hpp"
#include "scenarios/fcm/contract.hpp"
#include "scenarios/jagged/contract.hpp"
#include "scenarios/overheads/contract.hpp"
#include "scenarios/particles/contract.hpp"
#include "scenarios/qap/contract.hpp"
#include "scenarios/stencil/contract.hpp"

// A host build does not link native_cuda/, so it must not name its functions.
#if PARITY_WITH_CUDA
#define PARITY_CUDA_SIDE(function) Prepare(function)
#else
#define PARITY_CUDA_SIDE(function) Prepare()
#endif
#define PARITY_VARIANT(scenario, variant) \
  Variant { #variant, PARITY_CUDA_SIDE(scenario::cuda_##variant), scenario::kokkos_##variant }
#define PARITY_BOTH_VARIANTS(scenario) \
  PARITY_VARIANT(scenario, direct), PARITY_VARIANT(scenario, tuned)

namespace parity {
namespace {

/// With no `expert`, the tuned kernels are the best CUDA that is known, and stand in for it.
std::vector<Variant> steps(const Variant& direct, Variant tuned, const Prepare& expert = {}) {
  if (tuned.cuda) tuned.others = {{"cuda-expert", Side::cuda, expert ? expert : tuned.cuda}};
  return {direct, tuned};
}

}  // namespace

Catalogue make_catalogue() {
  Catalogue catalogue;
  catalogue.commit = built_from_commit;
  catalogue.recorded_digests = built_in_digests;
  catalogue.fast_math = PARITY_FAST_MATH != 0;
  catalogue.tuned_for_kokkos = "4.7";
  add_built_in_kokkos_backends(catalogue);

  catalogue.add(particles::scenario(),
                steps(PARITY_BOTH_VARIANTS(particles), PARITY_CUDA_SIDE(particles::cuda_expert)));
  catalogue.add(factor::scenario(), steps(PARITY_BOTH_VARIANTS(factor)));
  catalogue.add(qap::scenario(),
                steps(PARITY_BOTH_VARIANTS(qap), PARITY_CUDA_SIDE(qap::cuda_expert)));
  catalogue.add(stencil::scenario(), steps(PARITY_BOTH_VARIANTS(stencil)));
  catalogue.add(fcm::scenario(),
                steps(PARITY_BOTH_VARIANTS(fcm), PARITY_CUDA_SIDE(fcm::cuda_expert)));
  catalogue.add(jagged::scenario(), steps(PARITY_BOTH_VARIANTS(jagged)));
  catalogue.add(overheads::scenario(), {PARITY_VARIANT(overheads, direct)}).by_default = false;
  return catalogue;
}

}  // namespace parity
