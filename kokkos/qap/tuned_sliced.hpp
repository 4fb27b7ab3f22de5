// Evaluation with both matrices in scratch, four products to an instruction. slices.hpp has the
// layout.
#pragma once

#include "kokkos/support.hpp"
#include "qap/slices.hpp"

namespace parity::qap {

template <int width, class Space>
struct EvaluateSliced {
  static constexpr int threads = SlicedShape::threads;
  using Tile = Threads<Space, threads>;
  using Places = Pack<std::int8_t>;
  using Sums = ScratchView<int[threads], Space>;

  Evaluation job;
  SlicedShape shape;
  ByteMover mover;

  std::size_t scratch_bytes() const {
    return aligned_scratch_bytes<Places>(threads) + Sums::shmem_size() +
           aligned_scratch_bytes<Chunk>(2 * job.n * row_slices);
  }

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto places = aligned_scratch<Places>(team, threads);
    const Sums sums(team.team_scratch(0));
    const auto matrices = aligned_scratch<Chunk>(team, 2 * job.n * row_slices);
    const auto* flow = reinterpret_cast<const Slice*>(matrices.data());
    const Chunk* distance = matrices.data() + job.n * row_slices;

    // Stage the matrices. Padding entries are zero, so a padding gene may have any place.
    Tile::each(team, [&](int thread, int /*own*/) {
      for (int chunk = thread; chunk < 2 * job.n * row_slices; chunk += threads) {
        matrices(chunk) = static_cast<const Chunk*>(job.sliced)[chunk];
      }
      places(thread) = {};
    });
    team.team_barrier();

    for (std::int64_t first = std::int64_t{team.league_rank()} * shape.individuals();
         first < job.individuals; first += std::int64_t{team.league_size()} * shape.individuals()) {
      const int rows = rows_from(job, first, shape.individuals());

      // Keep the genes of the lane's places, and invert the permutation.
      int genes[Tile::most_owned][width];
      Tile::each(team, [&](int thread, int own) {
        const int lane = thread & (shape.lanes() - 1);
        const int row = shape.row_of(thread, rows);
        const Gene* p = job.population + (first + row) * job.n + lane * width;
        PARITY_UNROLL
        for (int k = 0; k < width; ++k) genes[own][k] = k < job.n - lane * width ? p[k] : 0;
        PARITY_UNROLL
        for (int k = 0; k < width; ++k) {
          if (k >= job.n - lane * width) continue;
          const int gene = genes[own][k];
          places(thread - lane + (gene & (shape.lanes() - 1))).element[gene >> shape.lane_bits] =
              static_cast<std::int8_t>(lane * width + k);
        }
      });
      team.team_barrier();

      // Add the terms of the lane's places with each slice of genes.
      Tile::each(team, [&](int thread, int own) {
        int sum = 0;
        PARITY_NO_UNROLL
        for (int step = 0; step < shape.lanes(); ++step) {
          const Places place = places(thread ^ step);
          Slice flows[width];
          PARITY_UNROLL
          for (int k = 0; k < width; ++k) {
            flows[k] = in_row(flow + thread % row_slices, place.element[k]);
          }
          const Chunk* slices = distance + (thread ^ step) % row_slices;
          sum = add_slices(sum, flows, slices, genes[own], mover);
        }
        sums(thread) = sum;
      });
      team.team_barrier();

      // Add up each individual's lanes.
      Tile::each(team, [&](int thread, int /*own*/) {
        if (thread >= rows) return;
        Cost cost = -job.sliced_excess;
        PARITY_NO_UNROLL
        for (int k = 0; k < shape.lanes(); ++k) cost += sums((thread << shape.lane_bits) + k);
        job.cost[first + thread] = cost;
      });
    }
  }
};

template <class Space>
void evaluate_sliced(const Evaluation& job, const Workspace& workspace, const Space& space) {
  const SlicedShape shape(job.n);
  const int league = shape.blocks(
      job, is_gpu<Space> ? workspace.multiprocessors() : workspace.backend().threads());
  with_slice_width(shape, [&](auto width) {
    const EvaluateSliced<decltype(width)::value, Space> kernel{job, shape, {}};
    const auto policy = teams<SlicedShape::threads, SlicedShape::resident>(workspace, space, league,
                                                                           kernel.scratch_bytes());
    Kokkos::parallel_for("qap_evaluate_sliced", policy, kernel);
  });
}

}  // namespace parity::qap
