#include <parity/main.hpp>

#include "chain.hpp"

parity::Launch prepare_cuda(parity::Workspace& w);
parity::Launch prepare_flat(parity::Workspace& w);
parity::Launch prepare_wrapped(parity::Workspace& w);

int main(int argc, char** argv) {
  parity::Pair pair("chain", {{"n", 4'000'000}});
  pair.in_place<Bead>("beads", {"n + 2"},
                      {{"position", &Bead::position}, {"velocity", &Bead::velocity, -1, 1}});
  pair.generate<float>("beads.position", [](const parity::Place& at) {
    return at.flat % 1000 + at.random(-0.4, 0.4);
  });
  pair.region("beads", {{"1", "n + 1"}});
#ifdef KOKKOS_ENABLE_CUDA
  pair.cuda = prepare_cuda;
#endif
  pair.others = {{"flat", parity::Side::kokkos, prepare_flat},
                 {"wrapped", parity::Side::kokkos, prepare_wrapped}};
  return parity::run_pairs(argc, argv, {pair});
}
