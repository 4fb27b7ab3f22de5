#include "cool_kokkos.hpp"

#include "cool.hpp"

void cool_kokkos(const Kokkos::DefaultExecutionSpace& space, const Plate& plate,
                 const Ambient& ambient, const Count& hot_cells) {
  const int rows = plate.extent_int(0);
  Kokkos::parallel_reduce(
      "cool", Kokkos::RangePolicy<Kokkos::IndexType<int>>(space, 0, rows * plate.extent_int(1)),
      KOKKOS_LAMBDA(int cell, int& count) {
        const int row = cell % rows;
        const int column = cell / rows;
        plate(row, column) += cooling_rate * (ambient(row) - plate(row, column));
        if (plate(row, column) > hot) ++count;
      },
      hot_cells);
}
