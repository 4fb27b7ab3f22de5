#include "chain_kokkos.hpp"

void Chain::kick() {
  const Kokkos::View<Bead*> beads = state_->beads;
  Kokkos::parallel_for(
      "kick", Kokkos::RangePolicy<>(1, beads.size() - 1), KOKKOS_LAMBDA(int i) {
        const float stretch = beads(i - 1).position + beads(i + 1).position - 2 * beads(i).position;
        beads(i).velocity += stiffness * stretch;
      });
}
