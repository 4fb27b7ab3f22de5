// The plainest form of each operator. With the kernels it shares only the random generator.
#include <algorithm>

#include "scenarios/qap/host.hpp"
#include "scenarios/random.hpp"

namespace parity::qap {
namespace {

using Permutation = std::vector<Gene>;

/// Products that a reference may spend, which takes about a second.
constexpr std::int64_t most_products = std::int64_t{1} << 30;
constexpr std::int64_t most_genes_checked = 1 << 20;

Permutation row_of(const Array& array, std::int64_t row) {
  const Gene* first = array.data<Gene>() + row * array.extent(1);
  return {first, first + array.extent(1)};
}

void expect_row(std::vector<Expected>& expected, std::int64_t row, const Permutation& p) {
  auto index = static_cast<std::int64_t>(row * p.size());
  for (const Gene gene : p) expected.push_back({index++, static_cast<long double>(gene)});
}

std::vector<std::int64_t> sample_rows(const Problem& problem) {
  const Array& population = problem.array("population");
  return sample_indices(population.extent(0), most_genes_checked / population.extent(1),
                        problem.seed);
}

class Costs {
 public:
  explicit Costs(const Problem& problem)
      : n_(static_cast<int>(problem.parameters.integer("n"))),
        flow_(problem.array("flow").data<std::int32_t>()),
        distance_(problem.array("distance").data<std::int32_t>()) {}

  Cost whole(const Permutation& p) const {
    Cost sum = 0;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) sum += term(p, i, j);
    }
    return sum;
  }

  /// The terms in rows and columns r and s, which must differ.
  Cost involving(const Permutation& p, int r, int s) const {
    Cost sum = 0;
    for (int k = 0; k < n_; ++k) {
      sum += term(p, r, k) + term(p, s, k);
      if (k != r && k != s) sum += term(p, k, r) + term(p, k, s);
    }
    return sum;
  }

 private:
  Cost term(const Permutation& p, int i, int j) const {
    return Cost{flow_[i * n_ + j]} * distance_[p[i] * n_ + p[j]];
  }

  int n_;
  const std::int32_t* flow_;
  const std::int32_t* distance_;
};

void take_gene(Permutation& child, const Permutation& mate, std::int64_t place) {
  std::iter_swap(child.begin() + place, std::find(child.begin(), child.end(), mate[place]));
}

void make_best_exchange(const Costs& costs, Permutation& p, int r) {
  std::pair<Cost, int> best{0, r};
  for (int s = 0; s < static_cast<int>(p.size()); ++s) {
    if (s == r) continue;
    const Cost before = costs.involving(p, r, s);
    std::swap(p[r], p[s]);
    const Cost change = costs.involving(p, r, s) - before;
    std::swap(p[r], p[s]);
    if (change < best.first) best = {change, s};
  }
  std::swap(p[r], p[best.second]);
}

Reference crossover(const Problem& problem) {
  const Array& population = problem.array("population");
  const Array& position = problem.array("position");
  const std::int64_t island = problem.parameters.integer("population");
  std::vector<Expected> children;
  for (const std::int64_t row : sample_rows(problem)) {
    const Permutation mate =
        row_of(population, row - row % island + problem.array("mate").data<std::int32_t>()[row]);
    Permutation child = row_of(population, row);
    for (std::int64_t swap = 0; swap < position.extent(0); ++swap) {
      take_gene(child, mate, position.data<std::int32_t>()[swap * position.extent(1) + row]);
    }
    expect_row(children, row, child);
  }
  return {{"child", children}};
}

/// A row with a gene past n is expected to have no cost, which no kernel gives.
Expected expected_cost(const Costs& costs, std::int64_t index, const Permutation& p) {
  const bool valid = *std::max_element(p.begin(), p.end()) < p.size();
  return {index, static_cast<long double>(valid ? costs.whole(p) : not_evaluated)};
}

std::vector<Expected> evaluate(const Problem& problem, const Array& population) {
  const Costs costs(problem);
  std::vector<Expected> expected;
  for (const std::int64_t row : sample_rows(problem)) {
    expected.push_back(expected_cost(costs, row, row_of(population, row)));
  }
  return expected;
}

Reference replace(const Problem& problem) {
  Reference expected{{"population", {}}, {"cost", {}}};
  for (const std::int64_t row : sample_rows(problem)) {
    const long double parent = problem.array("cost").value(row);
    const long double child = problem.array("child_cost").value(row);
    const bool keep = child < 0 || child >= parent;
    expect_row(expected["population"], row,
               row_of(problem.array(keep ? "population" : "child"), row));
    expected["cost"].push_back({row, keep ? parent : child});
  }
  return expected;
}

/// One individual's child in one generation.
Permutation breed(const Problem& problem, const std::vector<Permutation>& parents,
                  std::int64_t generation, std::int64_t row) {
  const auto setting = [&](const char* name) { return problem.parameters.integer(name); };
  const std::int64_t n = setting("n");
  const auto draw = [&](Stream stream, std::int64_t limit, std::int64_t step = 0, int word = 0) {
    const Random random(problem.seed, stream);
    return Random::scale(random.words((generation << 32) + row, step).v[word], limit);
  };
  const std::int64_t island = setting("population");
  const Permutation& mate = parents[row - row % island + draw(mate_stream, island)];

  Permutation child = parents[row];
  for (std::int64_t swap = 0, swaps = setting("swaps"); swap < swaps; ++swap) {
    take_gene(child, mate, draw(position_stream, n, swap));
  }
  for (std::int64_t step = 0, steps = setting("mutations"); step < steps; ++step) {
    std::swap(child[draw(mutation_stream, n, step, 0)], child[draw(mutation_stream, n, step, 1)]);
  }
  const Costs costs(problem);
  const std::int64_t start = draw(search_stream, n);
  for (std::int64_t move = 0, moves = setting("moves"); move < moves; ++move) {
    make_best_exchange(costs, child, static_cast<int>((start + move) % n));
  }
  return child;
}

/// Replays the whole algorithm on as many islands as time allows; islands never meet.
Reference evolve(const Problem& problem) {
  const Parameters& parameters = problem.parameters;
  const std::int64_t n = parameters.integer("n");
  const std::int64_t island = parameters.integer("population");
  const std::int64_t generations = parameters.integer("generations");
  // Setting up a child, and each random draw, take about as long as this many products.
  constexpr double overhead = 256;
  const double child_products =
      (1 + 8.0 * parameters.integer("moves")) * n * n +
      overhead * (4 + parameters.integer("swaps") + parameters.integer("mutations"));
  const auto affordable =
      static_cast<std::int64_t>(most_products / (child_products * island * (generations + 1)));
  const std::int64_t rows = std::min(affordable, parameters.integer("islands")) * island;
  if (rows == 0) return {};

  const Costs costs(problem);
  std::vector<Permutation> parents(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    parents[row] = row_of(problem.array("population"), row);
  }
  for (std::int64_t generation = 0; generation < generations; ++generation) {
    std::vector<Permutation> next = parents;
#pragma omp parallel for if (child_products * rows > 1e6)
    for (std::int64_t row = 0; row < rows; ++row) {
      const Permutation child = breed(problem, parents, generation, row);
      if (costs.whole(child) < costs.whole(parents[row])) next[row] = child;
    }
    parents.swap(next);
  }
  Reference expected;
  for (std::int64_t row = 0; row < rows; ++row) {
    expect_row(expected["population"], row, parents[row]);
  }
  return expected;
}

}  // namespace

Reference reference(const Problem& problem) {
  const std::string& stage = problem.parameters.text("stage");
  if (stage == "crossover") return crossover(problem);
  if (stage == "evaluate") return {{"cost", evaluate(problem, problem.array("population"))}};
  return stage == "replace" ? replace(problem) : evolve(problem);
}

Reference audit(const Problem& problem, const Arrays& outputs) {
  if (problem.parameters.text("stage") != "evolve") return {};
  const Array& population = outputs.at("population");
  const Cost* cost = outputs.at("cost").data<Cost>();
  const std::int64_t best = std::min_element(cost, cost + population.extent(0)) - cost;
  Reference expected{{"cost", evaluate(problem, population)},
                     {"best_cost", {expected_cost(Costs(problem), 0, row_of(population, best))}}};
  expect_row(expected["best_permutation"], 0, row_of(population, best));
  return expected;
}

}  // namespace parity::qap
