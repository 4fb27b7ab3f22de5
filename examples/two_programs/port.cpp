// The port, in Kokkos. It is correct where `wrong` is Mistake::none.
#include <Kokkos_Core.hpp>
#include <limits>

#include "mistakes.hpp"
#include "settings.hpp"

using Field = Kokkos::View<double**>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

struct Flame {
  int n;
  Field temperature{"temperature", static_cast<std::size_t>(n) + 2,
                    static_cast<std::size_t>(n) + 2};
  Field conducted{"conducted", temperature.layout()};
  Field reactant{"reactant", temperature.layout()};
  Field burnt{"burnt", temperature.layout()};

  Cells inside() const { return {{1, 1}, {n + 1, n + 1}}; }
};

namespace {

void ignite(const Flame& f, Mistake wrong) {
  const double centre = wrong == Mistake::spark ? 0.3F : 0.3;
  Kokkos::parallel_for(
      "ignite", f.inside(), KOKKOS_LAMBDA(int i, int j) {
        const double u = static_cast<double>(i) / f.n - centre;
        const double v = static_cast<double>(j) / f.n - 0.6;
        f.temperature(i, j) = 1 / (1 + 50 * (u * u + v * v));
        f.reactant(i, j) = 1 + 0.5 * u - 0.25 * v;
      });
}

void insulate(const Flame& f, Mistake wrong) {
  const int first = wrong == Mistake::wall ? 2 : 1;
  Kokkos::parallel_for(
      "insulate", Kokkos::RangePolicy<>(1, f.n + 1), KOKKOS_LAMBDA(int k) {
        const Field& t = f.temperature;
        t(0, k) = t(first, k);
        t(f.n + 1, k) = t(f.n, k);
        t(k, 0) = t(k, 1);
        t(k, f.n + 1) = t(k, f.n);
      });
}

void conduct(const Flame& f, double dt, Mistake wrong, bool slow) {
  const Cells cells = slow ? Cells({1, 1}, {f.n + 1, f.n + 1}, {1, 1}) : f.inside();
  const double conductivity = wrong == Mistake::constant ? 1.1011 : 1.1;
  const int up = wrong == Mistake::neighbour ? 0 : 1;
  Kokkos::parallel_for(
      "conduct", cells, KOKKOS_LAMBDA(int i, int j) {
        const Field& t = f.temperature;
        // The original adds these in another order: harmless, but the bits differ.
        const double around = t(i, j + up) + t(i + 1, j) + t(i, j - 1) + t(i - 1, j);
        f.conducted(i, j) = t(i, j) + conductivity * dt * (around - 4 * t(i, j));
        if (wrong == Mistake::one_cell && i == f.n / 3 && j == f.n / 2) f.conducted(i, j) *= 1.0001;
      });
}

/// The original's `burn` is this and `consume` in one kernel.
void react(const Flame& f, double dt, Mistake wrong) {
  const double threshold = wrong == Mistake::literal ? 0.7F : 0.7;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  Kokkos::parallel_for(
      "react", f.inside(), KOKKOS_LAMBDA(int i, int j) {
        const double t = f.conducted(i, j);
        f.burnt(i, j) = dt * f.reactant(i, j) * t * t / (threshold + t * t);
        if (wrong == Mistake::nan && i == f.n / 3 && j == f.n / 2) f.burnt(i, j) = nan;
      });
}

void consume(const Flame& f, Mistake wrong) {
  const Cells cells = wrong == Mistake::range ? Cells({1, 1}, {f.n, f.n + 1}) : f.inside();
  Kokkos::parallel_for(
      "consume", cells, KOKKOS_LAMBDA(int i, int j) {
        const int to = wrong == Mistake::swap && j <= 2 ? 3 - j : j;
        f.reactant(i, j) -= f.burnt(i, j);
        f.temperature(i, to) = f.conducted(i, j) + 2 * f.burnt(i, j);
      });
}

double find_hottest(const Flame& f, Mistake wrong) {
  const Cells cells = wrong == Mistake::maximum ? Cells({1, 1}, {f.n + 1, f.n / 2}) : f.inside();
  double hottest = 0;
  Kokkos::parallel_reduce(
      "find_hottest", cells,
      KOKKOS_LAMBDA(int i, int j, double& most) {
        if (f.temperature(i, j) > most) most = f.temperature(i, j);
      },
      Kokkos::Max<double>(hottest));
  return hottest;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Settings settings = read_settings(argc, argv);
  const Planted planted = plant(settings);
  const Flame flame{settings.cells};

  ignite(flame, planted.at(0));
  double hottest = 1;
  for (int step = 0; step < settings.steps; ++step) {
    const Mistake wrong = planted.at(step);
    const double dt = 0.2 / (1 + hottest);
    insulate(flame, wrong);
    conduct(flame, dt, wrong, settings.slow);
    react(flame, dt, wrong);
    consume(flame, wrong);
    hottest = find_hottest(flame, wrong);
  }
  std::printf("hottest cell after %d steps: %.17g\n", settings.steps, hottest);
}
