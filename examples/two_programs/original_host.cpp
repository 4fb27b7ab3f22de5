// Stands in for original.cu where there is no GPU: the same cells, arrays and launches. Kokkos
// launches them, since on the host only its kernels can be traced.
#include <Kokkos_Core.hpp>
#include <algorithm>

#include "original.hpp"
#include "settings.hpp"

namespace {

template <class Cell>
void for_each_cell(const char* name, int n, const Cell& cell) {
  Kokkos::parallel_for(name, n, [=](int row) {
    for (int x = 1; x <= n; ++x) cell(x, row + 1);
  });
}

double hottest_of(const Plate& p) {
  const auto row_max = [=](int row, double& most) {
    const double* first = p.temp + p.at(1, row + 1);
    most = std::max(most, *std::max_element(first, first + p.n));
  };
  double hottest = 0;
  Kokkos::parallel_reduce("row_max", p.n, row_max, Kokkos::Max<double>(hottest));
  return hottest;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Settings settings = read_settings(argc, argv);
  const int size = Plate{settings.cells}.size();
  const Kokkos::View<double*> temp("temp", size);
  const Kokkos::View<double*> temp_new("temp_new", size);
  const Kokkos::View<double*> fuel("fuel", size);
  const Plate p{settings.cells, temp.data(), temp_new.data(), fuel.data()};

  for_each_cell("init", p.n, [=](int x, int y) { init_cell(p, x, y); });
  double hottest = 1;
  for (int step = 0; step < settings.steps; ++step) {
    const double dt = time_step(hottest);
    Kokkos::parallel_for("boundary", p.n, [=](int k) { boundary_cells(p, k + 1); });
    for_each_cell("diffuse", p.n, [=](int x, int y) { diffuse_cell(p, x, y, dt); });
    for_each_cell("burn", p.n, [=](int x, int y) { burn_cell(p, x, y, dt); });
    hottest = hottest_of(p);
  }
  std::printf("hottest cell after %d steps: %.17g\n", settings.steps, hottest);
}
