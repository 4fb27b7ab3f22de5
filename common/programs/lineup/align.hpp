#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// For each side's kernels, the other side's that it usually meets, or `none`.
using Partners = Both<std::vector<Index>>;

/// How many steps of each side are enough to learn the pairing from.
inline constexpr Index opening_steps = 20000;

/// Matches the opening steps by what they write and by their names, before anything is paired.
std::vector<Match> align_opening(const Sides& sides);
/// The same, by the arrays that have been paired since.
std::vector<Match> realign_opening(const Sides& sides);
Partners usual_partners(const Sides& sides, const std::vector<Match>& matches);
/// Matches all steps, in order on both sides. Its time is linear in their number.
std::vector<Match> align_all(const Sides& sides, const Partners& partners);

}  // namespace parity::programs
