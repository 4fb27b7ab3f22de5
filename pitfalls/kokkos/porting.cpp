// Mistakes that a port to Kokkos adds.
#include <iomanip>
#include <set>

#include "pitfalls/kokkos/teams.hpp"

namespace parity::pitfalls {
namespace {

// A team reverses a tile through scratch. Left to chance the race is often harmless, so both
// versions get the worst timing: the last thread waits until the first can go no further.
constexpr int tile = 1024;

template <class Space>
struct NoBarrierAfterNested : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const ScratchView<Word*, Space> staged(team.team_scratch(0), int{tile});
    const ScratchView<int, Space> released(team.team_scratch(0));
    const auto slots = Kokkos::TeamThreadRange(team, int{tile});
    Kokkos::parallel_for(slots, [&](int slot) { staged(slot) = 0; });
    if (team.team_rank() == 0) released() = 0;
    team.team_barrier();

    hold_last_thread(team, released());
    Kokkos::parallel_for(slots, [&](int slot) { staged(slot) = input[slot]; });
    if (repaired) {
      release_last_thread(team, released());
      team.team_barrier();
    }
    Kokkos::parallel_for(slots, [&](int slot) { output[slot] = staged(tile - 1 - slot); });
    release_last_thread(team, released());
  }

  KOKKOS_FUNCTION static void hold_last_thread(const Team<Space>& team, int& released) {
    constexpr int most_polls = 1 << 28;
    if (team.team_size() == 1 || team.team_rank() < team.team_size() - 1) return;
    for (int poll = 0; poll < most_polls; ++poll) {
      if (Kokkos::atomic_fetch_or(&released, 0) != 0) break;
    }
    Kokkos::memory_fence();
  }

  KOKKOS_FUNCTION static void release_last_thread(const Team<Space>& team, int& released) {
    Kokkos::memory_fence();
    if (team.team_rank() == 0) Kokkos::atomic_fetch_or(&released, 1);
  }
};

// A team per row sums it.
constexpr int terms = 4096;

template <class Space>
struct FloatReduce : Arguments<float> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const float* row = input + team.league_rank() * terms;
    float total = 0;
    if (repaired) {
      total = sum_in_fixed_order(team, row);
    } else {
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, int{terms}),
          [&](int term, float& sum) { sum += row[term]; }, total);
    }
    if (team.team_rank() == 0) output[team.league_rank()] = total;
  }

  // The lanes are logical: a team of any size covers them with a loop.
  KOKKOS_FUNCTION static float sum_in_fixed_order(const Team<Space>& team, const float* row) {
    constexpr int lanes = 64;
    const ScratchView<float*, Space> partial(team.team_scratch(0), int{lanes});
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{lanes}), [&](int lane) {
      float sum = 0;
      for (int term = lane; term < terms; term += lanes) sum += row[term];
      partial(lane) = sum;
    });
    team.team_barrier();
    float total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += partial(lane);
    return total;
  }
};

// a * b + c for each triple. The build turns fusing off, so the mistake writes out what nvcc, GCC
// and Clang do by default.
constexpr int triples = 256;

template <class Space>
struct OneSidedFma : Arguments<float> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{triples}), [&](int i) {
      const float* term = input + 3 * i;
      output[i] = repaired ? term[0] * term[1] + term[2] : fused(term[0], term[1], term[2]);
    });
  }
};

// Stages a row-major matrix with a flat copy, as the CUDA did, and reads it by row and column.
constexpr int rows = 16;
constexpr int columns = 8;

template <class Space>
struct ScratchLayout : Arguments<Word> {
  using DefaultLayout = Kokkos::View<Word**, typename Space::scratch_memory_space,
                                     Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    if (repaired) {
      copy_through<ScratchView<Word**, Space>>(team);
    } else {
      copy_through<DefaultLayout>(team);
    }
  }

  template <class Staged>
  KOKKOS_FUNCTION void copy_through(const Team<Space>& team) const {
    const Staged staged(team.team_scratch(0), int{rows}, int{columns});
    const auto elements = Kokkos::TeamThreadRange(team, rows * columns);
    Kokkos::parallel_for(elements, [&](int i) { staged.data()[i] = input[i]; });
    team.team_barrier();
    Kokkos::parallel_for(elements, [&](int i) { output[i] = staged(i / columns, i % columns); });
  }
};

// Copies a matrix, with row and column numbers that are kept in bytes, as a permutation's often
// are.
constexpr int order = 20;

template <class Space>
struct NarrowIndices : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const BufferView<const Word**, Space> matrix(input, int{order}, int{order});
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, order * order), [&](int i) {
      const auto row = static_cast<std::uint8_t>(i / order);
      const auto column = static_cast<std::uint8_t>(i % order);
      output[i] = repaired ? matrix(int{row}, column) : matrix(row, column);
    });
  }
};

/// Faulty if a row's sum depends on the team's size.
Observation sum_with_several_team_sizes(Backend& backend, bool repaired) {
  constexpr int sums = 8;
  const std::vector<float> input = random_floats(sums * terms);
  const int smallest = backend.on_gpu() ? 32 : 1;
  std::vector<int> sizes;
  std::vector<std::vector<float>> totals;
  for (int size = smallest; size <= team_size_on(backend); size *= 2) {
    sizes.push_back(size);
    totals.push_back(
        run_teams<FloatReduce>(backend, "float_reduce", {sums, size}, input, sums, repaired));
  }
  for (int row = 0; row < sums; ++row) {
    std::set<float> distinct;
    for (const std::vector<float>& total : totals) distinct.insert(total[row]);
    if (distinct.size() > 1) {
      return {true, concat("teams of ", join(sizes), " give one row sums from ",
                           std::setprecision(9), *distinct.begin(), " to ", *distinct.rbegin())};
    }
  }
  return {false, concat("teams of ", join(sizes), " give the same ", sums, " sums")};
}

}  // namespace

Outcome no_barrier_after_nested(Backend& backend) {
  const std::vector<Word> input = random_words(tile);
  const std::vector<Word> reversed(input.rbegin(), input.rend());
  return judge_teams<NoBarrierAfterNested>(backend, "no_barrier_after_nested", 1, input, reversed);
}

Outcome float_reduce(Backend& backend) {
  return {sum_with_several_team_sizes(backend, false), sum_with_several_team_sizes(backend, true)};
}

Outcome one_sided_fma(Backend& backend) {
  const std::vector<float> input = random_floats(3 * triples);
  std::vector<float> rounded_twice(triples);
  for (int i = 0; i < triples; ++i) {
    rounded_twice[i] = input[3 * i] * input[3 * i + 1] + input[3 * i + 2];
  }
  return judge_teams<OneSidedFma>(backend, "one_sided_fma", 1, input, rounded_twice);
}

Outcome scratch_layout(Backend& backend) {
  const std::vector<Word> matrix = random_words(rows * columns);
  return judge_teams<ScratchLayout>(backend, "scratch_layout", 1, matrix, matrix);
}

Outcome narrow_indices(Backend& backend) {
  const std::vector<Word> matrix = random_words(order * order);
  return judge_teams<NarrowIndices>(backend, "narrow_indices", 1, matrix, matrix);
}

}  // namespace parity::pitfalls
