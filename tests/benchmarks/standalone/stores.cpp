// For planting_test.py. The lines marked "store", and no others, are to be taken as stores.
#include <Kokkos_Core.hpp>
#include <cstdio>

using Array = Kokkos::View<double*>;
constexpr int cells = 200;

struct Mesh {
  Array positions;
  KOKKOS_INLINE_FUNCTION double& x(int i) const { return positions(i); }
};

KOKKOS_INLINE_FUNCTION void put(double* to, double value) {
  *to = value;  // store: shared
}

void print(const char* name, const Array& array) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), array);
  std::printf("%s", name);
  for (int i = 0; i < cells; ++i) std::printf(" %a", host(i));
  std::printf("\n");
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Array a("a", cells), b("b", cells), c("c", cells), d("d", cells);
  const Mesh mesh{Array("x", cells)};
  Kokkos::parallel_for(
      "fill", cells, KOKKOS_LAMBDA(int i) {
        double parts[2] = {0.1, 0.3}, local;
        local = parts[0] + i;  // a(i) = 0; is a comment
        if (i >= 0)
          a(i) = local;  // store: fill
        else
          a[i] = -1.0;  // store: unreached
        put(&c(i), parts[1]);
      });
  for (int step = 0; step < 4; ++step) {
    Kokkos::parallel_for(
        "step", cells, KOKKOS_LAMBDA(int i) {
          b[i] += a(i);                         // store: add
          mesh.x(i) = 2 * a(i);                 // store: member
          Kokkos::atomic_add(&d(i), 4 * a(i));  // store: atomic
        });
  }
  double total[1];
  total[0] = 0;
  Kokkos::parallel_reduce(
      "sum", cells,
      KOKKOS_LAMBDA(int i, double& sum) {
        put(&b(i), b(i));
        sum += i;    // store: whole number
        sum += 0.5;  // store: sum
      },
      total[0]);
  print("a", a), print("b", b), print("c", c), print("d", d), print("x", mesh.positions);
  std::printf("sum %a\n", total[0]);
}
