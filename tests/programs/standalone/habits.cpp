// Habits of real applications, each as a small program: `habits NAME original|port|wrong`.
// A port rounds otherwise than its original, and a wrong one also has a mistake in one kernel.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>

namespace {

using Field = Kokkos::View<double*>;
constexpr int cells = 64;
constexpr int steps = 30;
constexpr int late = 20;

struct Version {
  bool is_port;
  bool is_wrong;

  double third(double value) const { return is_port ? value * (1.0 / 3) : value / 3; }
  double mistake(bool here) const { return is_wrong && here ? 1.001 : 1; }
};

template <class Body>
void inside(const std::string& label, const Body& body) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<>(1, cells - 1), body);
}

Field ripples(const std::string& label) {
  Field field(label, cells);
  Kokkos::parallel_for("start", cells, [=](int i) { field(i) = 2 + std::sin(0.3 * i); });
  return field;
}

/// The port keeps two kinds of flux in one buffer.
void reuse(Version version) {
  const Field heat = ripples("heat");
  const Field next("next", cells);
  const Field conducted("conducted", cells);
  const Field carried = version.is_port ? conducted : Field("carried", cells);
  for (int step = 0; step < steps; ++step) {
    const auto conduct = [=](int i) { conducted(i) = version.third(heat(i - 1) + heat(i + 1)); };
    const auto carry = [=](int i) {
      carried(i) = 0.1 * heat(i - 1) * version.mistake(step == late);
    };
    if (version.is_port) {
      inside("conduct", conduct);
      inside("mix", [=](int i) { next(i) = 0.75 * heat(i) + 0.2 * conducted(i); });
      inside("carry", carry);
      inside("mix", [=](int i) { next(i) += carried(i); });
    } else {
      inside("fluxes", [=](int i) {
        conduct(i);
        carry(i);
      });
      inside("mix", [=](int i) { next(i) = 0.75 * heat(i) + 0.2 * conducted(i) + carried(i); });
    }
    Kokkos::deep_copy(heat, next);
  }
}

/// The host fills a table with the addresses of rows.
void addresses(Version version) {
  const Field heat = ripples("heat");
  const Kokkos::View<std::uintptr_t*> rows("rows", cells);
  // Typical of Linux's heap. A sanitizer's would repeat, and read as pairs of small integers.
  const std::uintptr_t first = version.is_port ? 0x55d19e4012c0 : 0x5633c27a82c0;
  for (int i = 0; i < cells; ++i) rows(i) = first + i * sizeof(double);
  for (int step = 0; step < steps; ++step) {
    inside("cool", [=](int i) { heat(i) -= version.third(0.1 * heat(i)); });
  }
}

/// The host seeds generators whose states are as large as addresses.
void seeds(Version version) {
  constexpr std::uint64_t mask = (std::uint64_t{1} << 48) - 1;
  const Field heat = ripples("heat");
  const Kokkos::View<std::uint64_t*> states("states", cells);
  for (int i = 0; i < cells; ++i) states(i) = (i + 1) * 0x9e3779b97f4a7c15U & mask;
  const int increment = version.is_wrong ? 13 : 11;
  inside("draw", [=](int i) { states(i) = (states(i) * 0x5deece66dU + increment) & mask; });
}

/// One kernel fills the halo, a face at a time, and the mistake lies by the last.
void faces(Version version) {
  const Field heat = ripples("heat");
  const Field next("next", cells);
  for (int step = 0; step < steps; ++step) {
    inside("conduct", [=](int i) { next(i) = version.third(heat(i - 1) + heat(i) + heat(i + 1)); });
    const int wrong_cell = step == late ? cells - 2 : 0;
    inside("relax", [=](int i) { heat(i) = next(i) * version.mistake(i == wrong_cell); });
    Kokkos::parallel_for("reflect", 1, [=](int) { heat(0) = heat(1); });
    Kokkos::parallel_for("reflect", 1, [=](int) { heat(cells - 1) = heat(cells - 2); });
  }
}

/// Only the original fills two arrays' margins, and the port's first guess is another.
void margins(Version version) {
  const auto fill = [&](const std::string& label, double value) {
    const Field field(label, cells);
    const int margin = version.is_port ? 1 : 0;
    Kokkos::parallel_for("set_" + label, Kokkos::RangePolicy<>(margin, cells - margin),
                         [=](int i) { field(i) = value + 0.01 * i; });
    return field;
  };
  const Field heat = ripples("heat");
  const Field area = fill("area", 5);
  const Field source("source", cells);
  inside("guess", [=](int i) { source(i) = version.is_port ? 1.01 : 1; });
  inside("stir", [=](int i) { heat(i) *= 1.5; });
  inside("settle", [=](int i) { source(i) = 0.1 * i; });
  const Field volume = fill("volume", 70);
  inside("ignite", [=](int i) { source(i) *= 0.5 * version.mistake(true); });
  for (int step = 0; step < steps; ++step) {
    inside("warm", [=](int i) { heat(i) += source(i) * area(i) / volume(i); });
  }
}

/// Atoms start on a lattice, where their forces are nothing but rounding.
void lattice(Version version) {
  const Field place("place", cells);
  const Field speed = ripples("speed");
  const Field force("force", cells);
  Kokkos::parallel_for("line_up", cells, [=](int i) { place(i) = version.third(i); });
  for (int step = 0; step < steps; ++step) {
    inside("pull", [=](int i) {
      force(i) = (place(i + 1) - 2 * place(i) + place(i - 1)) * version.mistake(true);
    });
    inside("kick", [=](int i) { speed(i) += 0.1 * force(i); });
    inside("drift", [=](int i) { place(i) += 0.1 * speed(i); });
  }
}

/// Set-up frees an array whose rounding alone is larger than the fields that follow.
void freed(Version version) {
  {
    const Field modulus("modulus", cells);
    inside("stiffen", [=](int i) { modulus(i) = version.third(1e15 * i); });
  }
  const Field heat = ripples("heat");
  const Field source("source", cells);
  inside("ignite", [=](int i) { source(i) = version.third(heat(i)) * version.mistake(true); });
  for (int step = 0; step < steps; ++step) {
    inside("warm", [=](int i) { heat(i) += 0.1 * source(i); });
  }
}

/// The port checks each of many regions with a launch that writes nothing.
void regions(Version version) {
  const Field heat = ripples("heat");
  const Field next("next", cells);
  for (int step = 0; step < steps; ++step) {
    inside("conduct", [=](int i) { next(i) = version.third(heat(i - 1) + heat(i) + heat(i + 1)); });
    for (int region = 0; region < (version.is_port ? 700 : 1); ++region)
      inside("check", [](int) {});
    inside("relax", [=](int i) { heat(i) = next(i) * version.mistake(step == late); });
  }
}

/// The port works out ahead, in an array of its own, what the original does on the spot.
void temporaries(Version version) {
  const Field heat = ripples("heat");
  const Field glow("glow", cells);
  const Field lost("lost", version.is_port ? cells : 0);
  for (int step = 0; step < steps; ++step) {
    const auto loss = [=](int i) {
      return 1e-3 * std::pow(heat(i), 4) * version.mistake(step == late);
    };
    if (version.is_port) inside("lose", [=](int i) { lost(i) = loss(i); });
    inside("shine", [=](int i) { glow(i) += version.third(heat(i)); });
    inside("radiate", [=](int i) { heat(i) -= version.is_port ? lost(i) : loss(i); });
  }
}

/// A maximum that nothing uses. The wrong one starts from zero, though all its terms are negative.
void peak(Version version) {
  const Field heat = ripples("heat");
  for (int step = 0; step < steps; ++step) {
    double highest = 0;
    const auto raise = [=](int i, double& most) {
      most = std::fmax(version.is_wrong ? std::fmax(most, 0) : most, -heat(i));
    };
    Kokkos::parallel_reduce("peak", cells, raise, Kokkos::Max<double>(highest));
    inside("warm", [=](int i) { heat(i) += version.third(0.01 * heat(i)); });
  }
  std::printf("heat %.6f\n", heat(1));
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::map<std::string, void (*)(Version)> habits = {
      {"reuse", reuse},     {"addresses", addresses}, {"seeds", seeds},
      {"margins", margins}, {"faces", faces},         {"lattice", lattice},
      {"freed", freed},     {"regions", regions},     {"temporaries", temporaries},
      {"peak", peak}};
  if (argc != 3 || habits.count(argv[1]) == 0) return 2;
  const std::string version = argv[2];
  habits.at(argv[1])({version != "original", version == "wrong"});
}
