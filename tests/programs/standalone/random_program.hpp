// A small program on a grid, a style to write it in, and a mistake, all drawn from a seed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace random_program {

/// The standard's distributions differ between libraries; its engines do not.
class Dice {
 public:
  Dice(std::uint64_t seed, std::uint64_t purpose) : engine_(seed << 16 | purpose) {}
  int below(int bound) { return static_cast<int>(engine_() % bound); }
  int from(int least, int most) { return least + below(most - least + 1); }
  bool one_in(int odds) { return below(odds) == 0; }
  double between(double least, double most) {
    return least + (most - least) * (static_cast<double>(engine_() >> 11) * 0x1p-53);
  }

 private:
  std::mt19937_64 engine_;
};

enum class Shape { plain, sine, bell, start };

/// inner = a * x(i + di, j + dj) + b * shape(y), and then target = (inner + c * z) / divisor.
/// With Shape::start, inner comes from the indices alone and z is not read.
struct Statement {
  int target = 0;
  int x = 0;
  int y = 0;
  int z = 0;
  int di = 0;
  int dj = 0;
  double a = 0;
  double b = 0;
  double c = 0;
  double divisor = 1;
  Shape shape = Shape::start;
  bool skips_rim = false;

  bool reads_neighbour() const { return di != 0 || dj != 0; }
};

enum class Summary { none, sum, maximum };

struct Program {
  int nx = 0;
  int ny = 0;
  int fields = 0;
  int steps = 0;
  /// One to start each field, and then those of a step.
  std::vector<Statement> statements;
  /// A reduction of one field after each step, which may set the next step's divisors.
  Summary summary = Summary::none;
  int summed_field = 0;
  bool summary_steers = false;
  /// Most print nothing, so that printed numbers cannot cover for arrays that were not judged.
  bool prints = false;
  bool copies_to_host = false;
};

inline Program draw_program(std::uint64_t seed) {
  Dice dice(seed, 0);
  Program program;
  program.nx = dice.from(6, 20);
  program.ny = dice.one_in(4) ? program.nx : dice.from(6, 20);
  program.fields = dice.from(2, 5);
  program.steps = dice.from(1, 6);
  const int count = program.fields + dice.from(1, 5);
  for (int index = 0; index < count; ++index) {
    Statement statement;
    statement.target = index < program.fields ? index : dice.below(program.fields);
    statement.a = dice.between(0.2, 1);
    statement.b = dice.between(0.2, 1) * (dice.one_in(4) ? -1 : 1);
    statement.c = dice.between(0.2, 1);
    statement.divisor = dice.between(1.2, 2);
    if (index >= program.fields) {
      for (int* source : {&statement.x, &statement.y, &statement.z})
        *source = dice.below(program.fields);
      if (statement.x != statement.target && !dice.one_in(3)) {
        statement.di = dice.from(-1, 1);
        statement.dj = dice.from(-1, 1);
      }
      statement.shape = static_cast<Shape>(dice.below(3));
      statement.skips_rim = dice.one_in(4);
    }
    program.statements.push_back(statement);
  }
  program.summary = static_cast<Summary>(dice.below(3));
  program.summed_field = program.statements.back().target;
  program.summary_steers = dice.one_in(3);
  program.prints = dice.one_in(3);
  program.copies_to_host = dice.one_in(3);
  return program;
}

/// The ways of writing one program that change no result, but for `rounds_otherwise`.
struct Style {
  bool renames_fields = false;
  bool renames_kernels = false;
  bool allocates_backwards = false;
  bool is_left = false;
  int row_padding = 0;
  int end_padding = 0;
  bool temporaries_last = false;  ///< or else each use allocates its own
  /// For each statement.
  std::vector<bool> has_temporary;
  std::vector<bool> joins_previous;
  std::vector<bool> rounds_otherwise;
  bool sums_backwards = false;
};

inline Style draw_style(const Program& program, Dice dice, bool is_port, bool may_round) {
  const int odds = is_port ? 3 : 8;
  Style style;
  style.renames_fields = is_port && dice.one_in(2);
  style.renames_kernels = is_port && dice.one_in(2);
  style.allocates_backwards = dice.one_in(odds);
  style.is_left = dice.one_in(odds);
  if (dice.one_in(odds)) style.row_padding = dice.from(1, 4);
  if (dice.one_in(odds)) style.end_padding = dice.from(1, 16);
  style.temporaries_last = dice.one_in(2);
  for (const Statement& statement : program.statements) {
    style.has_temporary.push_back(dice.one_in(2 * odds) && statement.shape != Shape::start);
    style.joins_previous.push_back(dice.one_in(odds));
    style.rounds_otherwise.push_back(dice.one_in(2) && may_round);
  }
  style.sums_backwards = dice.one_in(2) && may_round;
  return style;
}

enum class Slip {
  coefficient,
  neighbour,
  source,
  scale,
  float_temporary,
  one_cell,
  nan,
  short_range,
  swapped_cells,
  missing_launch,
  short_reduction,
  extra_step,
  none
};

inline std::string name_of(Slip slip) {
  constexpr std::array names = {
      "coefficient",     "neighbour",  "source",      "scale",         "float_temporary",
      "one_cell",        "nan",        "short_range", "swapped_cells", "missing_launch",
      "short_reduction", "extra_step", "none"};
  return names.at(static_cast<std::size_t>(slip));
}

/// It may well change nothing. Only running the program shows that.
struct Mistake {
  Slip slip = Slip::none;
  int statement = 0;
  int first_step = 0;
  int last_step = 0;
  double factor = 1;
  int i = 0;
  int j = 0;

  bool is_in_inner() const { return slip <= Slip::source; }
  bool is_active(int step) const { return step >= first_step && step <= last_step; }
};

inline Mistake draw_mistake(const Program& program, Dice dice) {
  constexpr std::array factors = {1.000001, 1.001, 1.05, 1.1, 2.0, 1000.0, 0.0, -1.0};
  const int count = static_cast<int>(program.statements.size());
  Mistake mistake;
  mistake.slip = static_cast<Slip>(dice.below(static_cast<int>(Slip::none)));
  mistake.statement = dice.from(dice.one_in(4) ? 0 : program.fields, count - 1);
  mistake.first_step = dice.one_in(2) ? 0 : dice.below(program.steps);
  mistake.last_step = dice.one_in(3) ? mistake.first_step : program.steps;
  mistake.factor = factors.at(dice.below(factors.size()));
  mistake.i = dice.below(program.nx);
  mistake.j = dice.below(program.ny);
  return mistake;
}

}  // namespace random_program
