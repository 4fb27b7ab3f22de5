#include <numeric>

#include "parity/system.hpp"
#include "scenarios/qap/host.hpp"
#include "scenarios/random.hpp"

namespace parity::qap {
namespace {

struct Extents {
  int n;
  std::int64_t islands;
  std::int64_t island;
  std::int64_t swaps;

  explicit Extents(const Parameters& parameters)
      : n(static_cast<int>(parameters.integer("n"))),
        islands(parameters.is_auto("islands") ? 4 : parameters.integer("islands")),
        island(parameters.is_auto("population") ? 32 : parameters.integer("population")),
        swaps(parameters.is_auto("swaps") ? n / 3 : parameters.integer("swaps")) {
    if (individuals() > most_individuals) {
      refuse("islands=", islands, " of population=", island, " are more than ", most_individuals,
             " individuals");
    }
  }

  std::int64_t individuals() const { return islands * island; }
};

/// Whole numbers drawn evenly from [0, limit).
Array random_integers(Shape shape, std::uint32_t limit, const Random& random) {
  Array array = Array::of<std::int32_t>(std::move(shape));
  auto* values = array.data<std::int32_t>();
  const std::int64_t count = array.size();
#pragma omp parallel for if (count > 1 << 16)
  for (std::int64_t first = 0; first < count; first += 4) {
    const Random::Words words = random.words(first / 4);
    for (int k = 0; k < 4 && first + k < count; ++k) {
      values[first + k] = Random::scale(words.v[k], limit);
    }
  }
  return array;
}

/// Fisher-Yates shuffles. A random word serves two steps: what scaling it leaves over is the next.
Array random_permutations(std::int64_t rows, int n, const Random& random) {
  Array array = Array::of<Gene>({rows, n});
  Gene* genes = array.data<Gene>();
#pragma omp parallel for if (rows > 1 << 10)
  for (std::int64_t row = 0; row < rows; ++row) {
    Gene* p = genes + row * n;
    std::iota(p, p + n, 0);
    for (int left = n; left > 1;) {
      for (std::uint32_t word : random.words(row, left).v) {
        for (int use = 0; use < 2 && left > 1; ++use, --left) {
          exchange(p, left - 1, Random::scale(word, left));
          word *= left;
        }
      }
    }
  }
  return array;
}

/// Half the children win, some at cost zero. The others are not evaluated, tie, or cost more.
void generate_costs(Problem& problem, std::int64_t rows) {
  const Random random(problem.seed, cost_stream);
  Cost* cost = (problem.inputs["cost"] = Array::of<Cost>({rows})).data<Cost>();
  Cost* child_cost = (problem.inputs["child_cost"] = Array::of<Cost>({rows})).data<Cost>();
  const std::int64_t half = (rows + 1) / 2;
#pragma omp parallel for if (rows > 1 << 14)
  for (std::int64_t row = 0; row < rows; ++row) {
    const Random::Words words = random.words(row);
    const Cost parent = cost[row] = 1 + (Cost{words.v[0]} << 4);
    const Cost winning[] = {0, parent - 1, words.v[0]};
    const Cost losing[] = {not_evaluated, parent, parent + words.v[1]};
    // The second half of the rows turns over the coins of the first.
    const bool wins = (random.below(2, row % half, 1) == 0) == (row < half);
    child_cost[row] = (wins ? winning : losing)[Random::scale(words.v[2], 3)];
  }
}

}  // namespace

double footprint(const Parameters& parameters) {
  const Extents extents(parameters);
  const std::string& stage = parameters.text("stage");
  double bytes = stage == "evaluate" ? extents.n : 2 * extents.n;
  if (stage == "crossover" || stage == "evolve") bytes += 4.0 * (1 + extents.swaps);
  if (stage != "crossover") bytes += stage == "evaluate" ? 8 : 16;
  return bytes * extents.individuals();
}

void generate(Problem& problem) {
  Parameters& parameters = problem.parameters;
  const Extents extents(parameters);
  const std::int64_t rows = extents.individuals();
  require_host_memory(footprint(parameters), concat(rows, " individuals"));
  parameters.dictate("islands", extents.islands);
  parameters.dictate("population", extents.island);

  const auto random = [&](Stream stream) { return Random(problem.seed, stream); };
  const std::string& stage = parameters.text("stage");
  const int n = extents.n;
  Arrays& inputs = problem.inputs;
  inputs["population"] = random_permutations(rows, n, random(population_stream));
  if (stage == "crossover") {
    inputs["mate"] = random_integers({rows}, extents.island, random(mate_stream));
    inputs["position"] = random_integers({extents.swaps, rows}, n, random(position_stream));
  } else if (stage == "replace") {
    inputs["child"] = random_permutations(rows, n, random(child_stream));
    generate_costs(problem, rows);
  } else if (inputs.count("flow") == 0) {
    const std::uint32_t limit = parameters.integer("largest") + 1;
    inputs["flow"] = random_integers({n, n}, limit, random(flow_stream));
    inputs["distance"] = random_integers({n, n}, limit, random(distance_stream));
  }
}

}  // namespace parity::qap
