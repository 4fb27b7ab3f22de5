#pragma once

#include <cstdint>

namespace parity::fcm {

inline constexpr std::int64_t most_rows = std::int64_t{1} << 34;
inline constexpr int most_clusters = 1 << 19;  ///< 16 to each of a grid's 65,535 rows of blocks
inline constexpr int most_centres = 1 << 14;   ///< clusters at stage=cluster
inline constexpr int most_features = 1 << 16;  ///< so that all centres' coordinates fit an int

}  // namespace parity::fcm
