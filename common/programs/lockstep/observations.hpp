// What one run in lockstep is to repair, and what it finds.
#pragma once

#include <memory>

#include "programs/lockstep/fitter.hpp"

namespace parity::programs {

/// What is repaired as one, at all its launches and on all ranks.
struct SiteKey {
  enum class Kind { kernel_of_a, array_of_b, extra_kernel_of_b };
  Kind kind;
  std::string name;

  bool operator==(const SiteKey& other) const { return kind == other.kind && name == other.name; }
  bool operator<(const SiteKey& other) const {
    return std::tie(kind, name) < std::tie(other.kind, other.name);
  }
};

struct Repairs {
  bool everywhere = false;
  std::set<SiteKey> sites;
  bool fills_gaps = true;     ///< whether B also gets what only A writes
  bool mends_tables = true;   ///< which may be in another order on purpose
  bool undoes_shifts = true;  ///< which may be a convention, as for the faces of cells
  bool doubts_counts = false;
  /// A gross mistake leaves the free runs with little in common. With this, an array that agrees
  /// with nothing is held against the one that A's kernel writes, and a write counts as finished
  /// until B is seen to add to it.
  bool distrusts_plan = false;
  /// Kernels of B's whose values are always put in A's order.
  std::set<std::string> any_order;
  /// Whether to plan from the best run in lockstep, which a mistake has confused less than the
  /// free ones.
  bool replans = false;

  auto tied() const {
    return std::tie(everywhere, sites, fills_gaps, mends_tables, undoes_shifts, doubts_counts,
                    distrusts_plan, replans);
  }
  /// In the same way, but at no site yet.
  Repairs nowhere() const {
    Repairs some = *this;
    some.everywhere = false;
    some.sites.clear();
    return some;
  }
  bool cover(const SiteKey& key) const { return everywhere || sites.count(key) > 0; }
  bool cover_any() const { return everywhere || !sites.empty(); }
};

/// Where to find a site's first launch in another run.
struct Whereabouts {
  Index process = 0;
  Index position = 0;  ///< among A's events
  Both<Index> step{none, none};
  Both<Index> allocation{none, none};
  Fit fit;  ///< with only the part that differs most
};

/// The first time that a site differed.
struct Difference {
  Site site;
  std::set<std::string> kernels_of_b;  ///< that the site names
  std::set<std::string> ever_by;       ///< B's kernels whose writes differed here, at any launch
  Whereabouts where;
  Element element = Element::f64;
  double rounding = 0;
  std::uint64_t signature = 0;  ///< of the values
  bool is_sure = false;         ///< at any of its launches
  bool is_gross = false;        ///< the same, even in a program that has jumps
  std::int64_t fresh = 0;       ///< elements, over all its launches
  std::int64_t leaps = 0;
  /// B's kernel, if at any launch it wrote A's very values in another order.
  std::string reordered_by;

  /// When it first began a difference that never healed: B's process, its step, and a count.
  std::optional<std::tuple<Index, Index, std::int64_t>> lasts_from;
  /// Whether one side or the other has nothing in each element that differs, as in a margin.
  bool is_one_sided = false;
  bool is_gap = false;  ///< whether B had written nothing there, perhaps only not yet
  /// Whether B's array may stand for another of A's just then, as one from a pool does.
  bool may_be_mispaired = false;
  /// Whether its kernel also hands the host a value, or writes what A has not written yet.
  bool may_leave_more = false;
  /// What may be to blame in its place, and is never repaired.
  std::vector<std::string> ignored_inputs;
  bool has_narrowed_inputs = false;  ///< to those of `Site::other_inputs` that it reads
  /// The arrays within its reach that both have, and that were not A's in every element.
  std::vector<std::string> unlike_inputs;

  /// Where its site had differed before, but only by a write that B lacks.
  std::shared_ptr<const Difference> earlier_gap;

  void name_too(const std::set<std::string>& kernels) {
    for (const std::string& kernel : kernels) {
      if (kernels_of_b.insert(kernel).second) site.kernel[1] += " + " + kernel;
    }
  }
  const Difference& earliest() const { return earlier_gap ? *earlier_gap : *this; }
  bool is_before(const Difference& other) const {
    return std::tie(where.process, where.position) <
           std::tie(other.where.process, other.where.position);
  }
};

using Differences = std::map<SiteKey, Difference>;

inline bool is_table(const Difference& difference) {
  return difference.element == Element::integer && difference.site.misstep == Misstep::upload;
}

/// Whether it is of a kind that right ports often show.
inline bool may_be_meant(const Difference& difference) {
  return is_table(difference) || difference.may_be_mispaired;
}

/// By name, B's arrays and the kernels that have changed them.
using Writers = std::map<std::string, std::set<std::string>>;

inline void add_writers(Writers& all, const Writers& more) {
  for (const auto& [array, kernels] : more) all[array].insert(kernels.begin(), kernels.end());
}

struct SeenHabit {
  Habit habit;
  std::optional<Difference> shown;  ///< where it first was
};

struct Observations {
  /// Those beyond rounding.
  Differences differences;
  /// The earliest that is only rounding.
  std::optional<Difference> first;
  std::map<std::string, OwnError> own_errors;
  std::map<std::string, SeenHabit> habits;  ///< by B's kernel
  /// Where one program went on after the other had finished.
  std::optional<Site> steps_apart;
  /// B's last launch that handed the host a value that A's host is not handed.
  std::optional<Site> lone_reduction;
  Writers writers;
  /// Those of `Repairs::any_order` that needed it.
  std::set<std::string> given_order;
  bool has_used_counts = false;
  bool has_met_shift = false;
  /// Whether the plan has changed, so that another run would judge some write at a better moment.
  bool has_learnt = false;
  /// Whether B changed an array whose earlier values had not been kept.
  bool lacked_values = false;
  /// Whether B took far more steps than either program does by itself.
  bool has_derailed = false;

  void add_own_error(const OwnError& error);
  void add(const Observations& more);
  /// The earliest of the habits that still show.
  const SeenHabit* first_habit() const;
};

}  // namespace parity::programs
