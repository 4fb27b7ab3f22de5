// The squared distances of a thread's rows to a whole block of centres.
#pragma once

#include "scenarios/fcm/lanes.hpp"

namespace parity::fcm::expert {

using Job = Clustering<float>;

constexpr int coordinates = block_clusters * block_features;

/// Takes one warp.
__device__ inline void stage_centres(const Job& job, CentreBlock<float>& centres, int lane) {
  const Quad<float> loaded = reinterpret_cast<const Quad<float>*>(job.centres)[lane];
  PARITY_UNROLL
  for (int j = 0; j < quad; ++j) centres[lane % 2 * quad + j][lane / 2] = loaded.element[j];
}

/// Volatile, or the compiler would try to keep all the centres in registers.
__device__ inline Quad<float> load_shared(const Quad<float>& from) {
  Quad<float> to;
  asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(to.element[0]), "=f"(to.element[1]), "=f"(to.element[2]), "=f"(to.element[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&from))));
  return to;
}

template <int rows>
__device__ void measure(ClusterValues<float> (&distances)[rows], const Point<float> (&points)[rows],
                        const CentreBlock<float>& centres) {
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) {
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) {
      const Quad<float> centre = load_shared(centres[f].quads[q]);
      PARITY_UNROLL
      for (int k = 0; k < quad; ++k) {
        PARITY_UNROLL
        for (int r = 0; r < rows; ++r) {
          float& distance = distances[r].quads[q].element[k];
          distance = add_square(f == 0 ? 0 : distance, points[r][f], centre.element[k]);
        }
      }
    }
  }
}

}  // namespace parity::fcm::expert
