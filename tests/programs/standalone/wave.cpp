// A plucked string, in three buffers. With no argument they are copied after each step; with one,
// they take turns, and the argument "wrong" also zeroes one cell late in the run.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <string>
#include <tuple>

int main(int argc, char** argv) {
  const bool in_turns = argc > 1;
  const bool wrong = in_turns && std::string(argv[1]) == "wrong";
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int cells = 64;
  constexpr int steps = 50;
  Kokkos::View<double*> last("last", cells);
  Kokkos::View<double*> now("now", cells);
  Kokkos::View<double*> next("next", cells);
  const Kokkos::View<double*> heard("heard", steps);
  const Kokkos::RangePolicy<> inside(1, cells - 1);
  Kokkos::parallel_for("pluck", inside,
                       [=](int i) { last(i) = now(i) = std::exp(-0.03 * (i - 20) * (i - 20)); });
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("swing", inside, [=](int i) {
      next(i) = 1.8 * now(i) - last(i) + 0.1 * (now(i - 1) + now(i + 1));
    });
    const int zeroed = wrong && step == steps - 5 ? 12 : 0;
    Kokkos::parallel_for("damp", inside, [=](int i) { next(i) *= i == zeroed ? 0 : 0.99; });
    // Too far from that cell to hear it before the end.
    for (const int place : {25, 30, 35}) {
      Kokkos::parallel_for("listen", 1, [=](int) { heard(step) += next(place); });
    }
    if (in_turns) {
      std::tie(last, now, next) = std::tuple(now, next, last);
    } else {
      Kokkos::deep_copy(last, now);
      Kokkos::deep_copy(now, next);
    }
  }
}
