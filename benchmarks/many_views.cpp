// For the cost of tracing on a host: many_views VIEWS ELEMENTS LAUNCHES. Each launch has three of
// the Views. Prints the seconds from the first allocation to the last launch.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 4) {
    std::fputs("usage: many_views VIEWS ELEMENTS LAUNCHES\n", stderr);
    return 2;
  }
  const int views = std::stoi(argv[1]);
  const int elements = std::stoi(argv[2]);
  const int launches = std::stoi(argv[3]);

  using Field = Kokkos::View<double*>;
  const Kokkos::Timer timer;
  std::vector<Field> fields;
  for (int view = 0; view < views; ++view) {
    const Field field = fields.emplace_back("field " + std::to_string(view), elements);
    Kokkos::parallel_for(
        "fill", elements, KOKKOS_LAMBDA(int i) { field(i) = view + 1.0 / (1 + i); });
  }
  for (int launch = 0; launch < launches; ++launch) {
    const Field& own = fields[3 * launch % views];
    const Field& left = fields[(3 * launch + 1) % views];
    const Field& right = fields[(3 * launch + 2) % views];
    Kokkos::parallel_for(
        "mix", elements,
        KOKKOS_LAMBDA(int i) { own(i) = 0.999 * own(i) + 0.001 * (left(i) + right(i)); });
  }
  Kokkos::fence();
  std::printf("seconds: %f\n", timer.seconds());
}
