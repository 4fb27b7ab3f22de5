// Evaluation with both matrices in scratch, four products to an instruction. slices.hpp has the
// layout.
#pragma once

#include "kokkos/threads.hpp"
#include "scenarios/qap/slices.hpp"

namespace parity::qap {

template <int most_n, class Space>
struct EvaluateSliced {
  static constexpr int threads = SlicedShape::threads;
  static constexpr int lanes = SlicedShape::of(most_n).lanes;
  static constexpr int width = SlicedShape::of(most_n).width;
  using Tile = Threads<Space, threads>;
  using Inverses = ScratchView<Places<width>[threads], Space>;
  using Matrices = ScratchView<Chunk*, Space>;
  using Sums = ScratchView<int[threads], Space>;

  Evaluation job;
  int tiles;
  ByteMover mover;

  std::size_t scratch_bytes() const {
    return Inverses::shmem_size() + Sums::shmem_size() +
           Matrices::shmem_size(2 * job.n * SlicedShape::of(most_n).row_chunks());
  }

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    constexpr auto shape = SlicedShape::of(most_n);
    const int matrix_chunks = job.n * shape.row_chunks();
    const Inverses places(team.team_scratch(0));
    const Sums sums(team.team_scratch(0));
    const Matrices matrices(team.team_scratch(0), 2 * matrix_chunks);

    // Stage the matrices. Padding entries are zero, so a padding gene may have any place.
    Tile::each(team, [&](int thread) {
      for (int chunk = thread; chunk < 2 * matrix_chunks; chunk += threads) {
        matrices(chunk) = static_cast<const Chunk*>(job.sliced)[chunk];
      }
      places(thread) = {};
    });
    team.team_barrier();

    for (int tile = team.league_rank(); tile < tiles; tile += team.league_size()) {
      const std::int64_t first = std::int64_t{tile} * shape.individuals();
      const int rows = rows_from(job, first, shape.individuals());

      // Keep the genes of the lane's places, and invert the permutation.
      Kept<int[width], Space, threads> genes;
      Tile::each(team, [&](int thread) {
        invert<lanes>(job, first, rows, thread, genes[thread], places.data());
      });
      team.team_barrier();

      // Add the terms of the lane's places with each slice of genes.
      Tile::each(team, [&](int thread) {
        const Slices<FourBytes, width> flow(matrices.data(), thread);
        SliceSums<width> sum{};
        PARITY_NO_UNROLL
        for (int step = 0; step < lanes; ++step) {
          const Slices<std::uint32_t, width> distance(matrices.data() + matrix_chunks,
                                                      thread ^ step);
          add_slices(sum, flow, places(thread ^ step), distance, genes[thread], mover);
        }
        sums(thread) = sum.total();
      });
      team.team_barrier();

      // Add up each individual's lanes.
      Tile::each(team, [&](int thread) {
        if (thread >= rows) return;
        Cost cost = -job.bias_excess;
        for (int k = 0; k < lanes; ++k) cost += sums(thread * lanes + k);
        job.cost[first + thread] = cost;
      });
    }
  }
};

template <class Space>
void evaluate_sliced(const Evaluation& job, const Workspace& workspace, const Space& space) {
  const auto shape = SlicedShape::of(job.n);
  const int league = shape.blocks(
      job, is_gpu<Space> ? workspace.multiprocessors() : workspace.backend().threads());
  with_sliced_genes(job.n, [&](auto most_n) {
    constexpr int resident = SlicedShape::of(decltype(most_n)::value).resident();
    const EvaluateSliced<decltype(most_n)::value, Space> kernel{
        job, tiles_of(job, shape.individuals()), {}};
    const auto policy =
        teams<SlicedShape::threads, resident>(workspace, space, league, kernel.scratch_bytes());
    Kokkos::parallel_for("qap_evaluate_sliced", policy, kernel);
  });
}

}  // namespace parity::qap
