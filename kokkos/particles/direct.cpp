// One team per cell, one thread per particle.
#include "kokkos/particles/buffers.hpp"

namespace parity::particles {
namespace {

template <class Real, bool neighbours, class Space>
void particles_direct(Kokkos::TeamPolicy<Space> teams, const KokkosBuffers<Real, Space>& buffers,
                      Grid<Real> grid, int threads) {
  using Positions = ScratchView<Vector<Real>*, Space>;
  using Bounds = ScratchView<int[2], Space>;
  const auto kernel = KOKKOS_LAMBDA(const Team<Space>& team) {
    const Positions staged(team.team_scratch(0), threads);
    const Bounds bounds(team.team_scratch(0));
    const int cell = team.league_rank();
    const Vector<int> place = grid.place(cell);
    const Vector<int> reach{adjacent_count(grid.cells.x), adjacent_count(grid.cells.y),
                            adjacent_count(grid.cells.z)};

    // Read the cell's bounds once for the whole team.
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      bounds(0) = buffers.start(cell);
      bounds(1) = buffers.start(cell + 1);
    });
    team.team_barrier();
    const int begin = bounds(0);
    const int end = bounds(1);

    // A cell with more particles than threads takes several rounds. They hold barriers, which a
    // nested range may not, so a thread finds its particle by its rank.
    for (int first = begin; first < end; first += team.team_size()) {
      const int particle = first + team.team_rank();
      const Vector<Real> own = particle < end ? buffers.position(particle) : Vector<Real>{};
      Sums<Real> sums{};

      const auto visit = [&](int other_begin, int other_end) {
        for (int chunk = other_begin; chunk < other_end; chunk += threads) {
          const int count = min(threads, other_end - chunk);

          // Stage a chunk of the cell. Every thread reaches the barrier, with a particle or
          // without.
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                               [&](int slot) { staged(slot) = buffers.position(chunk + slot); });
          team.team_barrier();

          // Add the staged particles, then wait until everyone has read them.
          if (particle < end) {
            for (int other = 0; other < count; ++other) {
              if (chunk + other == particle) continue;
              if (neighbours) {
                add_if_near(sums, nearest_image(own, staged(other), grid.box), grid.cutoff_squared);
              } else {
                add_pair(sums, own - staged(other));
              }
            }
          }
          team.team_barrier();
        }
      };

      // Visit each distinct adjacent cell, or the cell alone.
      if (neighbours) {
        for (int kz = 0; kz < reach.z; ++kz) {
          for (int ky = 0; ky < reach.y; ++ky) {
            for (int kx = 0; kx < reach.x; ++kx) {
              const int other = grid.index(adjacent(place.x, kx, grid.cells.x).cell,
                                           adjacent(place.y, ky, grid.cells.y).cell,
                                           adjacent(place.z, kz, grid.cells.z).cell);
              visit(buffers.start(other), buffers.start(other + 1));
            }
          }
        }
      } else {
        visit(begin, end);
      }

      // Store the results in input order.
      if (!neighbours) sums.partners = end - begin - 1;
      if (particle < end) buffers.store(particle, sums);
    }
  };
  teams.set_scratch_size(0, Kokkos::PerTeam(Positions::shmem_size(threads) + Bounds::shmem_size()));
  Kokkos::parallel_for("particles_direct", teams, kernel);
}

template <class Real, bool neighbours, class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const KokkosBuffers<Real, Space> buffers(workspace);
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const int cells = grid.cells.x * grid.cells.y * grid.cells.z;
  const int threads = direct_threads(workspace.problem());
  const Kokkos::TeamPolicy<Space> teams(space, cells, team_size_for<Space>(workspace, threads));

  return [=] { particles_direct<Real, neighbours>(teams, buffers, grid, threads); };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace, [&](auto real) {
      return within_cell(workspace.parameters()) ? prepare<decltype(real), false>(workspace, space)
                                                 : prepare<decltype(real), true>(workspace, space);
    });
  });
}

}  // namespace parity::particles
