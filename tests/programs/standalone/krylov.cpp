// Conjugate gradients on a plate of uneven conductivity. Its sums go through the host, and rounding
// can change how many iterations it takes.
//   port   rounds otherwise, and fuses two kernels
//   bug=stencil, bug=dot, bug=float   mistakes, in "apply", "curvature" and "turn"
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>

#include "arguments.hpp"

namespace {

using Field = Kokkos::View<double*>;

constexpr int side = 8;
constexpr int cells = side * side;
constexpr int most_iterations = 120;

double conductivity(int cell) { return std::exp(3 * std::sin(0.9 * cell)); }

class Solver {
 public:
  explicit Solver(const Arguments& given) : given_(given), is_port_(given.has("port")) {}

  void solve() const {
    Kokkos::parallel_for("start", cells, [r = residual_, p = direction_](int k) {
      p(k) = r(k) = 1 + std::cos(0.31 * k);
    });
    double norm = dot("norm", residual_, residual_, cells);
    int iterations = 0;
    for (; iterations < most_iterations && norm > 1e-18; ++iterations) {
      apply();
      descend(norm / dot("curvature", direction_, image_, given_.bug("dot") ? cells - 1 : cells));
      const double next_norm = dot("norm", residual_, residual_, cells);
      turn(next_norm / norm);
      norm = next_norm;
    }
    std::printf("iterations %d residual %.6e centre %.17g\n", iterations, std::sqrt(norm),
                heat_(cells / 2 + side / 2));
  }

 private:
  double dot(const char* label, const Field& a, const Field& b, int count) const {
    double total = 0;
    Kokkos::parallel_reduce(
        label, count,
        [=, backwards = is_port_](int place, double& sum) {
          const int k = backwards ? count - 1 - place : place;
          sum += a(k) * b(k);
        },
        total);
    return total;
  }

  void apply() const {
    const double loss = given_.bug("stencil") ? 0.0101 : 0.01;
    Kokkos::parallel_for(
        "apply", cells, [loss, in_pairs = is_port_, p = direction_, q = image_](int k) {
          const auto flow = [&](bool is_inside, int other) {
            return is_inside ? (conductivity(k) + conductivity(other)) * (p(k) - p(other)) : p(k);
          };
          const double west = flow(k % side > 0, k - 1);
          const double east = flow(k % side < side - 1, k + 1);
          const double south = flow(k >= side, k - side);
          const double north = flow(k < cells - side, k + side);
          q(k) = loss * p(k) +
                 (in_pairs ? (west + south) + (east + north) : west + east + south + north);
        });
  }

  void descend(double alpha) const {
    const auto warm = [=, x = heat_, p = direction_](int k) { x(k) += alpha * p(k); };
    const auto reduce = [=, r = residual_, q = image_](int k) { r(k) -= alpha * q(k); };
    if (is_port_) {
      Kokkos::parallel_for("descend", cells, [=](int k) {
        warm(k);
        reduce(k);
      });
    } else {
      Kokkos::parallel_for("update_heat", cells, warm);
      Kokkos::parallel_for("update_residual", cells, reduce);
    }
  }

  void turn(double beta) const {
    const bool narrows = given_.bug("float");
    Kokkos::parallel_for("turn", cells, [=, r = residual_, p = direction_](int k) {
      const double kept = beta * p(k);
      p(k) = r(k) + (narrows ? static_cast<float>(kept) : kept);
    });
  }

  const Arguments& given_;
  bool is_port_;
  Field heat_{"heat", cells};
  Field residual_{"residual", cells};
  Field direction_{"direction", cells};
  Field image_{"image", cells};
};

}  // namespace

int main(int argc, char** argv) {
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Solver(given).solve();
}
