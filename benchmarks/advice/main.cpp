// The `direct` cases, and beside each pair one of its sides with a patch of this folder.
#include "app/stamp.hpp"
#include "parity/command_line.hpp"
#include "parity/kokkos.hpp"
#include "scenarios/factor/contract.hpp"
#include "scenarios/fcm/contract.hpp"
#include "scenarios/jagged/contract.hpp"
#include "scenarios/particles/contract.hpp"
#include "scenarios/qap/contract.hpp"
#include "scenarios/stencil/contract.hpp"

// CMake writes this, with one call of PARITY_CHANGE for each patch. Linters run without it.
#if __has_include("changes.hpp")
#include "changes.hpp"
#else
#define PARITY_CHANGES
#endif

#define PARITY_CHANGE(scenario, side, function, name) \
  namespace parity::scenario {                        \
  Launch function(Workspace& workspace);              \
  }
PARITY_CHANGES
#undef PARITY_CHANGE

namespace parity {
namespace {

std::vector<Contestant> changes_to(const std::string& name) {
  std::map<std::string, std::vector<Contestant>> changes;
#define PARITY_CHANGE(scenario, side, function, name) \
  changes[#scenario].push_back({name, Side::side, scenario::function});
  PARITY_CHANGES
  return changes[name];
}

/// Counting by instruction is slow, so `sizes` lowers most of the full ones.
void add(Catalogue& catalogue, Scenario scenario, const Prepare& cuda, const Prepare& kokkos,
         const std::map<std::string, Settings>& sizes) {
  std::vector<Case> cases;
  for (Case one : scenario.cases) {
    if (sizes.count(one.name) == 0) continue;
    for (const auto& [parameter, value] : sizes.at(one.name)) one.full[parameter] = value;
    cases.push_back(one);
  }
  scenario.cases = cases;
  scenario.reference = nullptr;
  catalogue.add(scenario, {{"direct", cuda, kokkos, changes_to(scenario.name)}});
}

Catalogue advice_catalogue() {
  Catalogue catalogue;
  catalogue.commit = built_from_commit;
  add_kokkos_backend(catalogue);
  const Settings lattice = {{"n", "500000"}};
  add(catalogue, particles::scenario(), particles::cuda_direct, particles::kokkos_direct,
      {{"cell", {{"cells", "32,32,16"}}}, {"neighbours", lattice}, {"neighbours-f64", lattice}});
  add(catalogue, factor::scenario(), factor::cuda_direct, factor::kokkos_direct,
      {{"semiprime", {{"n", "1000000016000000063"}}}});
  add(catalogue, qap::scenario(), qap::cuda_direct, qap::kokkos_direct,
      {{"crossover", {}}, {"evaluate", {{"islands", "512"}}}, {"replace", {{"islands", "2048"}}}});
  add(catalogue, stencil::scenario(), stencil::cuda_direct, stencil::kokkos_direct,
      {{"f32", {{"n", "33554432"}}}});
  add(catalogue, fcm::scenario(), fcm::cuda_direct, fcm::kokkos_direct,
      {{"membership-3", {{"rows", "8388608"}}},
       {"membership-32", {{"rows", "2097152"}}},
       {"cluster", {{"rows", "2097152"}}}});
  add(catalogue, jagged::scenario(), jagged::cuda_direct, jagged::kokkos_direct,
      {{"many", {{"min_ticks", "64"}, {"max_ticks", "511"}}}, {"long", {{"max_ticks", "10000"}}}});
  return catalogue;
}

}  // namespace
}  // namespace parity

int main(int argc, char** argv) {
  return parity::run_command_line(argc, argv, parity::advice_catalogue());
}
