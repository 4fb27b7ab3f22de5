// Runs the program of a seed, or a port of it.
//   random_port seed=S                         the original
//   random_port seed=S port [rounding]         a right port
//   random_port seed=S port [rounding] bug=K   that port with its Kth mistake
//   random_port seed=S prove [rounding]        runs them all, and fails unless the right port is
//                                              right. Prints the first K that changes a result, the
//                                              kind of mistake, and the kernel that holds it.
// With the word `show`, a run prints all its results.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <limits>

#include "arguments.hpp"
#include "random_program.hpp"

namespace random_program {
namespace {

using Field = Kokkos::View<double*>;
/// Each field's last values, cell by cell, and then each reduction's value.
using Results = std::vector<std::vector<double>>;

struct Grid {
  int nx = 0;
  int ny = 0;
  bool is_left = false;
  int pitch = 0;

  int at(int i, int j) const {
    i = (i + nx) % nx;
    j = (j + ny) % ny;
    return is_left ? j * pitch + i : i * pitch + j;
  }
};

/// A statement, or the half of it before or after its temporary.
struct Part {
  int statement = 0;
  bool has_inner = true;
  bool has_outer = true;
};

struct Kernel {
  static constexpr std::size_t most_parts = 3;
  std::string label;
  std::vector<Part> parts;
};

/// A part with all that it needs for one launch.
struct Work {
  Part part;
  Statement s;
  Mistake mistake;
  bool rounds_otherwise = false;
  Field target, x, y, z, temporary;

  double inner(const Grid& grid, int i, int j) const {
    const Slip slip = mistake.slip;
    const double a = slip == Slip::coefficient ? s.a * mistake.factor : s.a;
    if (s.shape == Shape::start) return 2 + std::sin(a * i + s.b * j + s.c * i * j);
    const double near =
        slip == Slip::neighbour ? x(grid.at(i - s.di, j - s.dj)) : x(grid.at(i + s.di, j + s.dj));
    double own = (slip == Slip::source ? z : y)(grid.at(i, j));
    if (s.shape == Shape::sine) own = std::sin(own);
    if (s.shape == Shape::bell) own = 1 / (1 + own * own);
    return rounds_otherwise ? std::fma(a, near, s.b * own) : a * near + s.b * own;
  }

  double spoilt(double value, int i, int j) const {
    const bool is_the_cell = i == mistake.i && j == mistake.j;
    switch (mistake.slip) {
      case Slip::scale: return value * mistake.factor;
      case Slip::float_temporary: return static_cast<float>(value);
      case Slip::one_cell: return is_the_cell ? value * mistake.factor : value;
      case Slip::nan: return is_the_cell ? std::numeric_limits<double>::quiet_NaN() : value;
      default: return value;
    }
  }

  void run(const Grid& grid, int i, int j) const {
    if (s.skips_rim && (i == 0 || j == 0 || i == grid.nx - 1 || j == grid.ny - 1)) return;
    if (mistake.slip == Slip::short_range && i >= grid.nx - 2) return;
    const int cell = grid.at(i, j);
    double value = part.has_inner ? inner(grid, i, j) : temporary(cell);
    if (!part.has_outer) {
      temporary(cell) = value;
      return;
    }
    if (s.shape != Shape::start) value += s.c * z(cell);
    value = rounds_otherwise ? value * (1 / s.divisor) : value / s.divisor;
    const bool swaps = mistake.slip == Slip::swapped_cells && i == mistake.i;
    target(swaps ? grid.at(i, grid.ny - 1 - j) : cell) = spoilt(value, i, j);
  }
};

class Run {
 public:
  Run(const Program& program, const Style& style, const Mistake& mistake)
      : program_(program),
        style_(style),
        mistake_(mistake),
        grid_{program.nx, program.ny, style.is_left,
              (style.is_left ? program.nx : program.ny) + style.row_padding},
        fields_(program.fields),
        temporaries_(program.statements.size()) {
    for (int count = 0; count < program.fields; ++count) {
      const int field = style.allocates_backwards ? program.fields - 1 - count : count;
      fields_[field] = allocate(style.renames_fields ? "d_" + std::string(1, 'z' - field)
                                                     : "field" + std::to_string(field));
    }
  }

  void run() {
    for (const Kernel& kernel : kernels(0, program_.fields)) launch(kernel, 0);
    const std::vector<Kernel> each_step =
        kernels(program_.fields, static_cast<int>(program_.statements.size()));
    const int steps = program_.steps + (mistake_.slip == Slip::extra_step ? 1 : 0);
    for (int step = 0; step < steps; ++step) {
      for (const Kernel& kernel : each_step) launch(kernel, step);
      if (program_.summary != Summary::none) summarise(step);
    }
  }

  void hand_over() const {
    Field answer = fields_[program_.summed_field];
    if (program_.copies_to_host) {
      const auto mirror = Kokkos::create_mirror(answer);
      Kokkos::deep_copy(mirror, answer);
      answer = mirror;
    }
    if (!program_.prints) return;
    double total = 0;
    for (const double value : cells_of(answer)) total += value;
    std::printf("total %.17g\n", total);
  }

  Results results() const {
    Results results;
    for (const Field& field : fields_) results.push_back(cells_of(field));
    for (const double value : summaries_) results.push_back({value});
    return results;
  }

  const std::string& guilty_kernel() const { return guilty_kernel_; }

 private:
  Field allocate(const std::string& label) const {
    return Field(label, grid_.pitch * (grid_.is_left ? grid_.ny : grid_.nx) + style_.end_padding);
  }

  std::vector<double> cells_of(const Field& field) const {
    std::vector<double> cells(grid_.nx * grid_.ny);
    for (int k = 0; k < grid_.nx * grid_.ny; ++k)
      cells[k] = field(grid_.at(k / grid_.ny, k % grid_.ny));
    return cells;
  }

  /// No cell of a kernel may read what another cell of it writes.
  bool can_join(const Kernel& kernel, const Statement& next) const {
    return kernel.parts.size() < Kernel::most_parts &&
           std::none_of(kernel.parts.begin(), kernel.parts.end(), [&](const Part& part) {
             const Statement& earlier = program_.statements[part.statement];
             return (next.reads_neighbour() && next.x == earlier.target) ||
                    (earlier.reads_neighbour() && earlier.x == next.target);
           });
  }

  std::vector<Kernel> kernels(int first, int end) const {
    std::vector<Kernel> all;
    for (int index = first; index < end; ++index) {
      const std::string label = style_.renames_kernels ? "do_" + std::string(1, 'z' - index)
                                                       : "kernel" + std::to_string(index);
      if (style_.has_temporary[index]) {
        all.push_back({label + "_prepare", {{index, true, false}}});
        all.push_back({label, {{index, false, true}}});
      } else if (style_.joins_previous[index] && !all.empty() &&
                 can_join(all.back(), program_.statements[index])) {
        all.back().parts.push_back({index});
      } else {
        all.push_back({label, {{index}}});
      }
    }
    return all;
  }

  Work work_of(const Part& part, int step) {
    Statement s = program_.statements[part.statement];
    if (program_.summary_steers && !summaries_.empty())
      s.divisor += 0.1 * std::cos(0.01 * summaries_.back());
    Field& temporary = temporaries_[part.statement];
    if (!part.has_outer && temporary.size() == 0)
      temporary = allocate("scratch" + std::to_string(part.statement));
    const bool is_wrong = mistake_.statement == part.statement && mistake_.is_active(step) &&
                          mistake_.slip <= Slip::missing_launch &&
                          (mistake_.is_in_inner() ? part.has_inner : part.has_outer);
    return {part,
            s,
            is_wrong ? mistake_ : Mistake{},
            style_.rounds_otherwise[part.statement],
            fields_[s.target],
            fields_[s.x],
            fields_[s.y],
            fields_[s.z],
            temporary};
  }

  void launch(const Kernel& kernel, int step) {
    std::array<Work, Kernel::most_parts> works;
    const std::size_t count = kernel.parts.size();
    bool is_left_out = false;
    for (std::size_t k = 0; k < count; ++k) {
      works[k] = work_of(kernel.parts[k], step);
      if (works[k].mistake.slip != Slip::none) guilty_kernel_ = kernel.label;
      is_left_out = is_left_out || works[k].mistake.slip == Slip::missing_launch;
    }
    if (!is_left_out) {
      // A thread takes a whole row, so that even a mistake that swaps its cells is no race.
      Kokkos::parallel_for(kernel.label, grid_.nx, [works, count, grid = grid_](int i) {
        for (int j = 0; j < grid.ny; ++j) {
          for (std::size_t k = 0; k < count; ++k) works[k].run(grid, i, j);
        }
      });
    }
    const Part& first = kernel.parts.front();
    if (!first.has_inner && !style_.temporaries_last) temporaries_[first.statement] = {};
  }

  void summarise(int step) {
    const std::string label = style_.renames_kernels ? "measure" : "summary";
    const bool is_short = mistake_.slip == Slip::short_reduction && mistake_.is_active(step);
    if (is_short) guilty_kernel_ = label;
    const int cells = (grid_.nx - (is_short ? 1 : 0)) * grid_.ny;
    const auto cell = [cells, grid = grid_, backwards = style_.sums_backwards,
                       field = fields_[program_.summed_field]](int k) {
      if (backwards) k = cells - 1 - k;
      return field(grid.at(k / grid.ny, k % grid.ny));
    };
    double value = 0;
    if (program_.summary == Summary::sum) {
      Kokkos::parallel_reduce(
          label, cells, [=](int k, double& sum) { sum += cell(k); }, value);
    } else {
      Kokkos::parallel_reduce(
          label, cells, [=](int k, double& most) { most = std::max(most, cell(k)); },
          Kokkos::Max<double>(value));
    }
    summaries_.push_back(value);
  }

  const Program& program_;
  const Style& style_;
  Mistake mistake_;
  Grid grid_;
  std::vector<Field> fields_;
  std::vector<Field> temporaries_;
  std::vector<double> summaries_;
  std::string guilty_kernel_ = "-";
};

/// The largest difference in any result that both have, as a share of its largest value in `right`.
double distance(const Results& right, const Results& other) {
  double furthest = 0;
  for (std::size_t result = 0; result < std::min(right.size(), other.size()); ++result) {
    double largest = std::numeric_limits<double>::min();
    for (const double value : right[result]) largest = std::max(largest, std::abs(value));
    for (std::size_t k = 0; k < right[result].size(); ++k) {
      const double apart = std::abs(right[result][k] - other[result][k]) / largest;
      if (std::isnan(apart)) return std::numeric_limits<double>::infinity();
      furthest = std::max(furthest, apart);
    }
  }
  return furthest;
}

class Seed {
 public:
  Seed(std::uint64_t seed, bool rounding)
      : seed_(seed),
        rounding_(rounding),
        program_(draw_program(seed)),
        original_(draw_style(program_, Dice(seed, 1), false, false)),
        port_(draw_style(program_, Dice(seed, 2), true, rounding)) {}

  /// Mistake 0 is none.
  Run run(bool is_port, int mistake) const {
    Run run(program_, is_port ? port_ : original_, mistake_of(mistake));
    run.run();
    return run;
  }

  bool prove() const {
    constexpr double most_rounding = 1e-11;
    constexpr double least_mistake = 1e-9;
    constexpr int most_tries = 1000;
    const Results right = run(false, 0).results();
    if (distance(right, run(true, 0).results()) > (rounding_ ? most_rounding : 0)) return false;
    for (int mistake = 1; mistake <= most_tries; ++mistake) {
      const Run wrong = run(true, mistake);
      if (distance(right, wrong.results()) < least_mistake) continue;
      std::printf("%d %s %s\n", mistake, name_of(mistake_of(mistake).slip).c_str(),
                  wrong.guilty_kernel().c_str());
      return true;
    }
    return false;
  }

 private:
  Mistake mistake_of(int number) const {
    return number == 0 ? Mistake{} : draw_mistake(program_, Dice(seed_, 2 + number));
  }

  std::uint64_t seed_;
  bool rounding_;
  Program program_;
  Style original_;
  Style port_;
};

}  // namespace
}  // namespace random_program

int main(int argc, char** argv) {
  const Arguments given(argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const random_program::Seed seed(given.whole("seed", 0), given.has("rounding"));
  if (given.has("prove")) return seed.prove() ? 0 : 1;
  const random_program::Run run = seed.run(given.has("port"), given.whole("bug", 0));
  run.hand_over();
  if (!given.has("show")) return 0;
  int index = 0;
  for (const std::vector<double>& result : run.results()) {
    for (const double value : result) std::printf("result %d: %.17g\n", index, value);
    ++index;
  }
}
