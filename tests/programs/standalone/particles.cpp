// particles [port] [shuffled] [direct] [growing] [bug=...]: reorders particles at each step.
// With `shuffled`, each run has an order of its own, as where atomics hand out the places.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <random>

#include "arguments.hpp"

int main(int argc, char** argv) {
  constexpr int count = 1201;
  constexpr int cells = 100;
  constexpr int steps = 3;
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::mt19937 chance(given.has("shuffled") ? std::random_device()() : 1);
  const Kokkos::View<double*> speed("speed", count);
  const Kokkos::View<double*> sorted("sorted", count);
  const Kokkos::View<int*> list("list", count);
  const Kokkos::View<int*> head("head", cells);
  const bool divides = given.has("port");
  const bool is_direct = given.has("direct");
  const int lost = given.bug("lost") ? 1 : 0;
  const double packing = given.bug("packing") ? 1.001 : 1;
  const double drag = given.bug("drag") ? 0.901 : 0.9;
  Kokkos::parallel_for("fill", count, [=](int i) { speed(i) = 1.5 + std::sin(0.37 * i); });
  for (int step = 0; step < steps; ++step) {
    const auto stride = static_cast<int>(1 + chance() % (count - 1));
    const auto start = static_cast<int>(chance() % count);
    const auto place = [=](int i) { return (start + stride * i) % count; };
    if (step == 0 && given.has("growing")) {
      const Kokkos::View<int*> too_short("list", cells);
      Kokkos::parallel_for("enlist", count, [=](int i) {
        if (place(i) < cells) too_short(place(i)) = i;
      });
    }
    if (is_direct) {
      Kokkos::parallel_for("pack", count, [=](int i) { sorted(place(i)) = packing * speed(i); });
    } else {
      Kokkos::parallel_for("enlist", count, [=](int i) { list(place(i)) = i < lost ? 1 : i; });
      Kokkos::parallel_for("pack", count, [=](int at) { sorted(at) = packing * speed(list(at)); });
      Kokkos::parallel_for("find_heads", count, [=](int at) {
        if (list(at) < cells) head(list(at)) = at;
      });
    }
    double energy = 0;
    Kokkos::parallel_reduce(
        "measure", count, [=](int at, double& sum) { sum += sorted(at) * sorted(at); }, energy);
    std::printf("energy %.10f\n", energy);
    Kokkos::parallel_for("push", count, [=](int i) {
      const double pull = is_direct ? 1 : sorted(head(i % cells));
      speed(i) = drag * speed(i) + (divides ? pull / 30 : pull * (1.0 / 30));
    });
  }
}
