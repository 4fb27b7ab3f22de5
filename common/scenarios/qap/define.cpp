// Checks all that the kernels rely on, and declares their outputs and work.
#include <algorithm>
#include <limits>
#include <numeric>

#include "scenarios/qap/host.hpp"

namespace parity::qap {
namespace {

constexpr Cost most_cost = std::numeric_limits<Cost>::max();

/// The first index below `count` that is bad, or `count`.
template <class Predicate>
std::int64_t first_bad(std::int64_t count, const Predicate& is_bad) {
  std::int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > 1 << 14)
  for (std::int64_t index = 0; index < count; ++index) {
    if (is_bad(index)) first = std::min(first, index);
  }
  return first;
}

template <class T>
const T* require_shape(Problem& problem, const std::string& name, const Shape& shape) {
  const Array& array = problem.require_input(name, type_of<T>(), shape.size());
  if (array.shape() != shape) {
    refuse(name, " has shape ", describe(array.shape()), ", but must have ", describe(shape));
  }
  return array.data<T>();
}

template <class T>
const T* require_within(Problem& problem, const std::string& name, const Shape& shape, Cost least,
                        Cost most) {
  const T* values = require_shape<T>(problem, name, shape);
  const std::int64_t count = element_count(shape);
  const std::int64_t bad =
      first_bad(count, [=](std::int64_t k) { return values[k] < least || values[k] > most; });
  if (bad == count) return values;
  const std::string index =
      shape.size() == 1 ? concat(bad) : concat(bad / shape[1], "][", bad % shape[1]);
  refuse(name, '[', index, "] is ", values[bad], ", but must be from ", least, " to ", most);
}

void require_permutations(const Array& population) {
  const Gene* genes = population.data<Gene>();
  const std::int64_t n = population.extent(1);
  const auto missing_gene = [=](std::int64_t row) {
    bool held[most_genes] = {};
    for (std::int64_t j = 0; j < n; ++j) held[genes[row * n + j]] = true;
    return std::find(held, held + n, false) - held;
  };
  const std::int64_t rows = population.extent(0);
  const std::int64_t bad = first_bad(rows, [&](std::int64_t row) { return missing_gene(row) < n; });
  if (bad < rows) {
    refuse("population[", bad, "] is not a permutation of 0 to ", n - 1, ": it lacks ",
           missing_gene(bad));
  }
}

/// Arrays that were loaded name their stage, and bare matrices get a population.
void complete_loaded_inputs(Problem& problem) {
  Parameters& parameters = problem.parameters;
  const auto has = [&](const char* name) { return problem.inputs.count(name) != 0; };
  if (parameters.text("stage") == "crossover" && !has("mate")) {
    if (has("child")) {
      parameters.suggest("stage", "replace");
    } else if (has("flow")) {
      parameters.suggest("stage", has("population") ? "evaluate" : "evolve");
    }
  }
  if (has("flow") && !has("population")) {
    const std::int64_t n = problem.require_input("flow", Type::i32, 2).extent(0);
    if (n < 1 || n > most_genes) refuse("flow has ", n, " rows, but n must be 1 to ", most_genes);
    parameters.dictate("n", n);
    generate(problem);
  }
}

/// Splits the rows into islands as the parameters say, or else takes them for one island.
void settle_islands(Problem& problem, std::int64_t rows) {
  Parameters& parameters = problem.parameters;
  if (!parameters.is_auto("islands") && !parameters.is_auto("population") &&
      parameters.integer("islands") * parameters.integer("population") == rows) {
    return;
  }
  const auto given = [&](const char* name) {
    return parameters.chosen_by_user(name) && !parameters.is_auto(name);
  };
  const char* known = given("population") ? "population" : "islands";
  const std::int64_t count = given(known) ? parameters.integer(known) : 1;
  if (count == 0 ? rows != 0 : rows % count != 0) {
    refuse("population has ", rows, " rows, which ", known, '=', count, " does not divide");
  }
  if (!given(known) && problem.inputs.count("mate") != 0) {
    problem.notes.emplace_back("took all individuals for one island; set `islands` for more");
  }
  parameters.dictate(known, count);
  parameters.dictate(given("population") ? "islands" : "population", count == 0 ? 0 : rows / count);
}

void define_matrices(Problem& problem, int n) {
  constexpr Cost most_entry = std::numeric_limits<std::int32_t>::max();
  const auto* flow = require_within<std::int32_t>(problem, "flow", {n, n}, 0, most_entry);
  const auto* distance = require_within<std::int32_t>(problem, "distance", {n, n}, 0, most_entry);

  // This product also bounds every partial sum of a cost, and of a change in cost.
  const Cost all_flow = std::accumulate(flow, flow + n * n, Cost{0});
  const Cost longest = *std::max_element(distance, distance + n * n);
  if (longest > 0 && all_flow > most_cost / longest) {
    refuse("costs may not fit 64 bits: the flows sum to ", all_flow,
           " and the largest distance is ", longest);
  }
  derive_layouts(problem, flow, distance, n);
}

void define_crossover(Problem& problem, std::int64_t rows, int n) {
  const std::int64_t swaps = problem.require_input("position", Type::i32, 2).extent(0);
  problem.parameters.dictate("swaps", swaps);
  require_within<std::int32_t>(problem, "position", {swaps, rows}, 0, n - 1);
  require_within<std::int32_t>(problem, "mate", {rows}, 0,
                               problem.parameters.integer("population") - 1);
  problem.outputs["child"] = {Type::u8, {rows, n}};
  // The parent, the mate and the child; the mate's index and the positions.
  problem.work = {(3.0 * n + 4.0 * (1 + swaps)) * rows, 0, Type::i32};
}

void define_replace(Problem& problem, std::int64_t rows, int n) {
  require_shape<Gene>(problem, "child", {rows, n});
  const Cost* cost = require_within<Cost>(problem, "cost", {rows}, 0, most_cost);
  const Cost* child_cost =
      require_within<Cost>(problem, "child_cost", {rows}, not_evaluated, most_cost);
  std::int64_t winners = 0;
  for (std::int64_t row = 0; row < rows; ++row) winners += child_wins(child_cost[row], cost[row]);
  problem.outputs["population"] = {Type::u8, {rows, n}};
  // Both costs; for a winner, its genes read and written, and its cost written.
  problem.work = {16.0 * rows + (2.0 * n + 8) * winners, 0, Type::i32};
}

void define_evolve(Problem& problem, std::int64_t rows, int n) {
  Parameters& parameters = problem.parameters;
  if (rows == 0) refuse("stage=evolve needs at least one individual");
  if (parameters.is_auto("swaps")) parameters.dictate("swaps", n / 3);
  if (parameters.is_auto("moves")) parameters.dictate("moves", std::min(2 * n, 64));
  problem.outputs["population"] = {Type::u8, {rows, n}};
  problem.outputs["best_permutation"] = {Type::u8, {n}};
  problem.outputs["best_cost"] = {Type::i64, {1}};
  // Every evaluation multiplies and adds n x n terms, and every move twice as many.
  const double evaluations =
      1 + parameters.integer("generations") * (1 + 2.0 * parameters.integer("moves"));
  problem.work = {(2.0 * n + 8) * rows, 2.0 * n * n * evaluations * rows, Type::i32};
}

}  // namespace

void define(Problem& problem) {
  complete_loaded_inputs(problem);
  const Array& population = problem.require_input("population", Type::u8, 2);
  const std::int64_t rows = population.extent(0);
  if (population.extent(1) < 1 || population.extent(1) > most_genes || rows > most_individuals) {
    refuse("population has shape ", describe(population.shape()), ", but must have at most ",
           most_individuals, " rows of 1 to ", most_genes, " genes");
  }
  const auto n = static_cast<int>(population.extent(1));
  problem.parameters.dictate("n", n);
  settle_islands(problem, rows);

  const std::string stage = problem.parameters.text("stage");
  if (stage != "crossover") problem.outputs["cost"] = {Type::i64, {rows}};
  // Replacement only copies rows, whatever they hold.
  if (stage == "replace") return define_replace(problem, rows, n);
  require_permutations(population);
  if (stage == "crossover") return define_crossover(problem, rows, n);
  define_matrices(problem, n);
  if (stage == "evolve") return define_evolve(problem, rows, n);
  problem.work = {(n + 8.0) * rows, 2.0 * n * n * rows, Type::i32};
}

}  // namespace parity::qap
