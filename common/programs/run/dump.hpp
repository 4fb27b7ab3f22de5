// --dump: one site's array before and after, and its kernel's inputs.
#pragma once

#include "programs/lockstep/observations.hpp"

namespace parity::programs {

/// Writes .npy files into `folder` as the programs pass the site, and counts them in `files`.
Onlooker dumper(const Whereabouts& where, const std::string& folder, int& files);

}  // namespace parity::programs
