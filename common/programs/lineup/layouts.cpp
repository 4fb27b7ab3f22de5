// Values in other places are either another layout or a kernel's mistake. A layout shows itself in
// many arrays of one size and changes no sum; a mistake starts in one array, and later sums show
// it.
#include "programs/lineup/layouts.hpp"

#include <map>

namespace parity::programs {
namespace {

enum class Placement { unclear, in_place, moved };

Placement placement_at(const Lineup& lineup, const Checkpoint& at) {
  const State& a = lineup.state(0, at);
  const State& b = lineup.state(1, at);
  const Element element = lineup.pairs[at.pair].element;
  if (element == Element::integer) {
    if (a.unordered != b.unordered || a.count == 0) return Placement::unclear;
    return a.ordered == b.ordered ? Placement::in_place : Placement::moved;
  }
  const double epsilon = epsilon_of(element);
  const double unplaced = unplaced_distance(a, b);
  const double placed = placed_distance(a, b);
  // Errors of random sign cancel in a plain sum, by up to the root of their number and by chance.
  const double explained = 100 * std::sqrt(a.count + 1.0) * unplaced + 100 * epsilon;
  if (placed > (a.unordered == b.unordered ? 0 : std::max(explained, std::sqrt(epsilon)))) {
    return Placement::moved;
  }
  const bool telling = !trace::is_uniform(a.sums, a.count) && placed < 1e-4;
  return telling ? Placement::in_place : Placement::unclear;
}

/// Whether some array's sums part before the kernel that moved values has run twice more.
bool changes_sums(const Lineup& lineup, Index move) {
  const std::vector<Checkpoint>& all = lineup.checkpoints;
  std::vector<double> before(lineup.pairs.size());
  const auto sums_apart = [&](const Checkpoint& at) {
    return unplaced_distance(lineup.state(0, at), lineup.state(1, at));
  };
  for (Index at = 0; at < move; ++at) {
    before[all[at].pair] = std::max(before[all[at].pair], sums_apart(all[at]));
  }
  int runs = 0;
  for (Index at = move + 1; at < all.size() && runs < 2; ++at) {
    const double rounding = 100 * epsilon_of(lineup.pairs[all[at].pair].element);
    if (sums_apart(all[at]) > std::max(rounding, 1000 * before[all[at].pair])) return true;
    if (all[at].pair != all[move].pair && placement_at(lineup, all[at]) == Placement::moved &&
        lineup.state(0, all[at]).unordered != lineup.state(0, all[move]).unordered &&
        placed_distance(lineup.state(0, all[at]), lineup.state(1, all[at])) > 0.01) {
      return false;
    }
    if (lineup.site_of(all[at]) == lineup.site_of(all[move])) ++runs;
  }
  return false;
}

/// What the arrays of one size show.
struct SizeClass {
  std::vector<Index> pairs;
  Index first_move = none;
  bool in_place_first = false;
};

}  // namespace

void judge_layouts(Lineup& lineup) {
  std::map<std::uint64_t, SizeClass> classes;
  std::vector<SizeClass*> class_of(lineup.pairs.size());
  for (Index pair = 0; pair < lineup.pairs.size(); ++pair) {
    const std::uint64_t bytes = lineup.sides[0].array_of(lineup.pairs[pair].series[0]).bytes;
    if (bytes != lineup.sides[1].array_of(lineup.pairs[pair].series[1]).bytes) continue;
    class_of[pair] = &classes[bytes];
    class_of[pair]->pairs.push_back(pair);
  }
  std::vector<Index> first_in_place(lineup.pairs.size(), none);
  std::vector<bool> moves(lineup.pairs.size());
  for (Index at = 0; at < lineup.checkpoints.size(); ++at) {
    const Index pair = lineup.checkpoints[at].pair;
    SizeClass* size = class_of[pair];
    if (size == nullptr) continue;
    const Placement placement = placement_at(lineup, lineup.checkpoints[at]);
    if (placement == Placement::in_place) {
      first_in_place[pair] = std::min(first_in_place[pair], at);
      size->in_place_first = size->in_place_first || size->first_move == none;
    } else if (placement == Placement::moved) {
      moves[pair] = true;
      size->first_move = std::min(size->first_move, at);
    }
  }

  for (const auto& [bytes, size] : classes) {
    bool agree = size.in_place_first;
    const std::size_t moved = std::count_if(size.pairs.begin(), size.pairs.end(),
                                            [&](Index pair) { return moves[pair]; });
    if (agree && size.first_move != none) {
      const bool was_in_place =
          first_in_place[lineup.checkpoints[size.first_move].pair] < size.first_move;
      agree =
          changes_sums(lineup, size.first_move) || (was_in_place && 2 * moved < size.pairs.size());
    }
    for (const Index pair : size.pairs) {
      lineup.pairs[pair].by_position = agree || (first_in_place[pair] != none && !moves[pair]);
    }
  }
}

}  // namespace parity::programs
