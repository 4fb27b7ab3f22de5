// What the two Kokkos ports share: all but `kick`. Like many, they start and stop Kokkos
// themselves.
#pragma once

#include <Kokkos_Core.hpp>

#include "chain.hpp"

struct Chain::State {
  Kokkos::View<Bead*> beads;
};

Chain::Chain(int beads) {
  Kokkos::initialize();
  state_ = std::make_unique<State>(State{Kokkos::View<Bead*>("beads", beads + 2)});
}

Chain::~Chain() {
  state_.reset();
  Kokkos::finalize();
}

void Chain::load(const Bead* beads) {
  using OnHost = Kokkos::View<const Bead*, Kokkos::HostSpace>;
  Kokkos::deep_copy(state_->beads, OnHost(beads, state_->beads.size()));
}

void Chain::store(Bead* beads) const {
  using OnHost = Kokkos::View<Bead*, Kokkos::HostSpace>;
  Kokkos::deep_copy(OnHost(beads, state_->beads.size()), state_->beads);
}
