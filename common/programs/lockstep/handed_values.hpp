// Numbers travel through the host, so what B's is handed is snapped too.
#pragma once

#include "programs/lockstep/follower.hpp"

namespace parity::programs {

class HandedValues {
 public:
  HandedValues(Bench& bench, Follower& follower) : bench_(bench), follower_(follower) {}

  /// B is being handed what `author` computed, from that array of the plan or `none`.
  void follow(const Move& author, Index array);

 private:
  struct Counterpart {
    Index position;
    Figure* figure;
    double value;    ///< that B's should have
    double allowed;  ///< by rounding
  };
  struct Series {
    std::set<Index> partners;
    bool has_been_plain = false;  ///< held against A's value, and not its root or square
    std::int64_t failures = 0;    ///< in a row
    std::int64_t retakes = 0;     ///< likewise, of a value that had been answered already
  };

  Counterpart counterpart(Index position, Figure& own, const Figure& figure) const;
  template <class Test>
  std::optional<Counterpart> closest(const Figure& figure, const Stretch& events,
                                     const Test& test) const;
  std::optional<Counterpart> find_agreeing(const Figure& figure, const Move& author,
                                           bool looks_ahead);
  bool is_open(const Figure& figure, const Counterpart& found) const;
  std::optional<Counterpart> find_beside(const Figure& figure, const Stretch& answered) const;
  std::optional<Counterpart> find_expected(const Figure& figure, const Move& author);
  const trace::Form* likely_form(const Move& author);
  std::optional<Counterpart> find_unanswered(const Figure& figure, const Move& author);
  void take(const Figure& figure, const Counterpart& found, const Move& author);

  Bench& bench_;
  Follower& follower_;
  FigureReader reader_;
  std::map<Index, Series> series_;
  bool has_changed_ = false;
};

}  // namespace parity::programs
