#include "chain_kokkos.hpp"

// Takes the ghosts along, so that the range starts on a boundary of memory.
void Chain::kick() {
  const Kokkos::View<Bead*> beads = state_->beads;
  const int all = beads.extent_int(0);
  Kokkos::parallel_for(
      "kick", all, KOKKOS_LAMBDA(int i) {
        const float around = beads((i + all - 1) % all).position + beads((i + 1) % all).position;
        beads(i).velocity += stiffness * (around - 2 * beads(i).position);
      });
}
