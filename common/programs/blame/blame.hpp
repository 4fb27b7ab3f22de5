// From a checkpoint to the kernels that answer for it.
#pragma once

#include "parity/finding.hpp"
#include "programs/lineup/side.hpp"

namespace parity::programs {

struct Blame {
  Site site;
  std::size_t process = 0;  ///< of its rank, in the order in which they ran
  double progress = 0;      ///< through the run, from 0 to 1
  bool from_host = false;   ///< whether no kernel wrote it, as when another rank sent it
};

Blame blame(const Lineup& lineup, Index checkpoint);
/// The same for only the write that brought a NaN.
Blame blame_nan(const Lineup& lineup, Index checkpoint);

/// The same for the suspect, which also takes in the kernels that hand it what cannot be compared:
/// an unpaired temporary, or a number by way of the host.
Blame blame_suspect(const Lineup& lineup, Index checkpoint, std::vector<Finding>& findings);

}  // namespace parity::programs
