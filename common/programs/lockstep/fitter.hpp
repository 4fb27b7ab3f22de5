// Lays one of B's arrays on one of A's, in the way that has served before or that their values
// show.
#pragma once

#include "programs/lockstep/leader.hpp"
#include "programs/lockstep/snap.hpp"

namespace parity::programs {

/// How two arrays lie on one another.
struct Fit {
  struct Part {
    Both<std::size_t> column;
    Overlay overlay;

    bool operator==(const Part& other) const {
      return column == other.column && overlay == other.overlay;
    }
  };

  Both<trace::Form> forms;
  std::vector<Part> parts;

  bool operator==(const Fit& other) const { return forms == other.forms && parts == other.parts; }
};

/// Two arrays, held against one another.
struct Meeting {
  Fit fit;
  std::vector<Snap> snaps;  ///< by part
  Gap gap;
  FarOff far_off;
  /// Whether values, of these arrays or of others of their sizes, have shown that the fit is right.
  bool is_proven = false;

  bool agrees() const { return gap.fresh == 0 && gap.compared > 0; }
  /// Whether each element lies on the one with its own index.
  bool is_in_place() const;
  /// The part that differs most.
  std::size_t worst() const;
};

class Fitter {
 public:
  explicit Fitter(const Plan& plan) : plan_(plan) {}

  bool has_met_shift() const { return has_met_shift_; }

  /// `arrays` are in the plan. `before` is what was far off in B's already. With
  /// `undoes_shifts`, values that are only moved along from where the like arrays have theirs are
  /// taken for a wrong index, and not for a layout.
  Meeting meet(const Both<Index>& arrays, const Values& values, const Both<Contents>& contents,
               const FarOff& before, bool was_snapped_early, bool undoes_shifts);

 private:
  using Sizes = Both<std::size_t>;
  struct OfPair {
    std::optional<Fit> fit;
    bool is_proven = false;
    int failures = 0;
  };
  struct OfSizes {
    std::vector<Fit> fits;
    std::int64_t failures = 0;
  };

  std::vector<Both<trace::Form>> readings(const Both<Index>& arrays, const Values& values,
                                          const Both<Contents>& contents, bool all) const;

  const Plan& plan_;
  bool has_met_shift_ = false;
  std::map<std::pair<Both<Index>, Sizes>, OfPair> pairs_;
  std::map<Sizes, OfSizes> sizes_;
};

}  // namespace parity::programs
