// A tile of whole rows moves through scratch in 16-byte packs, and each row is normalised there
// with one division an element.
#pragma once

#include <type_traits>

#include "kokkos/support.hpp"
#include "scenarios/fcm/rows.hpp"

namespace parity::fcm::kokkos {

/// One lane's items of a row: first, first + step, ... below end. `d` and `u` may be the same.
template <class Real, class Item>
struct Lane {
  const Item* d;
  Item* u;
  int first;
  int step;
  int end;

  KOKKOS_FUNCTION Real nearest() const {
    Real least = HUGE_VALF;
    for (int i = first; i < end; i += step) least = smaller(least, d[i]);
    return least;
  }
  KOKKOS_FUNCTION Real weigh(Real row_nearest) const {
    Real sum = 0;
    for (int i = first; i < end; i += step) u[i] = add_closeness(sum, row_nearest, d[i]);
    return sum;
  }
  KOKKOS_FUNCTION void normalise(Real row_sum) const {
    const Real scale = 1 / row_sum;
    for (int i = first; i < end; i += step) u[i] = u[i] * scale;
  }
};

template <class Real, class Space, class Item>
KOKKOS_INLINE_FUNCTION void normalise_narrow_rows(const Team<Space>& team, Item* tile, int rows,
                                                  int items, int stride) {
  // Give each thread whole rows, which needs no barrier.
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
    const Lane<Real, Item> lane{&tile[row * stride], &tile[row * stride], 0, 1, items};
    lane.normalise(lane.weigh(lane.nearest()));
  });
}

template <class Real, class Space>
using LaneValues = ScratchView<Real[tile_threads], Space>;

template <class Real, class Space, class Item>
KOKKOS_INLINE_FUNCTION void normalise_wide_rows(const Team<Space>& team, const Item* d, Item* u,
                                                int rows, const RowLayout& layout) {
  const LaneValues<Real, Space> nearests(team.team_scratch(0));
  const LaneValues<Real, Space> sums(team.team_scratch(0));
  const int lanes = 1 << layout.lane_bits;
  const auto for_lanes = [&](const auto& body) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows * lanes), [&](int thread) {
      const int row = thread >> layout.lane_bits;
      body(thread, row,
           Lane<Real, Item>{d + row * layout.stride, u + row * layout.stride, thread & (lanes - 1),
                            lanes, layout.items});
    });
  };

  // Find each lane's least distance.
  for_lanes([&](int thread, int /*row*/, const auto& lane) { nearests(thread) = lane.nearest(); });
  team.team_barrier();

  // Weigh each distance against the least of its row.
  for_lanes([&](int thread, int row, const auto& lane) {
    Real nearest = HUGE_VALF;
    for (int i = 0; i < lanes; ++i) nearest = smaller(nearest, nearests(row * lanes + i));
    sums(thread) = lane.weigh(nearest);
  });
  team.team_barrier();

  // Divide the weights by the sum of their row.
  for_lanes([&](int /*thread*/, int row, const auto& lane) {
    Real sum = 0;
    for (int i = 0; i < lanes; ++i) sum += sums(row * lanes + i);
    lane.normalise(sum);
  });
}

template <class Real, class Item, class Space>
struct FcmMembershipTuned {
  using Staged = ScratchView<Pack<Real>[staged_packs], Space>;

  BufferView<const Real**, Space> d;
  BufferView<Real**, Space> u;
  std::int64_t all_rows;
  RowLayout layout;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    constexpr int width = Pack<Real>::size;
    constexpr bool packed = !std::is_same_v<Item, Real>;
    const Staged staged(team.team_scratch(0));
    auto* tile = reinterpret_cast<Item*>(staged.data());
    const std::int64_t first_row = std::int64_t{team.league_rank()} * layout.tile_rows;
    const auto rows =
        static_cast<int>(smaller<std::int64_t>(all_rows - first_row, layout.tile_rows));
    const int numbers = rows * layout.clusters;
    const int packs = numbers / width;
    const Real* source = d.data() + first_row * layout.clusters;
    Real* target = u.data() + first_row * layout.clusters;
    const auto slot = [&](int pack) {
      const int row = pack * layout.inverse_items >> 20;
      return packed ? pack + row * (layout.stride - layout.items) : pack;
    };

    // Stage the tile, with all of a thread's loads in flight together.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile_threads), [&](int thread) {
      Pack<Real> own[lane_packs]{};
      PARITY_UNROLL
      for (int step = 0; step < lane_packs; ++step) {
        const int pack = step * tile_threads + thread;
        if (pack < packs) own[step] = reinterpret_cast<const Pack<Real>*>(source)[pack];
      }
      PARITY_UNROLL
      for (int step = 0; step < lane_packs; ++step) {
        const int pack = step * tile_threads + thread;
        if (pack < packs) staged(slot(pack)) = own[step];
      }
      const int last = packs * width + thread;
      if (!packed && last < numbers) reinterpret_cast<Real*>(staged.data())[last] = source[last];
    });
    team.team_barrier();

    // Normalise the rows in place. A length known at compile time keeps a short row in registers.
    if (layout.lane_bits > 0) {
      normalise_wide_rows<Real, Space>(team, tile, tile, rows, layout);
    } else if (layout.items == 1) {
      normalise_narrow_rows<Real, Space>(team, tile, rows, 1, layout.stride);
    } else if (layout.items == 2) {
      normalise_narrow_rows<Real, Space>(team, tile, rows, 2, layout.stride);
    } else if (layout.items == 3) {
      normalise_narrow_rows<Real, Space>(team, tile, rows, 3, layout.stride);
    } else {
      normalise_narrow_rows<Real, Space>(team, tile, rows, layout.items, layout.stride);
    }
    team.team_barrier();

    // Store the tile as it was loaded.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile_threads), [&](int thread) {
      PARITY_UNROLL
      for (int step = 0; step < lane_packs; ++step) {
        const int pack = step * tile_threads + thread;
        if (pack < packs) reinterpret_cast<Pack<Real>*>(target)[pack] = staged(slot(pack));
      }
      const int last = packs * width + thread;
      if (!packed && last < numbers) target[last] = reinterpret_cast<Real*>(staged.data())[last];
    });
  }
};

/// Rows too long for a tile stay in device memory, where their lanes' accesses coalesce.
template <class Real, class Item, class Space>
struct FcmMembershipLong {
  BufferView<const Real**, Space> d;
  BufferView<Real**, Space> u;
  std::int64_t all_rows;
  RowLayout layout;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const std::int64_t first_row = std::int64_t{team.league_rank()} * layout.tile_rows;
    const auto rows =
        static_cast<int>(smaller<std::int64_t>(all_rows - first_row, layout.tile_rows));
    normalise_wide_rows<Real, Space>(team, reinterpret_cast<const Item*>(&d(first_row, 0)),
                                     reinterpret_cast<Item*>(&u(first_row, 0)), rows, layout);
  }
};

template <class Real, class Item, class Space>
Launch membership_launch(Workspace& workspace, const Space& space, const RowLayout& layout) {
  const auto d = input_view<BufferView<const Real**, Space>>(workspace, "distance");
  const auto u = output_view<BufferView<Real**, Space>>(workspace, "membership");
  const auto rows = static_cast<std::int64_t>(d.extent(0));
  const std::size_t scratch_bytes =
      2 * LaneValues<Real, Space>::shmem_size() +
      (layout.fits_tile ? FcmMembershipTuned<Real, Item, Space>::Staged::shmem_size() : 0);
  const auto policy = teams<tile_threads, resident_tiles>(
      workspace, space, divide_up<std::int64_t>(rows, layout.tile_rows), scratch_bytes);
  // Leave the L1 cache what the resident tiles do not need.
  constexpr int percent_of_threads = 50;
  const auto tile_policy = Kokkos::Experimental::prefer(
      policy, Kokkos::Experimental::DesiredOccupancy(percent_of_threads));

  return [=] {
    if (layout.fits_tile) {
      Kokkos::parallel_for("fcm_membership_tuned", tile_policy,
                           FcmMembershipTuned<Real, Item, Space>{d, u, rows, layout});
    } else {
      Kokkos::parallel_for("fcm_membership_long", policy,
                           FcmMembershipLong<Real, Item, Space>{d, u, rows, layout});
    }
  };
}

template <class Real, class Space>
Launch prepare_membership(Workspace& workspace, const Space& space) {
  const auto layout =
      row_layout<Real>(static_cast<int>(workspace.parameters().integer("clusters")));
  return layout.packed ? membership_launch<Real, Pack<Real>>(workspace, space, layout)
                       : membership_launch<Real, Real>(workspace, space, layout);
}

}  // namespace parity::fcm::kokkos
