// A heated rod, cut among MPI ranks. Its arguments are words that make it misbehave, and steps=N.
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <set>
#include <string>

#ifdef WITH_MPI
#include <mpi.h>
#endif

namespace {

using Field = Kokkos::View<double*>;
using Words = std::set<std::string>;

constexpr int cells = 64;
constexpr int step_of_trouble = 8;

struct Ranks {
  int own = 0;
  int all = 1;
};

/// The first cell gets the last of the rank before.
void exchange(const Field& heat, const Ranks& ranks) {
#ifdef WITH_MPI
  if (ranks.all == 1) return;
  MPI_Sendrecv(&heat(cells - 2), 1, MPI_DOUBLE, (ranks.own + 1) % ranks.all, 0, &heat(0), 1,
               MPI_DOUBLE, (ranks.own + ranks.all - 1) % ranks.all, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
#else
  static_cast<void>(std::tie(heat, ranks));
#endif
}

void make_trouble(const Words& words) {
  std::printf("at step %d\n", step_of_trouble);
  std::fflush(stdout);
  if (words.count("abort") > 0) std::abort();
  for (int frame = 0; words.count("backtrace") > 0 && frame <= 40; ++frame) {
    if (frame == 40) std::abort();
    std::fprintf(stderr, frame < 20 ? "[0x55d0c0de] View<%0400d>\n" : " #%d 0x55d0c0de\n", frame);
  }
  if (words.count("kill") > 0) std::raise(SIGKILL);
  if (words.count("quit") > 0) std::exit(7);
  if (words.count("slow") > 0) Kokkos::parallel_for("dawdle", 1, [](int) { usleep(300'000); });
}

/// One cell lies on a band's edge. "nudged" moves it off by rounding, and "miscounted" by a bug.
void sort_into_bands(const Words& words, bool troubled, const Field& source, const Field& heat) {
  constexpr int on_edge = 7;
  const bool nudged = words.count("nudged") > 0;
  const int extra = troubled && words.count("miscounted") > 0 ? 1 : 0;
  const Kokkos::View<float*> level("level", cells);
  const Kokkos::View<int*> band("band", cells);
  Kokkos::parallel_for("measure", cells, [=](int i) {
    level(i) = i == on_edge ? 60000.0F : static_cast<float>(source(i));
    if (nudged) level(i) = std::nextafter(level(i), troubled ? 0.0F : 1e9F);
  });
  Kokkos::parallel_for("classify", cells, [=](int i) {
    band(i) = i == on_edge ? static_cast<int>(level(i)) + extra : 1000 * i;
  });
  Kokkos::parallel_for("tally", cells, [=](int i) { heat(i) += band(i) % 2; });
}

void solve(const Words& words, int steps, const Ranks& ranks) {
  const std::string suffix = words.count("markup") > 0 ? "<b>&\"\x1b[2J,\n" : "";
  const Field heat("heat" + suffix, cells);
  const Field flow("flow", cells);
  const Field source("source", cells);
  const Kokkos::RangePolicy<> inside(1, cells - 1);
  const bool reordered = words.count("reordered") > 0;
  for (int step = 0; step < steps; ++step) {
    const bool troubled = step == step_of_trouble;
    if (troubled) make_trouble(words);
    double gain = 0.2;
    if (troubled && words.count("wrong") > 0 && ranks.own == ranks.all - 1) gain = 0.21;
    const double jitter = troubled && words.count("scatter") > 0 ? getpid() : 0;
    Kokkos::parallel_for("warm", inside,
                         [=](int i) { source(i) = 2 + std::sin(0.1 * step + i + ranks.own); });
    Kokkos::parallel_for("conduct", inside, [=](int i) {
      flow(i) = reordered ? heat(i + 1) + (source(i) + heat(i - 1))
                          : heat(i + 1) + source(i) + heat(i - 1);
    });
    Kokkos::parallel_for("advance" + suffix, inside, [=](int i) {
      heat(i) = 0.5 * heat(i) + gain * flow(i) + 1e-9 * std::sin(jitter * i * i);
    });
    exchange(heat, ranks);
    if (words.count("bands") > 0) sort_into_bands(words, troubled, source, heat);
  }
  std::printf("middle: %a\n", heat(cells / 2));
}

}  // namespace

int main(int argc, char** argv) {
  const Words words(argv + 1, argv + argc);
  int steps = 20;
  for (const std::string& word : words) {
    if (word.rfind("steps=", 0) == 0) steps = std::stoi(word.substr(word.find('=') + 1));
  }
  Ranks ranks;
#ifdef WITH_MPI
  if (words.count("mpi") > 0) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.all);
  }
#endif
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    solve(words, steps, ranks);
  }
#ifdef WITH_MPI
  if (words.count("mpi") > 0) MPI_Finalize();
#endif
}
