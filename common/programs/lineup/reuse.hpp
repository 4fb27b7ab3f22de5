#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Where one program fills a buffer with what the other keeps in two arrays, such as the fluxes in
/// x and then in y, makes two series of it and pairs the second. Arrays in `given` are left alone.
void split_reused(Lineup& lineup, const std::vector<Both<Index>>& given);

}  // namespace parity::programs
