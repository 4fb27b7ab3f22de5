// rearranged KIND [port] [bug=NAME]: tiny programs whose ports arrange the same work otherwise.
// ../corpus/cases.tsv has the pairs.
#include <Kokkos_Core.hpp>
#include <cmath>

#include "arguments.hpp"

namespace {

using Field = Kokkos::View<double*>;
using Table = Kokkos::View<int*>;

constexpr int cells = 600;
constexpr int steps = 6;

Field wavy_field(const std::string& label) {
  Field field(label, cells);
  Kokkos::parallel_for("fill", cells, [=](int i) { field(i) = 1.5 + std::sin(0.37 * i + 0.1); });
  return field;
}

template <class Entry>
Table table_of(const std::string& label, int size, const Entry& entry) {
  Table table(label, size);
  for (int i = 0; i < size; ++i) table(i) = entry(i);
  return table;
}

void fetch(const Field& field) { Kokkos::deep_copy(Kokkos::create_mirror_view(field), field); }

/// The port looks up what the original computes: each cell's neighbour, each region's cells, and
/// whether a cell leaks. With `bug=starts`, the regions' sizes are not summed up.
void tables(const Arguments& given) {
  constexpr int regions = 3;
  constexpr int size = cells / regions;
  const bool is_port = given.has("port");
  const int entries = is_port ? cells : 0;
  const Field heat = wavy_field("heat");
  const Field next("next", cells);
  const Table neighbours = table_of("neighbours", entries, [](int i) { return (i + 1) % cells; });
  const Table starts = table_of("starts", is_port ? regions : 0, [&](int region) {
    return given.bug("starts") ? std::min(region, 1) * size : region * size;
  });
  const Table leaks =
      table_of("leaks", entries, [&](int i) { return given.bug("leaks") || i % 7 == 0 ? 1 : 0; });
  const double rate = given.bug("rate") ? 0.901 : 0.9;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("spread", cells, [=](int i) {
      next(i) = 0.5 * (heat(i) + heat(is_port ? neighbours(i) : (i + 1) % cells));
    });
    Kokkos::parallel_for("react", cells, [=](int i) {
      const int cell = is_port ? starts(i / size) + i % size : i;
      heat(cell) = std::sqrt(1 + next(cell));
    });
    Kokkos::parallel_for("leak", cells, [=](int i) {
      if (is_port ? leaks(i) != 0 : i % 7 == 0) heat(i) -= 0.125;
    });
    Kokkos::parallel_for("cool", cells, [=](int i) { heat(i) *= rate; });
  }
  fetch(heat);
}

/// The port looks a rate up. A wrong one turns all into NaNs, as any other wrong one would.
void blowup(const Arguments& given) {
  const bool is_port = given.has("port");
  const Field u = wavy_field("u");
  const Field flow("flow", cells);
  const Field rates("rates", is_port ? cells : 0);
  const auto rate = [](int i) { return 1 / (3.0 + i); };
  for (std::size_t i = 0; i < rates.size(); ++i)
    rates(i) = given.bug("rates") ? -1e300 : rate(static_cast<int>(i));
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("drive", cells,
                         [=](int i) { flow(i) = u(i) * (is_port ? rates(i) : rate(i)); });
    Kokkos::parallel_for("respond", cells, [=](int i) { u(i) = std::asin(flow(i)) + 1; });
  }
  fetch(u);
}

/// The original takes a norm's root in its kernel, as BLAS does, and the port on the host.
void norm(const Arguments& given) {
  const Field x = wavy_field("x");
  const double weight = given.bug("weight") ? 1.00001 : 1;
  const Field result("result", given.has("port") ? 0 : 1);
  for (int step = 0; step < steps; ++step) {
    double length = 0;
    if (given.has("port")) {
      Kokkos::parallel_reduce(
          "squares", cells, [=](int i, double& sum) { sum += weight * x(i) * x(i); }, length);
      length = std::sqrt(length);
    } else {
      Kokkos::parallel_for("nrm2", 1, [=](int) {
        double sum = 0;
        for (int i = cells - 1; i >= 0; --i) sum += x(i) * x(i);
        result(0) = std::sqrt(sum);
      });
      Kokkos::deep_copy(length, Kokkos::subview(result, 0));
    }
    Kokkos::parallel_for("turn", cells, [=](int i) { x(i) = std::cos(20 * x(i) / length) + 0.1; });
  }
  fetch(x);
}

/// The port adds the drag in a kernel of its own, which has nothing to add until things move.
void parts(const Arguments& given) {
  const bool is_port = given.has("port");
  const Field place = wavy_field(is_port ? "position" : "x");
  const Field speed(std::string(is_port ? "velocity" : "v"), cells);
  const Field force(std::string(is_port ? "force" : "f"), cells);
  const double friction = given.bug("drag") ? -40 : 0.3;
  for (int step = 0; step < steps; ++step) {
    if (is_port) {
      Kokkos::parallel_for("spring", cells, [=](int i) { force(i) = -std::sin(place(i)); });
      Kokkos::parallel_for("drag", cells, [=](int i) { force(i) -= friction * speed(i); });
    } else {
      Kokkos::parallel_for("forces", cells,
                           [=](int i) { force(i) = -std::sin(place(i)) - 0.3 * speed(i); });
    }
    Kokkos::parallel_for(is_port ? "advance" : "move", cells, [=](int i) {
      speed(i) += 0.1 * force(i);
      place(i) += 0.1 * speed(i);
    });
  }
  fetch(place);
}

/// The original has one kernel for both fields, and the port a copy for each, mistake and all.
void copies(const Arguments& given) {
  const Field x = wavy_field("x");
  const Field y = wavy_field("y");
  const double rate = given.bug("rate") ? 0.901 : 0.9;
  const auto damp = [&](const std::string& name, const Field& field, double floor) {
    Kokkos::parallel_for(given.has("port") ? "damp_" + name : "damp", cells,
                         [=](int i) { field(i) = rate * field(i) + floor; });
  };
  for (int step = 0; step < steps; ++step) {
    damp("x", x, 0.1);
    damp("y", y, 0.3);
  }
  fetch(x);
  fetch(y);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Arguments&)> kinds = {
      {"tables", tables}, {"blowup", blowup}, {"copies", copies}, {"norm", norm}, {"parts", parts}};
  if (argc < 2 || kinds.count(argv[1]) == 0) return 2;
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  kinds.at(argv[1])(given);
}
