// lookalikes KIND [key=value ...]: tiny programs whose mistakes resemble something harmless, such
// as rounding, a layout or a state in mid-step. ../corpus/cases.tsv has the pairs.
#include <Kokkos_Core.hpp>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "arguments.hpp"

namespace {

using Field = Kokkos::View<double*>;

constexpr int side = 48;
constexpr int cells = side * side;
constexpr int steps = 4;

double wavy(int i) { return 1.5 + std::sin(0.37 * i + 0.1) * std::cos(0.0113 * i); }

Field wavy_field(const std::string& label) {
  Field field(label, cells);
  Kokkos::parallel_for("fill_" + label, cells, [=](int i) { field(i) = wavy(i); });
  return field;
}

template <class View>
void fetch(const View& view) {
  Kokkos::deep_copy(Kokkos::create_mirror_view(view), view);
}

/// A huge sum and a tiny one. With `helper`, one kernel finishes both, as is usual in CUDA.
void unlike_sums(const Arguments& given) {
  const Field x = wavy_field("x");
  const Field result("result", given.has("helper") ? 1 : 0);
  const auto sum_up = [&](const std::string& label, double factor) {
    double total = 0;
    if (given.has("helper")) {
      Kokkos::parallel_for("finish", 1, [=](int) {
        result(0) = 0;
        for (int i = 0; i < cells; ++i) result(0) += factor * x(i);
      });
      fetch(result);
    } else {
      Kokkos::parallel_reduce(
          label, cells, [=](int i, double& sum) { sum += factor * x(i); }, total);
    }
  };
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("advance", cells, [=](int i) { x(i) = 0.9 * x(i) + 0.01; });
    sum_up("mass", 1e10);
    sum_up("error", step > 0 && given.bug("error") ? 1.0001e-10 : 1e-10);
  }
}

/// A sum that cancels, beside one that does not. With `helper`, both are left in one array.
void balance(const Arguments& given) {
  const Field charge = wavy_field("charge");
  const Field sums("sums", given.has("helper") ? 2 : 0);
  const double drain = given.bug("leak") ? 1.0001 : 1;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("oppose", cells / 2, [=](int i) {
      charge(i) = 0.9 * charge(i) + 0.01;
      charge(cells - 1 - i) = -charge(i);
    });
    if (given.has("helper")) {
      Kokkos::parallel_for("moments", 1, [=](int) {
        sums(0) = sums(1) = 0;
        for (int i = 0; i < cells; ++i) sums(0) += charge(i);
        for (int i = 0; i < cells; ++i) sums(1) += charge(i) * charge(i);
      });
      fetch(sums);
      continue;
    }
    double net = 0;
    double energy = 0;
    Kokkos::parallel_reduce(
        "net", cells,
        [=](int i, double& sum) { sum += (i < cells / 2 ? drain : 1) * charge(7 * i % cells); },
        net);
    Kokkos::parallel_reduce(
        "energy", cells, [=](int i, double& sum) { sum += charge(i) * charge(i); }, energy);
  }
}

/// A long sum of floats, in each of which much cancels.
void residual(const Arguments& given) {
  constexpr int points = 1 << 18;
  const Kokkos::View<float*> u("u", points);
  const float factor = given.bug("factor") ? 1.001F : 1;
  Kokkos::parallel_for("fill", points,
                       [=](int i) { u(i) = static_cast<float>(1.1 + 5e-3 * wavy(i)); });
  float total = 0;
  Kokkos::parallel_reduce(
      "residual", points - 1,
      [=](int i, float& sum) { sum += factor * (u(i + 1) - u(i)) * (u(i + 1) - u(i)); }, total);
}

/// Two grids of one size, of which the port turns only the first.
void turned(const Arguments& given) {
  const bool is_port = given.has("port");
  const Field map("map", cells);
  const Field u = wavy_field("u");
  const auto place = [=](int i) { return is_port ? i % side * side + i / side : i; };
  Kokkos::parallel_for("draw", cells, [=](int i) { map(place(i)) = wavy(3 * i); });
  for (int step = 0; step < steps; ++step) {
    const double factor = step > 0 && given.bug("factor") ? 1.000001 : 1;
    Kokkos::parallel_for("grow", cells, [=](int i) { u(i) = factor * (u(i) + map(place(i))); });
  }
  fetch(u);
}

/// With `faces`, a flux is stored one cell further on, and read from there.
void shifted(const Arguments& given) {
  const Field u = wavy_field("u");
  const Field flux("flux", cells);
  const int read = given.has("faces") ? 1 : 0;
  const int stored = given.bug("index") ? 1 : read;
  const bool divides = given.has("port");
  const double rate = given.bug("rate") ? 0.11 : 0.1;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("flow", cells - 2, [=](int i) {
      flux(i + stored) = divides ? (u(i + 1) - u(i)) / 3 : (u(i + 1) - u(i)) * (1.0 / 3);
    });
    Kokkos::parallel_for("update", cells - 3,
                         [=](int i) { u(i + 1) += rate * (flux(i + 1 + read) - flux(i + read)); });
  }
  fetch(u);
}

/// A state is predicted, used and taken back. The first prediction is the old state.
void predictor(const Arguments& given) {
  const Field energy = wavy_field("energy");
  const Field trial("trial", cells);
  const Field pressure("pressure", cells);
  const double factor = given.bug("factor") ? 1.001 : 1;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("predict", cells,
                         [=](int i) { trial(i) = factor * (energy(i) - 0.1 * pressure(i)); });
    Kokkos::parallel_for("state", cells, [=](int i) { pressure(i) = std::sqrt(trial(i)); });
    Kokkos::parallel_for("revert", cells, [=](int i) { trial(i) = energy(i); });
    Kokkos::parallel_for("correct", cells,
                         [=](int i) { energy(i) = trial(i) - 0.1 * pressure(i); });
  }
  fetch(energy);
}

/// Each face on a boundary has a cell and a -1, which together look like one long integer.
template <class Layout>
void faces_in(double rate) {
  const Kokkos::View<int* [2], Layout> cells_of("cells_of", side);
  const Field u = wavy_field("u");
  Kokkos::parallel_for("connect", side, [=](int face) {
    cells_of(face, 0) = 7 * face + 1;
    cells_of(face, 1) = -1;
  });
  Kokkos::parallel_for("cool", side, [=](int face) { u(cells_of(face, 0)) *= rate; });
  fetch(u);
}

void faces(const Arguments& given) {
  const double rate = given.bug("rate") ? 0.901 : 0.9;
  given.has("port") ? faces_in<Kokkos::LayoutLeft>(rate) : faces_in<Kokkos::LayoutRight>(rate);
}

/// With `bug=both`, a late mistake wipes out all that an early one did.
void masked(const Arguments& given) {
  const Field u = wavy_field("u");
  const bool is_wrong = given.bug("both");
  Kokkos::parallel_for("damp", cells, [=](int i) { u(i) *= is_wrong ? 0.901 : 0.9; });
  const Field v("v", cells);
  Kokkos::parallel_for("lift", cells, [=](int i) { v(i) = u(i) + (is_wrong ? -9 : 9); });
  const Field root("root", cells);
  Kokkos::parallel_for("root", cells, [=](int i) { root(i) = std::sqrt(v(i)); });
  Kokkos::parallel_for("mix", cells, [=](int i) {
    u(i) += root(i);
    v(i) += u(i);
    root(i) += u(i);
  });
  fetch(u);
}

/// The port takes one direction at a time, so each of its steps has a second update. With `reuse`,
/// both directions have one array.
void sweeps(const Arguments& given) {
  const Field u = wavy_field("u");
  const Field old("old", cells);
  const Field across("across", cells);
  const Field down("down", cells);
  const auto flux = [=](int i, int stride) { return (old((i + stride) % cells) - old(i)) / 7; };
  const auto gain = [=](const Field& flow, int i, int stride) {
    return flow(i) - flow((i + cells - stride) % cells);
  };
  for (int step = 0; step < steps; ++step) {
    Kokkos::deep_copy(old, u);
    if (!given.has("port")) {
      Kokkos::parallel_for("fluxes", cells, [=](int i) {
        across(i) = flux(i, 1);
        down(i) = flux(i, side);
      });
      Kokkos::parallel_for("update", cells,
                           [=](int i) { u(i) += gain(across, i, 1) + gain(down, i, side); });
      continue;
    }
    for (const int stride : {1, side}) {
      const Field flow = stride == 1 || given.has("reuse") ? across : down;
      Kokkos::parallel_for(stride == 1 ? "flux_across" : "flux_down", cells,
                           [=](int i) { flow(i) = flux(i, stride); });
      Kokkos::parallel_for("update", cells, [=](int i) { u(i) += gain(flow, i, stride); });
    }
  }
  fetch(u);
}

/// Volumes that miss a power of two by a few last bits, which look like an int beside a float.
/// With `above`, none falls short.
void volumes(const Arguments& given) {
  const Field volume("volume", cells);
  const int lowest = given.has("above") ? 1 : -2;
  const int spread = given.has("port") ? 5 : 7;
  Kokkos::parallel_for("measure", cells,
                       [=](int i) { volume(i) = (1 + (lowest + i % spread) * 0x1p-52) / 512; });
  fetch(volume);
}

/// The same bits as such doubles have: an index beside a whole distance, or -1 beside FLT_MAX.
void hits(const Arguments& given) {
  struct Hit {
    int index;
    float distance;
  };
  const Kokkos::View<Hit*> nearest("nearest", cells);
  const int first = given.bug("index") ? 2 : 1;
  Kokkos::parallel_for("search", cells, [=](int i) {
    nearest(i) = i % 7 == 0 ? Hit{-1, FLT_MAX} : Hit{first + i % 50, static_cast<float>(1 + i % 9)};
  });
  fetch(nearest);
}

/// Each list is a result, though the next is longer or, with `same`, repeats it.
void lists(const Arguments& given) {
  for (int step = 1; step < steps; ++step) {
    const int length = given.has("same") ? side : step * side;
    const Kokkos::View<int*> list("list", length);
    const int wrong = step == 1 && given.bug("entry") ? 5 : -1;
    Kokkos::parallel_for("enlist", length, [=](int i) { list(i) = 7 * i + (i == wrong ? 1 : 0); });
    Kokkos::deep_copy(Kokkos::create_mirror(list), list);
  }
}

/// A histogram with a copy for each thread, of which the port has more.
void shares(const Arguments& given) {
  const int threads = given.has("port") ? 4 : 2;
  const int added = given.bug("last") ? threads - 1 : threads;
  const Kokkos::View<int**> copies("copies", threads, side);
  const Kokkos::View<int*> bins("bins", side);
  Kokkos::parallel_for("count", 1, [=](int) {
    for (int i = 0; i < cells; ++i) ++copies(i % threads, static_cast<int>(19 * wavy(i)));
  });
  Kokkos::parallel_for("add_up", side, [=](int bin) {
    for (int thread = 0; thread < added; ++thread) bins(bin) += copies(thread, bin);
  });
  fetch(bins);
}

/// Keys that collide land where the order of their arrival puts them, which is new in each run of
/// the port. With `bug=lost`, some late keys overwrite early ones.
void table(const Arguments& given) {
  constexpr int slots = 2 * cells;
  const Kokkos::View<int*> keys("keys", slots);
  const Kokkos::View<int*> follows("follows", slots);
  const Kokkos::View<double*> found("found", cells);
  std::vector<int> arrivals(cells);
  std::iota(arrivals.begin(), arrivals.end(), 1);
  if (given.has("port")) std::shuffle(arrivals.begin(), arrivals.end(), std::random_device());
  const bool loses = given.bug("lost");
  const auto home = [](int key) { return key * 7919 % (cells / 2) * 3; };
  Kokkos::parallel_for("insert", 1, [=](int) {
    for (const int key : arrivals) {
      int slot = home(key);
      while (keys(slot) != 0 && !(loses && slot % 100 == 0)) ++slot;
      keys(slot) = key;
      follows(slot) = key + slot;
    }
  });
  Kokkos::parallel_for("look_up", cells, [=](int i) {
    for (int slot = home(i + 1); keys(slot) != 0; ++slot) {
      if (keys(slot) == i + 1) found(i) = wavy(follows(slot) - slot);
    }
  });
  fetch(found);
}

/// The port fills a halo's sides in the opposite order. With `bug=deep`, one of them is once
/// copied from a cell too far in.
void halo(const Arguments& given) {
  const Field u = wavy_field("u");
  const Field next("next", cells);
  const bool is_port = given.has("port");
  const std::array<int, 4> first = {0, cells - side, 0, side - 1};
  const std::array<int, 4> along = {1, 1, side, side};
  const std::array<int, 4> inward = {side, -side, 1, -1};
  for (int step = 0; step <= steps; ++step) {
    for (int turn = 0; turn < 4; ++turn) {
      const int edge = is_port ? 3 - turn : turn;
      const int depth = given.bug("deep") && edge == 2 && step == 3 ? 2 : 1;
      Kokkos::parallel_for("edge" + std::to_string(edge), side - 2, [=](int i) {
        const int cell = first[edge] + (i + 1) * along[edge];
        u(cell) = u(cell + depth * inward[edge]);
      });
    }
    Kokkos::parallel_for("smooth", cells, [=](int i) {
      const bool is_inside = i > side && i < cells - side && i % side > 0 && i % side < side - 1;
      const double sum =
          is_inside ? u(i) + 0.5 * (u(i - 1) + u(i + 1) + u(i - side) + u(i + side)) : 0;
      next(i) = !is_inside ? u(i) : is_port ? sum / 3 : sum * (1.0 / 3);
    });
    Kokkos::deep_copy(u, next);
  }
}

/// A wave's speed is the root of a difference that is zero but for rounding.
void root(const Arguments& given) {
  const Field u = wavy_field("u");
  const Field speed("speed", cells);
  const bool divides = given.has("port");
  for (int step = 0; step < 10 * steps; ++step) {
    const int fronts = step == 0 ? cells : 3;
    Kokkos::parallel_for("waves", fronts, [=](int i) {
      const double third = divides ? u(i) / 3 : u(i) * (1.0 / 3);
      speed(i) = i == 0 ? 9 : std::sqrt(std::abs(third * 7 - u(i) * (7.0 / 3)));
    });
    Kokkos::parallel_for("move", fronts, [=](int i) { u(i) = 0.9 * u(i) + 0.11 * speed(i); });
  }
  fetch(u);
}

/// A wall that the heat has hardly reached, in a kernel of its own, where the port may keep a value
/// in a float or scale it.
void wall(const Arguments& given) {
  const Field u("u", cells);
  const bool narrows = given.bug("float");
  const double factor = given.bug("factor") ? 1.00001 : 1;
  Kokkos::parallel_for("start", cells, [=](int i) { u(i) = wavy(i) * std::pow(0.3, i % side); });
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("wall", 3, [=](int row) {
      const int cell = (row + 1) * side - 9;
      const double kept = factor * (0.7 * u(cell) + 0.1 * u(cell - 1));
      u(cell) = narrows ? static_cast<float>(kept) : kept;
    });
  }
  fetch(u);
}

/// The nearest point's index and weight are fetched once, and together they read as one double.
void nearest(const Arguments& given) {
  struct Found {
    double distance;
    int index;
    float weight;
  };
  const Field x = wavy_field("x");
  const Kokkos::View<Found*> found("found", 1);
  const int first = given.bug("index") ? 1 : 0;
  Kokkos::parallel_for("search", 1, [=](int) {
    found(0) = {x(0), 0, 0};
    for (int i = 0; i < cells; ++i) {
      if (x(i) < found(0).distance) found(0) = {x(i), first + i, static_cast<float>(1 / x(i))};
    }
  });
  fetch(found);
}

/// A phase that takes the original no time at all, and the load as Google Benchmark prints it.
void timers(const Arguments& given) {
  fetch(wavy_field("u"));
  std::printf("output time: 0.000 ticks %.2f%%\n", given.has("port") ? 0.01 : 0.0);
  std::printf("Load Average: %.2f, 0.40, 0.35\n", given.has("port") ? 0.52 : 0.48);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Arguments&)> kinds = {
      {"sums", unlike_sums},    {"residual", residual}, {"turned", turned},   {"shifted", shifted},
      {"predictor", predictor}, {"faces", faces},       {"masked", masked},   {"sweeps", sweeps},
      {"timers", timers},       {"hits", hits},         {"lists", lists},     {"shares", shares},
      {"root", root},           {"volumes", volumes},   {"balance", balance}, {"table", table},
      {"wall", wall},           {"nearest", nearest},   {"halo", halo}};
  if (argc < 2 || kinds.count(argv[1]) == 0) return 2;
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  kinds.at(argv[1])(given);
}
