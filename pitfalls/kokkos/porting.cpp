// Mistakes that a port to Kokkos adds.
#include <algorithm>
#include <iomanip>
#include <set>

#include "pitfalls/kokkos/teams.hpp"

namespace parity::pitfalls {
namespace {

// A team per tile reverses it through scratch.
constexpr int tile = 1024;

template <class Space>
struct NoBarrierAfterNested : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const ScratchView<Word*, Space> staged(team.team_scratch(0), int{tile});
    const auto slots = Kokkos::TeamThreadRange(team, int{tile});
    const int first = team.league_rank() * tile;
    Kokkos::parallel_for(slots, [&](int slot) { staged(slot) = input[first + slot]; });
    if (repaired) team.team_barrier();
    Kokkos::parallel_for(slots, [&](int slot) { output[first + slot] = staged(tile - 1 - slot); });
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
  const int tiles = backend.on_gpu() ? 1024 : 16;
  const std::vector<Word> input = random_words(tiles * tile);
  std::vector<Word> reversed = input;
  for (auto first = reversed.begin(); first != reversed.end(); first += tile) {
    std::reverse(first, first + tile);
  }
  return judge_teams<NoBarrierAfterNested>(backend, "no_barrier_after_nested", tiles, input,
                                           reversed);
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

}  // namespace parity::pitfalls
