#include "programs/lineup/lineup.hpp"

#include "programs/lineup/align.hpp"
#include "programs/lineup/checkpoints.hpp"
#include "programs/lineup/pair_arrays.hpp"
#include "programs/lineup/reuse.hpp"

namespace parity::programs {

Lineup line_up(const Trace& a, const Trace& b, const Corrections& corrections) {
  Lineup lineup{{Side(a), Side(b)}, {}, {}, {}};
  const std::vector<Match> opening = align_opening(lineup.sides);
  lineup.pairs = pair_arrays(lineup.sides, opening, corrections.arrays);
  split_reused(lineup, corrections.arrays);
  Partners partners = usual_partners(lineup.sides, opening);
  for (const Both<Index>& kernels : corrections.kernels) {
    for (const int side : both_sides) {
      if (kernels[side] != none) partners[side][kernels[side]] = kernels[1 - side];
    }
  }
  lineup.matches = align_all(lineup.sides, partners);
  lineup.checkpoints = find_checkpoints(lineup);
  return lineup;
}

std::optional<Lineup> line_up_repeat(const Trace& first, const Trace& second) {
  const auto same_write = [](const trace::Write& a, const trace::Write& b) {
    return a.array == b.array && a.state.ordered == b.state.ordered;
  };
  if (std::equal(first.writes.begin(), first.writes.end(), second.writes.begin(),
                 second.writes.end(), same_write)) {
    return std::nullopt;
  }
  Corrections same;
  for (Index array = 0; array < std::min(first.arrays.size(), second.arrays.size()); ++array) {
    if (first.arrays[array].name == second.arrays[array].name &&
        first.arrays[array].bytes == second.arrays[array].bytes) {
      same.arrays.push_back({array, array});
    }
  }
  Lineup lineup = line_up(first, second, same);
  for (ArrayPair& pair : lineup.pairs) pair.by_position = true;
  return lineup;
}

}  // namespace parity::programs
