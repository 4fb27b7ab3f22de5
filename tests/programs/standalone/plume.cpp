// A pollutant that spreads, decays and is fed, with mistakes that porting teams report.
//   plume CASE good       the original
//   plume CASE bad        the port: other rounding from the first step, and the mistake
//   plume CASE fixed      the port with the rounding only
//   plume CASE bad exact  the mistake only
#include <Kokkos_Core.hpp>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <string>

namespace {

using Grid = Kokkos::View<double**>;
using Line = Kokkos::View<double*>;
using Mirror = decltype(Kokkos::create_mirror(Grid()));

constexpr int n = 96;
constexpr int most_steps = 30;

struct Version {
  std::string name;
  bool bad = false;
  bool rounds_otherwise = false;

  bool is(const char* other) const { return name == other; }
  bool bug(const char* other) const { return bad && is(other); }
};

struct Plate {
  Grid conc{"conc", n, n};
  Grid next{"conc_new", n, n};
  Grid source{"source", n, n};
  Grid kappa{"kappa", n, n};
  Line halo{"halo", n};
  Line load{"column_load", n};
};

template <class Body>
void each_cell(const char* label, const Body& body) {
  Kokkos::parallel_for(label, n * n, [=](int k) { body(k / n, k % n); });
}

void place_source(const Plate& plate, const Mirror& on_host, double x) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const double a = static_cast<double>(i) / n - x;
      const double b = static_cast<double>(j) / n - 0.4;
      on_host(i, j) = 0.2 * std::exp(-80 * (a * a + b * b));
    }
  }
  Kokkos::deep_copy(plate.source, on_host);
}

double time_step(const Plate& plate, const Version& version) {
  const bool overwrites = version.bug("max-overwrite");
  double fastest = 0;
  Kokkos::parallel_reduce(
      "cfl", n * n,
      [=, kappa = plate.kappa, c = plate.conc](int k, double& most) {
        const double speed = kappa(k / n, k % n) * (1 + 0.05 * c(k / n, k % n));
        if (overwrites || speed > most) most = speed;
      },
      Kokkos::Max<double>(fastest));
  return 0.12 / fastest;
}

void advance(const Plate& plate, const Version& version, int step, double dt) {
  const Grid c = plate.conc;
  const Grid next = plate.next;
  const Line halo = plate.halo;
  // The periodic edge goes through a buffer, as it would to another rank.
  Kokkos::parallel_for("pack_halo", n, [=](int i) { halo(i) = c(i, n - 2); });
  const double share = version.bug("two-bugs") && step >= 5 ? 0.999 : 1.0;
  Kokkos::parallel_for("unpack_halo", n, [=](int i) {
    c(i, 0) = share * halo(i);
    c(i, n - 1) = c(i, 1);
  });
  const bool in_pairs = version.rounds_otherwise;
  each_cell("diffuse", [=, kappa = plate.kappa](int i, int j) {
    next(i, j) = c(i, j);
    if (i == 0 || j == 0 || i == n - 1 || j == n - 1) return;
    const double around = in_pairs ? (c(i - 1, j) + c(i, j - 1)) + (c(i + 1, j) + c(i, j + 1))
                                   : ((c(i - 1, j) + c(i + 1, j)) + c(i, j - 1)) + c(i, j + 1);
    next(i, j) += dt * kappa(i, j) * (around - 4 * c(i, j));
  });
  each_cell("add_source",
            [=, source = plate.source](int i, int j) { next(i, j) += dt * source(i, j); });
  const int rows = version.bug("two-bugs") && step >= 15 ? n / 2 : n;
  each_cell("decay", [=](int i, int j) {
    c(i, j) = i < rows ? next(i, j) / (1 + dt * 0.022 * next(i, j)) : next(i, j);
  });
}

/// The tally is made anew each time. Its rim is set, and its inside is added into.
void deposit(const Plate& plate, const Version& version) {
  const Grid c = plate.conc;
  const Line load = plate.load;
  {  // An earlier temporary, whose memory the allocator hands out again.
    const Grid flux("flux", n, n);
    each_cell("face_flux",
              [=, kappa = plate.kappa](int i, int j) { flux(i, j) = kappa(i, j) * c(i, j); });
    Kokkos::parallel_for("outflow", n, [=](int i) { load(i) += 1e-3 * flux(i, n - 2); });
  }
  const std::string label = "tally";
  const Grid tally = version.bad
                         ? Grid(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), n, n / 2)
                         : Grid(label, n, n / 2);
  Kokkos::parallel_for("tally_rows", n, [=](int i) {
    for (int j = 0; j < n; ++j) {
      const bool on_rim = i == 0 || i == n - 1 || j < 2 || j >= n - 2;
      tally(i, j / 2) = on_rim ? 0 : tally(i, j / 2) + c(i, j);
    }
  });
  Kokkos::parallel_for("deposit", n, [=](int i) {
    for (int j = 0; j < n / 2; ++j) load(i) += 1e-3 * tally(i, j);
  });
}

void record_probe(const Plate& plate, const Version& version, int step, Line& history) {
  if (history.extent_int(0) < (step + 1) * n) {
    if (version.bad) {
      Kokkos::realloc(history, 2 * history.extent(0));
    } else {
      Kokkos::resize(history, 2 * history.extent(0));
    }
  }
  Kokkos::parallel_for("record_probe", n,
                       [=, c = plate.conc](int i) { history(step * n + i) = c(i, n / 3); });
}

/// The greatest of numbers that are all negative.
double peak_level(const Plate& plate, const Version& version) {
  const double start = version.bad ? DBL_MIN : -DBL_MAX;
  double peak = 0;
  Kokkos::parallel_reduce(
      "peak_level", n,
      [=, c = plate.conc](int i, double& most) {
        double row = start;
        for (int j = 0; j < n; ++j) row = std::fmax(row, std::log10(c(i, j) / 100));
        if (row > most) most = row;
      },
      Kokkos::Max<double>(peak));
  return peak;
}

void print_summary(const Plate& plate, const Version& version, const Mirror& conc) {
  if (!version.bug("stale-dump")) Kokkos::deep_copy(conc, plate.conc);
  const auto load = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), plate.load);
  double mass = 0;
  double moment = 0;
  double loads = 0;
  for (int i = 0; i < (version.bug("host-output") ? n - 1 : n); ++i) {
    for (int j = 0; j < n; ++j) {
      mass += conc(i, j);
      moment += conc(i, j) * i;
    }
    loads += load(i);
  }
  std::printf("mass %.10g moment %.10g load %.10g\n", mass, moment, loads);
}

void simulate(const Version& version) {
  const Plate plate;
  // Mirrors with their own memory, as beside a GPU.
  const auto source_on_host = Kokkos::create_mirror(plate.source);
  const auto conc_on_host = Kokkos::create_mirror(plate.conc);
  place_source(plate, source_on_host, 0.3);
  each_cell("init", [c = plate.conc, kappa = plate.kappa](int i, int j) {
    c(i, j) = 1.0 + 0.4 * std::sin(0.21 * i) * std::cos(0.13 * j + 0.3) + 0.002 * j;
    kappa(i, j) = 0.6 + 0.3 * std::sin(0.05 * i + 0.08 * j);
  });
  Kokkos::deep_copy(conc_on_host, plate.conc);
  Line history;
  if (version.is("realloc")) history = Line("probe_history", 8 * n);

  double time = 0;
  int step = 0;
  for (; step < most_steps; ++step) {
    if (version.is("extra-step") && time > (version.bad ? 3.2 : 3.0)) break;
    if (step == 10) place_source(plate, source_on_host, 0.35);
    const double dt = time_step(plate, version);
    advance(plate, version, step, dt);
    if (version.is("uninit-inner") && step % 5 == 4) deposit(plate, version);
    if (version.is("realloc")) record_probe(plate, version, step, history);
    time += dt;
  }

  if (version.is("realloc")) {
    Kokkos::parallel_for("average_probe", n, [=, load = plate.load](int i) {
      for (int past = 0; past < most_steps; ++past) load(i) += history(past * n + i) / most_steps;
    });
  }
  if (version.is("max-identity")) std::printf("peak %.10g ", peak_level(plate, version));
  std::printf("steps %d time %.10g ", step, time);
  print_summary(plate, version, conc_on_host);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string mode = argv[2];
  const Version version{argv[1], mode == "bad", mode != "good" && argc == 3};
  const Kokkos::ScopeGuard kokkos(argc, argv);
  simulate(version);
}
