// kinds KIND [key=value ...]: tiny programs for a host back end. The keys make each a right or a
// wrong port of itself; ../corpus/cases.tsv has the pairs.
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <vector>

#include "arguments.hpp"

namespace {

using Field = Kokkos::View<double*>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int usual_steps = 5;

/// The functor holds no View itself, so that the tracer has to look further for them.
void launch(const std::string& label, int count, const std::function<void(int)>& body) {
  Kokkos::parallel_for(label, count, [&body](int i) { body(i); });
}

double wavy(int i) { return 1.5 + std::sin(0.37 * i + 0.1) * std::cos(0.0113 * i); }

Field wavy_field(const std::string& label, int n) {
  Field field(label, n);
  launch("init", n, [=](int i) { field(i) = wavy(i); });
  return field;
}

template <class View>
double checksum(const View& view) {
  double sum = 0;
  for (int i = 0; i < view.extent_int(0); ++i) sum += static_cast<double>(view(i)) * (1 + i % 7);
  return sum;
}

template <class View>
void print_answer(const View& view) {
  std::printf("answer %.17g\n", checksum(view));
}

void one_result(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  const std::string name = given.text("name", "result");
  const int length = given.whole("len", n);
  const bool wrong = given.bug("wrong");
  const double factor = given.bug("nan") ? not_a_number : given.bug("x2") ? 2 : 1;
  const int spoilt = given.bug("cell") ? n / 3 : -1;
  const double spoilt_by = given.real("by", 2);
  const auto value = [=](int i) {
    if (wrong) return -1000 * wavy(3 * i) - i;
    return (x(i % n) * x(i % n) * 3 + 7) * (i == spoilt ? spoilt_by : factor);
  };
  const auto solve = [&](const auto& y) {
    if (!given.bug("never")) launch("solve", length, [=](int i) { y(i) = value(i); });
    print_answer(y);
  };
  if (given.text("type") == "f32") {
    solve(Kokkos::View<float*>(name, length));
  } else if (given.text("type") == "vector") {
    std::vector<double> own(length);
    solve(Kokkos::View<double*, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(own.data(), length));
  } else {
    solve(Field(name, length));
  }
}

void reduce(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  double energy = 0;
  Kokkos::parallel_reduce(
      "energy", given.bug("wrong") ? n / 2 : n, [=](int i, double& sum) { sum += x(i) * x(i); },
      energy);
  std::printf("energy %.17g\n", energy);
}

/// A hanging program leaves its process id in the file "hanging".
void end_badly(const std::string& way) {
  if (way == "abort") std::abort();
  if (way == "deaf") {
    for (const int signal : {SIGTERM, SIGINT, SIGHUP}) std::signal(signal, SIG_IGN);
  }
  std::ofstream("hanging") << getpid() << '\n';
  for (;;) pause();
}

/// Also takes stdin for its number of steps, append=FILE, print=FACTOR and end=hang|deaf|abort.
void heat(const Arguments& given, int n) {
  int steps = given.whole("steps", usual_steps);
  if (given.has("stdin") && !(std::cin >> steps)) steps = 0;
  const double rate = given.bug("coef") ? 0.3 : 0.2;
  const Field u = wavy_field("u", n);
  const Field w("w", n);
  for (int step = 0; step < steps; ++step) {
    launch(step + 1 < steps ? "diffuse" : given.text("last", "diffuse"), n,
           [=](int i) { w(i) = u(i) + rate * (u((i + 1) % n) + u((i + n - 1) % n) - 2 * u(i)); });
    launch("update", n, [=](int i) { u(i) = w(i); });
    if (step == 2 && given.has("end")) end_badly(given.text("end"));
  }
  if (given.has("append")) std::ofstream(given.text("append"), std::ios::app) << steps << '\n';
  std::printf("answer %.17g\n", checksum(u) * given.real("print", 1));
  if (given.has("clear")) {
    Kokkos::deep_copy(u, 0.0);
    Kokkos::deep_copy(w, 0.0);
  }
}

void unset_memory(const Arguments& given, int n) {
  wavy_field("junk", 2 * n);
  {  // So that the allocator has used memory to hand out.
    std::vector<double> used(3 * n, 7.0);
    asm volatile("" ::"r"(used.data()) : "memory");
  }
  const std::string label = "acc";
  const Field sums = given.bug("noinit")
                         ? Field(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), n)
                         : Field(label, n);
  const int halo = given.whole("halo", 0);
  launch("accumulate", n,
         [=](int i) { sums(i) = i < halo || i >= n - halo ? 0 : sums(i) + 2 * wavy(i + 5); });
  print_answer(sums);
}

void special_values(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  const Field flux("flux", n);
  const double at_walls = given.bug("zerodiv") ? std::numeric_limits<double>::infinity() : 0;
  const int nan_at = given.bug("nanA") ? 8 : given.bug("nanB") ? 800 : -1;
  launch("flux", n, [=](int i) {
    flux(i) = i == nan_at ? not_a_number : i % 8 == 0 ? at_walls : x(i) * 3;
  });
  std::printf("answer %.17g  flux[1]=%g flux[8]=%g\n", checksum(flux), flux(1), flux(8));
}

void integers(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  const Kokkos::View<int*> owner("owner", n);
  const int sign = given.bug("neg") ? -1 : 1;
  const long shift = given.bug("perm") ? 1 : 0;
  launch("assign", n, [=](int i) { owner(i) = sign * ((i + shift) * 7919 % 1000 + 1); });
  std::printf("answer %.17g owner[1]=%d\n", checksum(owner), owner(1));
}

/// Also takes pad=N for unused elements after each row, and slack=N for some after the last.
void grid(const Arguments& given, int /*n*/) {
  constexpr int nx = 64;
  constexpr int ny = 48;
  const bool left = given.text("layout") == "left";
  const int shift = given.bug("shift") ? 1 : 0;
  const int sign = given.bug("sign") ? -1 : 1;
  const int pitch = (left ? nx : ny) + given.whole("pad", 0);
  const int size = pitch * (left ? ny : nx) + given.whole("slack", 0);
  const auto at = [=](int i, int j) { return left ? i % nx + pitch * j : i % nx * pitch + j; };
  const Field pressure("p", size);
  const Field velocity("vel", size);
  launch("init", nx * ny, [=](int k) { pressure(at(k / ny, k % ny)) = wavy(k); });
  launch("gradient", nx * ny, [=](int k) {
    const int i = k / ny + shift;
    const int j = k % ny;
    velocity(at(k / ny, j)) = sign * (pressure(at(i + 1, j)) - pressure(at(i + nx - 1, j)));
  });
  std::printf("vel(3,4)=%.17g\n", velocity(at(3, 4)));
}

void ramp(const Arguments& given, int n) {
  const Field x("coord", n);
  const double start = given.real("x0", 0.1);
  const bool nudged = given.bug("ulp");
  launch("mesh", n, [=](int i) {
    const double value = start + i / 4096.0;
    x(i) = nudged && i % 2 == 1 ? std::nextafter(value, 1e9) : value;
  });
  print_answer(x);
}

void sort(const Arguments& given, int n) {
  const Field keys = wavy_field("keys", n);
  const Field sorted("sorted", n);
  const bool sorts = !given.bug("unsorted");
  launch("sort", 1, [=](int) {
    std::copy_n(keys.data(), n, sorted.data());
    if (sorts) std::sort(sorted.data(), sorted.data() + n);
  });
  std::printf("first %g last %g\n", sorted(0), sorted(n - 1));
}

/// One result for each case, which is printed and freed.
void batch(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  for (int step = 0; step < usual_steps; ++step) {
    const Field y("result", n);
    const int factor = given.bug("early") && step < usual_steps - 1 ? 5 : 1;
    launch("solve", n, [=](int i) { y(i) = x(i) * (step + 2) * factor; });
    std::printf("case %d %.17g\n", step, checksum(y));
  }
}

/// A set-up and a main loop of any lengths. They sleep, which no compiler can shorten and which
/// takes as long on a busy machine.
void phases(const Arguments& given, int n) {
  const Field u = wavy_field("u", n);
  usleep(1000 * given.whole("setup_ms", 0));
  const int pause_ms = given.whole("step_ms", 0);
  for (int step = 0; step < 20; ++step) {
    launch("relax", n, [=](int i) {
      if (i == 0 && pause_ms > 0) usleep(1000 * pause_ms);
      u(i) = std::sin(u(i)) + 2;
    });
  }
  print_answer(u);
}

/// Three fields, apart or carved from one allocation.
void pool(const Arguments& given, int n) {
  const bool pooled = given.has("pooled");
  std::vector<Field> owners;
  if (pooled) owners.emplace_back("pool", 3 * n + 64);
  const auto field = [&](int k) {
    if (pooled) return owners[0].data() + k * (n + 16);
    return owners.emplace_back("field" + std::to_string(k), n).data();
  };
  double* const u = field(0);
  double* const w = field(1);
  double* const rate = field(2);
  const double share = given.bug("coef") ? 0.999 : 1;
  launch("init", n, [=](int i) {
    u[i] = wavy(i);
    rate[i] = 0.1 * wavy(3 * i);
  });
  for (int step = 0; step < usual_steps; ++step) {
    launch("diffuse", n, [=](int i) { w[i] = u[i] + rate[i] * (u[(i + 1) % n] - u[i]); });
    launch("update", n, [=](int i) { u[i] = share * w[i]; });
  }
  std::printf("answer %.17g\n", u[5]);
}

/// A pulse whose tail is many orders of magnitude below its peak. It prints nothing.
void pulse(const Arguments& given, int n) {
  const Field u("u", n);
  const Field w("w", n);
  const bool reordered = given.has("reordered");
  const int spoilt = given.bug("tail") ? n - 9 : -1;
  launch("init", n, [=](int i) { u(i) = wavy(i) * std::exp(-100.0 * i / n); });
  for (int step = 0; step < usual_steps; ++step) {
    launch("smooth", n, [=](int i) {
      const double left = u(std::max(i - 1, 0));
      const double right = u(std::min(i + 1, n - 1));
      const double sum = reordered ? left + (u(i) + right) : left + u(i) + right;
      w(i) = sum / (i == spoilt ? 2 : 3);
    });
    launch("update", n, [=](int i) { u(i) = 0.9 * w(i); });
  }
}

struct Counters {
  int tried = 0;
  int taken = 0;

  // Kokkos 3 joins through volatile.
  void operator+=(const volatile Counters& more) volatile {
    tried = tried + more.tried;
    taken = taken + more.taken;
  }
};

/// As particle codes are written: parameters in a struct that is not all set, a flag, counters.
void tally(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  const Field parameters("parameters", 2);
  parameters(0) = 1.5;
  parameters(1) = getpid();
  const Kokkos::View<int> flag("flag");
  launch("raise", 1, [=](int) { flag() = 19; });
  launch("lower", 1, [=](int) { flag() = 0; });
  const int least = given.bug("wrong") ? 1 : 0;
  for (int step = 0; step < usual_steps; ++step) {
    Counters counters;
    const auto count = [=](int i, Counters& own) {
      ++own.tried;
      own.taken += i >= least && x(i) > parameters(0) - 0.1 * step ? 1 : 0;
    };
    Kokkos::parallel_reduce("count", n, count, counters);
  }
}

/// Two sums. As in CUDA, `parts=N` leaves the first in parts, and `together` has both in one array.
void sums(const Arguments& given, int n) {
  const Field x = wavy_field("x", n);
  const int parts = given.whole("parts", 0);
  const int first = given.bug("mass") ? 1 : 0;
  if (parts == 0 && !given.has("together")) {
    double mass = 0;
    double energy = 0;
    Kokkos::parallel_reduce(
        "mass", n - first, [=](int i, double& sum) { sum += x(i); }, mass);
    if (given.has("one")) return;
    Kokkos::parallel_reduce(
        "energy", given.bug("energy") ? n - 1 : n, [=](int i, double& sum) { sum += x(i) * x(i); },
        energy);
    return;
  }
  const Field out("out", parts > 0 ? parts : 2);
  launch("add_up", 1, [=](int) {
    for (int i = 0; i < n; ++i) {
      out(parts > 0 ? i % parts : 0) += x(i);
      if (parts == 0) out(1) += x(i) * x(i);
    }
  });
  Kokkos::deep_copy(Kokkos::create_mirror_view(out), out);
}

/// Results that are only fetched, and never printed.
void fetched(const Arguments& given, int n) {
  const auto fetch = [](const auto& view) {
    Kokkos::deep_copy(Kokkos::create_mirror_view(view), view);
  };
  Field u = wavy_field("u", n);
  Field older("older", n);
  for (int step = 0; step < usual_steps; ++step) {
    std::swap(u, older);
    launch("smooth", n, [=](int i) { u(i) = (older(i) + older((i + 1) % n)) / 2; });
  }
  fetch(given.bug("buffer") ? older : u);

  const Kokkos::View<int*> bins("bins", 64);
  const int first_bin = given.bug("bin") ? 1 : 0;
  launch("count", n, [=](int i) { ++bins(first_bin + static_cast<int>(20 * u(i))); });
  fetch(bins);

  const Field square("square", n);
  const Field slope("slope", n);
  const int margin = given.whole("margin", 0);
  launch("square", n - 2 * margin - (given.bug("short") ? 1 : 0),
         [=](int i) { square(margin + i) = u(margin + i) * u(margin + i); });
  launch("slope", n - 4, [=](int i) { slope(i) = square(i + 3) - square(i + 1); });
  fetch(square);
  const int count = given.bug("half") ? n / 2 : n;
  fetch(Kokkos::subview(slope, std::pair(0, count)));
}

/// Two fields, side by side in one array or `apart`, and with `halo` cells at either end.
void fields(const Arguments& given, int n) {
  const int halo = given.whole("halo", 0);
  const Field x("x", n + 2 * halo);
  launch("init", n, [=](int i) { x(halo + i) = wavy(i); });
  const int first = given.bug("place") ? 0 : halo;
  const double sign = given.bug("sign") ? -1 : 1;
  const bool apart = given.has("apart");
  const Field one(std::string(apart ? "square" : "both"), (apart ? 1 : 2) * x.size());
  const Field other("inverse", apart ? x.size() : 0);
  launch("derive", n, [=](int i) {
    one(apart ? first + i : 2 * i) = x(halo + i) * x(halo + i);
    (apart ? other(first + i) : one(2 * i + 1)) = sign / x(halo + i);
  });
  for (const Field& field : {one, other})
    Kokkos::deep_copy(Kokkos::create_mirror_view(field), field);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Arguments&, int)> kinds = {{"res", one_result},
                                                                        {"reduce", reduce},
                                                                        {"heat", heat},
                                                                        {"uninit", unset_memory},
                                                                        {"special", special_values},
                                                                        {"ints", integers},
                                                                        {"grid", grid},
                                                                        {"ramp", ramp},
                                                                        {"sort", sort},
                                                                        {"batch", batch},
                                                                        {"phases", phases},
                                                                        {"tally", tally},
                                                                        {"sums", sums},
                                                                        {"fields", fields},
                                                                        {"fetched", fetched},
                                                                        {"pulse", pulse},
                                                                        {"pool", pool}};
  if (argc < 2 || kinds.count(argv[1]) == 0) return 2;
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  kinds.at(argv[1])(given, given.whole("n", 4096));
  return given.whole("exit", 0);
}
