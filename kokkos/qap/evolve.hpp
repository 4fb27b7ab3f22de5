// The two small kernels of `evolve` that both variants use.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/draws.hpp"

namespace parity::qap {

/// One index for each individual.
template <class Space>
auto individuals_of(const Space& space, const Sizes& sizes) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, sizes.individuals);
}

template <class Space>
void qap_draw(const Space& space, const Draw& job, Chance chance) {
  const auto kernel = KOKKOS_LAMBDA(std::int64_t individual) { draw_for(job, chance, individual); };
  Kokkos::parallel_for("qap_draw", individuals_of(space, job), kernel);
}

template <class Space>
void qap_select(const Space& space, const Selection& job) {
  const auto kernel = KOKKOS_LAMBDA(const Team<Space>& team) {
    const auto everyone = Kokkos::TeamThreadRange(team, job.individuals);

    // Find the least cost.
    Cost least = 0;
    const auto lower_cost = [&](std::int64_t other, Cost& found) {
      if (job.cost[other] < found) found = job.cost[other];
    };
    Kokkos::parallel_reduce(everyone, lower_cost, Kokkos::Min<Cost>(least));

    // Find the first individual that has it. MinLoc would leave a tie to the back end.
    std::int64_t leader = 0;
    const auto lower_index = [&](std::int64_t other, std::int64_t& found) {
      if (job.cost[other] == least && other < found) found = other;
    };
    Kokkos::parallel_reduce(everyone, lower_index, Kokkos::Min<std::int64_t>(leader));

    // Copy it out.
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, job.n), [&](int j) {
      job.best_permutation[j] = job.population[leader * job.n + j];
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { *job.best_cost = least; });
  };
  Kokkos::parallel_for("qap_select", Kokkos::TeamPolicy<Space>(space, 1, Kokkos::AUTO), kernel);
}

/// Kernels with only `draw` and `select` filled in.
template <class Space>
Kernels evolve_kernels(const Space& space) {
  Kernels kernels;
  kernels.draw = [=](const Draw& job, Chance chance) { qap_draw(space, job, chance); };
  kernels.select = [=](const Selection& job) { qap_select(space, job); };
  return kernels;
}

}  // namespace parity::qap
