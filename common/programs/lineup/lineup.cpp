#include "programs/lineup/lineup.hpp"

#include <set>

#include "programs/lineup/align.hpp"
#include "programs/lineup/checkpoints.hpp"
#include "programs/lineup/pair_arrays.hpp"
#include "programs/lineup/reuse.hpp"

namespace parity::programs {
namespace {

/// Whether most of the matched writes to paired arrays meet no write to the partner. Names and
/// rough values can put a very wrong port's kernels one step out.
bool is_contradicted(const Sides& sides, const std::vector<Match>& matches) {
  std::int64_t balance = 0;
  for (const Match& match : matches) {
    Both<std::set<Index>> pairs;
    for (const int side : both_sides) {
      const trace::Step& step = sides[side].trace->steps[match[side]];
      for (Index write = step.first_write; write < step.end_write; ++write)
        pairs[side].insert(sides[side].pair_written(write));
      pairs[side].erase(none);
    }
    const auto is_shared = [&](Index pair) { return pairs[1].count(pair) > 0; };
    if (pairs[0].empty() && pairs[1].empty()) continue;
    balance += std::any_of(pairs[0].begin(), pairs[0].end(), is_shared) ? -1 : 1;
  }
  return balance > 0;
}

}  // namespace

Lineup line_up(const Trace& a, const Trace& b, const Corrections& corrections) {
  Lineup lineup{sides_of(a, b), {}, {}, {}};
  std::vector<Match> opening = align_opening(lineup.sides);
  lineup.pairs = pair_arrays(lineup.sides, opening, corrections.arrays);
  if (is_contradicted(lineup.sides, opening)) {
    opening = realign_opening(lineup.sides);
    lineup.sides = sides_of(a, b);
    lineup.pairs = pair_arrays(lineup.sides, opening, corrections.arrays);
  }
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
