#pragma once

#include "programs/lockstep/observations.hpp"

namespace parity::programs {

/// Whether a site first differed at the same launch in two runs, and by as much. It does if it was
/// given the same inputs in both.
bool is_repeated(const Difference& a, const Difference& b);

/// The site to suspect where repairs have settled nothing, from the differences of a run that only
/// snapped and of one that repaired everything. The first has at least one.
Difference likeliest_suspect(const Differences& snapped, const Differences& repaired);

/// Which of the sites that differ when all is `repaired` to try next, on top of a run that shows
/// the `present` ones.
std::optional<SiteKey> likeliest_repair(const Differences& present, const Differences& repaired,
                                        const std::set<SiteKey>& tried);

}  // namespace parity::programs
