#pragma once

#include <Kokkos_Core.hpp>

using Plate = Kokkos::View<float**, Kokkos::LayoutLeft>;
using Ambient = Kokkos::View<const float*>;
using Count = Kokkos::View<int>;

void cool_kokkos(const Kokkos::DefaultExecutionSpace& space, const Plate& plate,
                 const Ambient& ambient, const Count& hot_cells);
