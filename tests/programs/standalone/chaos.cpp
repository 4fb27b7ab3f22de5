// A ring of coupled logistic maps, which turns a last bit into any difference within 100 steps.
//   port                 rounds otherwise
//   rate, literal        mistakes in the kernel "grow"
//   early                makes those begin at once
//   calm                 a lower rate, at which there is no chaos
//   edge                 a mistake in "mix"
//   mpi                  cuts the ring among the ranks, of which only the last makes mistakes
//   end=abort|hang|exit  stops halfway
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "arguments.hpp"

namespace {

using Field = Kokkos::View<double*>;

constexpr int sites = 64;
constexpr int steps = 160;
/// By these steps, rounding has long since taken a port elsewhere.
constexpr int step_of_rate = 130;
constexpr int step_of_edge = 140;
constexpr int site_of_edge = 20;

struct Ranks {
  int own = 0;
  int all = 1;
};

/// Each rank gets the value of the rank before.
double pass_on(double value, [[maybe_unused]] const Ranks& ranks) {
#ifdef WITH_MPI
  if (ranks.all > 1) {
    MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, (ranks.own + 1) % ranks.all, 0,
                         (ranks.own + ranks.all - 1) % ranks.all, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
#endif
  return value;
}

void stop(const std::string& way) {
  std::fprintf(stderr, "stopping halfway\n");
  if (way == "abort") std::abort();
  if (way == "exit") _exit(0);
  for (;;) pause();
}

void evolve(const Arguments& given, const Ranks& ranks) {
  const bool is_port = given.has("port");
  const bool errs = ranks.own == ranks.all - 1;
  const double late_rate = given.has("rate") ? 3.9901 : given.has("literal") ? 3.99F : 3.99;
  const Field density("density", sites);
  // Its first element is the last site of the rank before.
  const Field grown("grown", sites + 1);
  Kokkos::parallel_for("sow", sites,
                       [=](int i) { density(i) = 0.5 + 0.4 * std::sin(1.7 * i + ranks.own); });
  for (int step = 0; step < steps; ++step) {
    if (step == steps / 2 && given.has("end")) stop(given.text("end"));
    const bool is_due = step >= step_of_rate || given.has("early");
    const double rate = (errs && is_due ? late_rate : 3.99) - (given.has("calm") ? 0.7 : 0);
    Kokkos::parallel_for("grow", sites, [=](int i) {
      const double x = density(i);
      grown(i + 1) = is_port ? rate * (x * (1 - x)) : rate * x * (1 - x);
    });
    grown(0) = pass_on(grown(sites), ranks);
    const int cut = errs && given.has("edge") && step >= step_of_edge ? site_of_edge : -1;
    Kokkos::parallel_for("mix", sites, [=](int i) {
      const double own = grown(i + 1);
      const double before = i == cut ? own : grown(i);
      density(i) = is_port ? own + 0.05 * (before - own) : 0.95 * own + 0.05 * before;
    });
  }
  double total = 0;
  Kokkos::parallel_reduce(
      "census", sites, [=](int i, double& sum) { sum += density(is_port ? sites - 1 - i : i); },
      total);
  if (ranks.own == 0) std::printf("population %.17g\n", total);
}

}  // namespace

int main(int argc, char** argv) {
  const Arguments given(argc, argv);
  Ranks ranks;
#ifdef WITH_MPI
  if (given.has("mpi")) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.all);
  }
#endif
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    evolve(given, ranks);
  }
#ifdef WITH_MPI
  if (given.has("mpi")) MPI_Finalize();
#endif
}
