// Mistakes from the original CUDA programs that a port keeps. In Kokkos they also run on a host.
#include "pitfalls/kokkos/teams.hpp"

namespace parity::pitfalls {
namespace {

// A team per cell; each particle sums the others.
template <class Space>
struct OverfullCell : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Word first = input[team.league_rank()];
    const int count = static_cast<int>(input[team.league_rank() + 1] - first);
    const Word* values = input + team.league_size() + 1 + first;
    const auto sum_others = [&](int particle) {
      Word sum = 0;
      for (int other = 0; other < count; ++other) sum += other == particle ? 0 : values[other];
      output[first + particle] = sum;
    };

    if (repaired) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), sum_others);
    } else if (team.team_rank() < count) {
      sum_others(team.team_rank());
    }
  }
};

// A team per number; the smallest divisor is wanted.
template <class Space>
struct LastWriter : Arguments<Word> {
  static constexpr int divisors_end = 1024;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Word number = input[team.league_rank()];
    Word* factor = output + team.league_rank();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 2, int{divisors_end}), [&](int divisor) {
      if (number % divisor != 0) return;
      if (repaired) {
        Kokkos::atomic_fetch_min(factor, static_cast<Word>(divisor));
      } else {
        *factor = divisor;
      }
    });
  }
};

// A team per island; each child starts as a copy of its parent.
constexpr int islands = 4;
constexpr int individuals = 8;
constexpr int genes = 12;

template <class Space>
struct OverlappingIslands : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const int island = team.league_rank() * (repaired ? individuals * genes : individuals);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{individuals}), [&](int individual) {
      const int row = island + individual * genes;
      for (int gene = 0; gene < genes; ++gene) output[row + gene] = input[row + gene];
    });
  }
};

// A team per tile; each number sums the five around it. The input has a halo at both ends.
constexpr int tile = 32;
constexpr int halo = 2;

template <class Space>
struct UnloadedHalo : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const ScratchView<Word*, Space> staged(team.team_scratch(0), tile + 2 * halo);
    const int first = team.league_rank() * tile;
    const int left_out = repaired ? 0 : halo;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, left_out, tile + 2 * halo - left_out),
                         [&](int slot) { staged(slot) = input[first + slot]; });
    team.team_barrier();

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{tile}), [&](int slot) {
      Word sum = 0;
      for (int k = 0; k <= 2 * halo; ++k) sum += staged(slot + k);
      output[first + slot] = sum;
    });
  }
};

// A thread per row sums it. The input ends in one element of padding, for the stray read.
constexpr int rows = 64;
constexpr int clusters = 3;

template <class Space>
struct OnePastTheEnd : Arguments<Word> {
  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{rows}), [&](int row) {
      Word sum = 0;
      for (int k = 0; repaired ? k < clusters : k <= clusters; ++k)
        sum += input[row * clusters + k];
      output[row] = sum;
    });
  }
};

// Each thread sums `steps` elements of one shared row, moving through it at its own pace.
constexpr int steps = 16;
constexpr int fastest_pace = 4;

KOKKOS_INLINE_FUNCTION int pace_of(int thread) { return thread % 2 == 0 ? 1 : fastest_pace; }

template <class Space>
struct DivergentReload : Arguments<Word> {
  using Staged = ScratchView<Word*, Space>;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Staged staged(team.team_scratch(0), int{tile});
    output[team.team_rank()] = repaired ? tile_by_tile(team, staged) : on_request(team, staged);
  }

  KOKKOS_FUNCTION void load(const Team<Space>& team, const Staged& staged, int index) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{tile}),
                         [&](int slot) { staged(slot) = input[index * tile + slot]; });
  }

  // The original's barriers lay inside the request, where threads met at different ones. Here all
  // meet at every step, so nothing can hang, and the eviction remains.
  KOKKOS_FUNCTION Word on_request(const Team<Space>& team, const Staged& staged) const {
    const ScratchView<int*, Space> wanted(team.team_scratch(0), 1);
    if (team.team_rank() == 0) wanted(0) = 0;
    team.team_barrier();
    int loaded = -1;
    Word sum = 0;
    for (int step = 0; step < steps; ++step) {
      const int cursor = step * pace_of(team.team_rank());
      if (cursor / tile > loaded) Kokkos::atomic_fetch_max(&wanted(0), cursor / tile);
      team.team_barrier();
      if (wanted(0) != loaded) {
        loaded = wanted(0);
        load(team, staged, loaded);
      }
      team.team_barrier();
      sum += staged(cursor % tile);
    }
    return sum;
  }

  KOKKOS_FUNCTION Word tile_by_tile(const Team<Space>& team, const Staged& staged) const {
    const int pace = pace_of(team.team_rank());
    int step = 0;
    Word sum = 0;
    for (int index = 0; index < steps * fastest_pace / tile; ++index) {
      load(team, staged, index);
      team.team_barrier();
      for (; step < steps && step * pace / tile == index; ++step) sum += staged(step * pace % tile);
      team.team_barrier();
    }
    return sum;
  }
};

/// Element i is the sum of `length` elements of `input`, starting at i * `stride`.
std::vector<Word> window_sums(const std::vector<Word>& input, int count, int stride, int length) {
  std::vector<Word> sums(count);
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < length; ++k) sums[i] += input[i * stride + k];
  }
  return sums;
}

}  // namespace

Outcome overfull_cell(Backend& backend) {
  const int threads = team_size_on(backend);
  const Cells cells({threads - 1, threads, threads + 1, 3 * threads});
  return judge_teams<OverfullCell>(backend, "overfull_cell", 4, cells.input, cells.sums);
}

Outcome last_writer(Backend& backend) {
  // The first is the original's 41003. One thread finds both factors of the last, on a GPU's team
  // of 128 as on a host's of up to three, so that one goes wrong whoever wins the other races.
  const std::vector<Word> smaller = {131, 2, 3, 37, 101, 211, 307, 509, 11};
  const std::vector<Word> larger = {313, 1021, 701, 41, 103, 997, 311, 521, 139};
  std::vector<Word> numbers(smaller.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = smaller[i] * larger[i];
  return judge_teams<LastWriter>(backend, "last_writer", static_cast<int>(numbers.size()), numbers,
                                 smaller);
}

Outcome overlapping_islands(Backend& backend) {
  const std::vector<Word> parents = random_words(islands * individuals * genes);
  return judge_teams<OverlappingIslands>(backend, "overlapping_islands", islands, parents, parents);
}

Outcome unloaded_halo(Backend& backend) {
  constexpr int tiles = 4;
  const std::vector<Word> x = random_words(tiles * tile + 2 * halo);
  return judge_teams<UnloadedHalo>(backend, "unloaded_halo", tiles, x,
                                   window_sums(x, tiles * tile, 1, 2 * halo + 1));
}

Outcome one_past_the_end(Backend& backend) {
  const std::vector<Word> matrix = random_words(rows * clusters + 1);
  return judge_teams<OnePastTheEnd>(backend, "one_past_the_end", 1, matrix,
                                    window_sums(matrix, rows, clusters, clusters));
}

Outcome divergent_reload(Backend& backend) {
  const std::vector<Word> row = random_words(steps * fastest_pace);
  std::vector<Word> sums(team_size_on(backend));
  for (int thread = 0; thread < team_size_on(backend); ++thread) {
    for (int step = 0; step < steps; ++step) sums[thread] += row[step * pace_of(thread)];
  }
  return judge_teams<DivergentReload>(backend, "divergent_reload", 1, row, sums);
}

}  // namespace parity::pitfalls
