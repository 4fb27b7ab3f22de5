// From a checkpoint to the kernels that answer for it.
#pragma once

#include "parity/finding.hpp"
#include "programs/lineup/side.hpp"

namespace parity::programs {

/// An array at one moment, in the trace file's own numbers, so that a second run can fetch it.
struct Moment {
  Index allocation;
  Index step;
  bool before;
};

struct Blame {
  Site site;
  /// For each side, the array before and after. Nothing if it has no such moment.
  Both<std::optional<Moment>> before;
  Both<std::optional<Moment>> after;
  Both<Element> elements{};
  bool by_position = false;
  double progress = 0;     ///< through the run, from 0 to 1
  bool from_host = false;  ///< whether no kernel wrote it, as when another rank sent it
};

Blame blame(const Lineup& lineup, Index checkpoint);
/// The same for only the write that brought a NaN.
Blame blame_nan(const Lineup& lineup, Index checkpoint);

/// The same for the suspect, which also takes in the kernels that hand it what cannot be compared:
/// an unpaired temporary, or a number by way of the host.
Blame blame_suspect(const Lineup& lineup, Index checkpoint, std::vector<Finding>& findings);

/// The writes since the suspect last ran that could have moved values unseen, because their arrays'
/// layouts differ. The earliest is first.
std::vector<Blame> possible_movers(const Lineup& lineup, Index suspect);

/// Whether a finding is void once the suspect is another.
inline bool is_about_suspect(const Finding& finding) {
  return finding.kind == FindingKind::through_scalar ||
         finding.kind == FindingKind::after_reduction ||
         finding.kind == FindingKind::after_temporaries ||
         finding.kind == FindingKind::uncertain_launch || finding.kind == FindingKind::two_origins;
}

}  // namespace parity::programs
