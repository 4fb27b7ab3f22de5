// A write that adds more difference than rounding explains starts an outbreak, or joins one that
// its kernel could have read. The suspect is the start of the first outbreak that spreads.
#include "programs/blame/suspect.hpp"

#include <map>

#include "programs/blame/noise.hpp"

namespace parity::programs {
namespace {

// How many times the expected distance is too much.
constexpr double jump_at_new_site = 1000;
constexpr double jump_at_known_site = 100;
constexpr double jump_in_outbreak = 10;

struct Outbreak {
  Index root;
  Index rival = none;
  Index members = 0;  ///< arrays that it has reached
  Index open = 0;     ///< of them, those that still differ
  Index writes = 0;
  Index root_runs = 0;
  /// Whether a member differs in its values, and not only in a margin that one side leaves at zero.
  bool solid = false;
  /// On the host, the write that made a margin solid. It may be unrelated, until it spreads.
  Index hardened = none;
  bool carried = false;  ///< whether its margin was copied to another array
};

struct Member {
  Index outbreak;
  Index first;
  Index latest;
  double size;
};

/// A jump that was put down to the rounding of one of its inputs.
struct Excuse {
  Index checkpoint;
  double size;
  double rounding;
};

class SuspectFinder {
 public:
  SuspectFinder(const Lineup& lineup, const Scatter& scatter)
      : lineup_(lineup), all_(lineup.checkpoints), scatter_(scatter), noise_(lineup) {
    for (const Checkpoint& at : all_) ++site_runs_[lineup.site_of(at)];
  }

  Suspicion find() {
    for (Index at = 0; at < all_.size(); ++at) examine(at);
    Suspicion suspicion;
    for (const Outbreak& outbreak : outbreaks_) {
      if (spreads(outbreak) && outbreak.root < suspicion.suspect) {
        suspicion.suspect = outbreak.root;
        suspicion.rival = outbreak.rival;
        const Checkpoint& root = all_[outbreak.root];
        suspicion.distance = added_distance(root, lineup_.distance_at(root));
      }
    }
    return suspicion;
  }

 private:
  const State& before(int side, const Checkpoint& at) const {
    return lineup_.state(side, at.pair, at.from[side]);
  }

  /// The distance, less what the same elements already differed by.
  double added_distance(const Checkpoint& at, double distance) const {
    const ArrayPair& pair = lineup_.pairs[at.pair];
    const State& a = lineup_.state(0, at);
    const State& b = lineup_.state(1, at);
    if (distance == 0 || a.nans - b.nans != before(0, at).nans - before(1, at).nans)
      return distance;
    if (pair.element == Element::integer) {
      const bool same =
          a.unordered - b.unordered == before(0, at).unordered - before(1, at).unordered;
      return same && !have_same_bits(before(0, at), before(1, at), pair.by_position) ? 0 : distance;
    }
    const Sums change = (a.sums - b.sums) - (before(0, at).sums - before(1, at).sums);
    return std::min(distance, std::max(unplaced_size(change, a, b),
                                       pair.by_position ? placed_size(change, a, b) : 0));
  }

  double scatter_at(const Checkpoint& at) const {
    double scatter = 0;
    for (const int side : both_sides) {
      if (scatter_[side].empty() || at.to[side] == 0) continue;
      scatter = std::max<double>(
          scatter, scatter_[side][lineup_.series(side, at.pair).writes[at.to[side] - 1]]);
    }
    return scatter;
  }

  bool is_margin(const Checkpoint& at) const {
    const State& a = lineup_.state(0, at);
    const State& b = lineup_.state(1, at);
    const double share = std::abs(1.0 * a.count - b.count) / std::max({a.count, b.count, 1U});
    const double distance = unplaced_distance(a, b);
    return share > 0 && share < 0.5 && distance < 100 * share && share < 100 * distance;
  }

  /// A halo's kernel is launched for each face in turn, and a difference may lie at only the last.
  /// So of a few launches in a row, those before this one do not count.
  Index last_clean_run(const Checkpoint& at) {
    constexpr Index most_faces = 6;
    const Noise::Site& now = noise_.site(at);
    const Noise::Site& before = before_burst_.at(lineup_.site_of(at));
    return (now.runs - before.runs < most_faces ? before : now).last_run;
  }

  void follow_bursts(Index number) {
    const auto kernel = [&](Index of) {
      return Both<Index>{lineup_.kernel_at(0, all_[of]), lineup_.kernel_at(1, all_[of])};
    };
    if (number > 0 && kernel(number) != kernel(number - 1)) before_burst_.clear();
    before_burst_.try_emplace(lineup_.site_of(all_[number]), noise_.site(all_[number]));
  }

  /// Whether a kernel of the main loop has only just gone wrong. A reader that is launched for one
  /// region after another may not have come to the place yet.
  bool is_young(const Outbreak& outbreak) const {
    return outbreak.solid && outbreak.root_runs < runs_to_know &&
           site_runs_.at(lineup_.site_of(all_[outbreak.root])) > 2 * runs_to_know;
  }

  bool can_explain(const Member& member, const Checkpoint& at) {
    const Outbreak& outbreak = outbreaks_[member.outbreak];
    const Index last_clean = outbreak.solid ? last_clean_run(at) : noise_.site(at).last_run;
    // A kernel that has run unharmed beside a difference does not get its own from there.
    const Index since =
        outbreak.members == 1 && outbreak.root_runs >= runs_to_know ? outbreak.root : member.latest;
    if (last_clean != none && last_clean > since && !is_young(outbreak)) return false;
    // Values also travel through the host, as the results of reductions.
    return lineup_.can_read(at, all_[member.first].pair) || (outbreak.solid && last_clean != none);
  }

  /// The outbreak that best explains a checkpoint: a solid one before a margin, then the earliest.
  Index source_of(const Checkpoint& at) {
    Index best = none;
    const auto rank = [&](Index outbreak) {
      return std::pair(!outbreaks_[outbreak].solid, outbreak);
    };
    for (const auto& [pair, member] : members_) {
      const bool same_step = all_[member.first].step == at.step;
      if (!same_step && (best == none || rank(member.outbreak) < rank(best)) &&
          can_explain(member, at)) {
        best = member.outbreak;
      }
    }
    return best;
  }

  /// An earlier jump, too small to count by itself, that this kernel may only have magnified.
  Index precursor_of(Index number, double added) {
    constexpr double most_gain = 1e5;
    const Checkpoint& at = all_[number];
    const Index since = noise_.site(at).last_run;
    const auto first = std::lower_bound(hints_.begin(), hints_.end(), std::pair(since, 0.0));
    const auto found = std::find_if(first, hints_.end(), [&](const std::pair<Index, double>& hint) {
      return added < most_gain * hint.second && lineup_.can_read(at, all_[hint.first].pair);
    });
    return found != hints_.end() ? found->first : number;
  }

  void close(Index pair) {
    const auto member = members_.find(pair);
    Outbreak& outbreak = outbreaks_[member->second.outbreak];
    if (outbreak.hardened == member->second.first) {
      outbreak.solid = false;
      outbreak.rival = outbreak.hardened = none;
      --outbreak.members;
    }
    members_.erase(member);
    if (--outbreak.open == 0) ++harmless_[lineup_.site_of(all_[outbreak.root])];
  }

  void join(Index number, Index source, double added) {
    const Checkpoint& at = all_[number];
    auto member = members_.find(at.pair);
    if (member != members_.end() && member->second.outbreak != source) {
      close(at.pair);
    }
    if (source == none) {
      source = outbreaks_.size();
      outbreaks_.push_back({precursor_of(number, added)});
    }
    Outbreak& outbreak = outbreaks_[source];
    const bool is_new = members_.try_emplace(at.pair, Member{source, number, number, added}).second;
    members_[at.pair].latest = number;
    outbreak.members += is_new ? 1 : 0;
    outbreak.open += is_new ? 1 : 0;
    ++outbreak.writes;
    if (lineup_.site_of(at) == lineup_.site_of(all_[outbreak.root])) ++outbreak.root_runs;
    if (is_new) outbreak.hardened = none;
    if (outbreak.solid) return;
    outbreak.solid = !is_margin(at);
    if (outbreak.solid && is_new && outbreak.members > 1 && !lineup_.knows_reach()) {
      outbreak.hardened = number;
      // The margins that joined before may be as harmless as the first.
      if (outbreak.rival != none) outbreak.rival = number;
    }
    if (outbreak.writes == 1 || !is_new || outbreak.rival != none) return;
    // A margin may be harmless, and its first reader wrong, unless the program carries it on.
    const Checkpoint& root = all_[outbreak.root];
    const auto gap = [&](const Checkpoint& of) {
      return lineup_.state(0, of).unordered - lineup_.state(1, of).unordered;
    };
    outbreak.carried = outbreak.carried || gap(at) == gap(root);
    if (!outbreak.carried && noise_.site(at).runs == 0) outbreak.rival = number;
  }

  /// Rounding that a subtraction laid bare cannot come back into the same inputs far larger.
  bool refutes_excuse(Index number, double added) {
    const auto found = excuses_.extract(all_[number].pair);
    if (!found) return false;
    const Excuse& excuse = found.mapped();
    const Index pair = all_[excuse.checkpoint].pair;
    if (added <= jump_at_new_site * excuse.rounding || added > jump_in_outbreak * excuse.size ||
        members_.count(pair) > 0 || !lineup_.can_read(all_[number], pair)) {
      return false;
    }
    join(excuse.checkpoint, none, excuse.size);
    join(number, members_.at(pair).outbreak, added);
    return true;
  }

  void examine(Index number) {
    const Checkpoint& at = all_[number];
    follow_bursts(number);
    const double distance = lineup_.distance_at(at);
    const double added = added_distance(at, distance);
    if (refutes_excuse(number, added)) return;
    const double level = std::max(noise_.level(at), scatter_at(at));
    const double floor = noise_.floor(at);
    const bool known = noise_.site(at).runs >= runs_to_know;
    const auto member = members_.find(at.pair);
    const bool is_member = member != members_.end();

    std::map<Index, double> cancelling;
    if (added > std::max(floor, jump_in_outbreak * level)) {
      const Outbreak* own = is_member ? &outbreaks_[member->second.outbreak] : nullptr;
      const bool continues =
          is_member && (own->members > 1 || can_explain(member->second, at)) && own->solid;
      Index source = continues ? member->second.outbreak : source_of(at);
      if (source == none && is_member &&
          lineup_.site_of(at) == lineup_.site_of(all_[member->second.first])) {
        source = member->second.outbreak;
      }
      const auto habit = harmless_.find(lineup_.site_of(at));
      const bool habitual = habit != harmless_.end() && habit->second >= runs_to_know;
      bool jumps = added > (known ? jump_at_known_site : jump_at_new_site) * level;
      if (jumps) cancelling = noise_.cancelling_inputs(at, added);
      jumps = jumps && cancelling.empty();
      // A margin says little, so it takes a whole jump to join one.
      if (source != none ? jumps || outbreaks_[source].solid : jumps && !habitual) {
        return join(number, source, added);
      }
      if (habitual) return;
      if (known) hints_.emplace_back(number, added);
    }
    if (!cancelling.empty() && !noise_.has_vanished(at)) {
      for (const auto& [input, rounding] : cancelling) excuses_[input] = {number, added, rounding};
    }
    // A difference is over when it has shrunk, and not when the noise that it fed has grown to it.
    const bool has_shrunk =
        is_member && distance <= std::min(std::max(floor, jump_in_outbreak * level),
                                          member->second.size / jump_in_outbreak);
    // Or else the kernels work on other elements than those that differ.
    if (has_shrunk ||
        (is_member && outbreaks_[member->second.outbreak].members == 1 &&
         !is_young(outbreaks_[member->second.outbreak]) && lineup_.rewrites_most(at))) {
      close(at.pair);
    }
    noise_.accept(number, added, !cancelling.empty());
  }

  /// Whether a lone array's difference is in a result: the host reads it, or little else follows.
  bool is_result(const Outbreak& outbreak) const {
    constexpr Index few = 2;
    const Checkpoint& root = all_[outbreak.root];
    Index others = 0;
    Index own = 0;
    for (Index at = outbreak.root + 1; at < all_.size(); ++at) {
      ++(all_[at].pair == root.pair || all_[at].step == root.step ? own : others);
    }
    bool by_kernel = false;
    bool downloaded = false;
    for (const int side : both_sides) {
      if (root.step[side] == none) continue;
      by_kernel = by_kernel || lineup_.trace(side).kernel_of(root.step[side]).is_launch();
      for (const Index array : lineup_.series(side, root.pair).arrays) {
        const Index step = lineup_.trace(side).arrays[array].last_download;
        downloaded = downloaded || (step != none && step >= root.step[side]);
      }
    }
    return (by_kernel || outbreak.writes > 1) &&
           (downloaded || others <= few || outbreak.writes > others);
  }

  bool spreads(const Outbreak& outbreak) const {
    constexpr Index long_lived = 30;  // as in a solver that converges in spite of it
    if (outbreak.open == 0) {
      const auto habit = harmless_.find(lineup_.site_of(all_[outbreak.root]));
      return outbreak.solid && outbreak.members > 2 && outbreak.writes >= long_lived &&
             habit->second < runs_to_know;
    }
    // Buffers that take turns are one pair, so a second write to it is to another array.
    const Index pair = all_[outbreak.root].pair;
    const bool in_turns = outbreak.writes > 1 && (lineup_.series(0, pair).arrays.size() > 1 ||
                                                  lineup_.series(1, pair).arrays.size() > 1);
    return ((outbreak.members > 1 || in_turns) && outbreak.solid) || is_result(outbreak);
  }

  const Lineup& lineup_;
  const std::vector<Checkpoint>& all_;
  const Scatter& scatter_;
  Noise noise_;
  std::unordered_map<std::uint64_t, Index> site_runs_;  ///< in the whole run
  std::vector<Outbreak> outbreaks_;
  std::map<Index, Member> members_;  ///< by pair
  std::unordered_map<std::uint64_t, Index>
      harmless_;  ///< outbreaks that died out, by their root's site
  /// The sites of the kernel that is being launched several times in a row, as they were before.
  std::map<std::uint64_t, Noise::Site> before_burst_;
  std::vector<std::pair<Index, double>> hints_;
  std::map<Index, Excuse> excuses_;  ///< by input, until that is written
};

}  // namespace

Suspicion find_suspect(const Lineup& lineup, const Scatter& scatter) {
  return SuspectFinder(lineup, scatter).find();
}

}  // namespace parity::programs
