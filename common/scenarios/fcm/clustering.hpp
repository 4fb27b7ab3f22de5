#pragma once

#include "scenarios/fcm/contract.hpp"

namespace parity::fcm {

/// A clustering's buffers. They are pointers on both sides: nine Views would take a Kokkos launch
/// past 512 bytes, where it goes through constant memory and makes the host wait.
template <class Real>
struct Clustering : Plan<Real> {
  const Real* points;
  const Real* start;
  Real* centres;
  Real* previous_centres;
  Real* membership;
  Real* objective;
  int* iterations_done;
  Real* partials;  ///< clusters x (features + 1) x chunks, or as `in_quads` says
  int* running;    ///< whether each iteration is to run; the one after the last always is

  explicit Clustering(Workspace& workspace)
      : Clustering(workspace, plan_of<Real>(workspace.problem()),
                   plan_of<Real>(workspace.problem()).partial_sums()) {}
  Clustering(Workspace& workspace, const Plan<Real>& plan, std::int64_t partial_sums)
      : Plan<Real>(plan),
        points(workspace.input<Real>("points")),
        start(workspace.input<Real>("start")),
        centres(workspace.output<Real>("centres")),
        previous_centres(workspace.output<Real>("previous_centres")),
        membership(workspace.output<Real>("membership")),
        objective(workspace.output<Real>("objective")),
        iterations_done(workspace.output<int>("iterations")),
        partials(workspace.temporary<Real>("partials", partial_sums)),
        running(workspace.temporary<int>("running", this->iterations + 1)) {}

  PARITY_FUNCTION Real* partials_of(int cluster, int column) const {
    return partials + (std::int64_t{cluster} * (this->features + 1) + column) * this->chunks;
  }
};

/// The halving tree over `count` numbers that lie `stride` apart, by one thread.
template <int count, int stride = 1, class Real>
PARITY_FUNCTION Real halving_sum(const Real* numbers) {
  if constexpr (count == 1) {
    return *numbers;
  } else {
    return halving_sum<count / 2, 2 * stride>(numbers) +
           halving_sum<count / 2, 2 * stride>(numbers + stride);
  }
}

/// The lanes that are left when the move has added the first half of the tree's levels.
inline constexpr int move_branches = 16;

}  // namespace parity::fcm
