#include "programs/verdict/repeats.hpp"

#include <tuple>

#include "programs/verdict/evidence.hpp"
#include "programs/verdict/numbers.hpp"

namespace parity::programs {
namespace {

/// An allocation, an occasion, and how often that has come before.
using Key = std::tuple<Index, Occasion, Index>;

std::map<Key, const Kept*> by_occasion(const Trace& trace) {
  std::map<std::pair<Index, Occasion>, Index> counts;
  std::map<Key, const Kept*> all;
  for (const Kept& kept : trace.kept) {
    if (kept.occasion == Occasion::early) continue;
    all[{kept.allocation, kept.occasion, counts[{kept.allocation, kept.occasion}]++}] = &kept;
  }
  return all;
}

}  // namespace

Steadiness compare_runs(const Trace& first, const Trace& second, const Rules& rules) {
  Steadiness repeats;
  repeats.checked = true;
  Matcher matcher(rules);
  const std::map<Key, const Kept*> others = by_occasion(second);
  // A value that is small beside its own earlier ones is judged with the reductions of A and B.
  double largest_reduction = 0;
  for (const auto& [key, kept] : by_occasion(first)) {
    const auto found = others.find(key);
    if (found == others.end() || found->second->bytes != kept->bytes) continue;
    const Kept& other = *found->second;
    const State& a = state_of(first, kept->write);
    const State& b = state_of(second, other.write);
    const bool is_reduction = kept->array == none;
    if (!is_reduction &&
        (a.ordered == b.ordered || (kept->is_handover() && kept->hash == other.hash)))
      continue;
    double distance = 0;
    if (kept->place != 0 && other.place != 0) {
      if (may_end_in_padding(first, *kept) &&
          first.contents(*kept).bytes.substr(0, kept->bytes - 4) ==
              second.contents(other).bytes.substr(0, kept->bytes - 4))
        continue;
      const Likeness likeness =
          matcher.compare_in_place(first.contents(*kept), second.contents(other));
      if (is_reduction && likeness.shown) {
        const double size = likeness.shown->columns[0].scale();
        largest_reduction = std::max(largest_reduction, size);
        if (rules.tolerance &&
            likeness.tally.distance * size <= *rules.tolerance * largest_reduction)
          continue;
      }
      if (likeness.agrees()) continue;
      distance = likeness.tally.distance;
      if (likeness.moved && !is_reduction) {
        repeats.in_any_order.insert(kept->array);
        continue;
      }
    } else if (is_reduction) {
      continue;
    } else if (a.unordered == b.unordered) {
      repeats.in_any_order.insert(kept->array);
      continue;
    } else {
      const Element element = first.arrays[kept->array].element;
      if (standing_of_fingerprints({a, b}, element, true, rules) != Standing::differs) continue;
      distance = programs::distance(a, b, element, true);
    }
    repeats.apart[kept->array] = std::max(repeats.apart[kept->array], distance);
  }
  return repeats;
}

}  // namespace parity::programs
