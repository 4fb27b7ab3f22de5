#include <algorithm>

#include "scenarios/qap/host.hpp"

namespace parity::qap {
namespace {

Settings sized(int n, int islands, int population, Settings more = {}) {
  more.insert({{"n", concat(n)}, {"islands", concat(islands)}, {"population", concat(population)}});
  return more;
}

std::vector<Settings> edges() {
  std::vector<Settings> edges;
  const auto add = [&](const char* stage, std::vector<Settings> all) {
    for (Settings& settings : all) {
      settings["stage"] = stage;
      edges.push_back(settings);
    }
  };
  // Tuned crossover takes 32 rows at a time and 11 swaps; direct kernels take 128 rows.
  add("crossover", {sized(5, 0, 4), sized(1, 1, 1, {{"swaps", "1"}}),
                    sized(3, 1, 31, {{"swaps", "10"}}), sized(12, 4, 8, {{"swaps", "11"}}),
                    sized(17, 3, 11, {{"swaps", "12"}}), sized(30, 127, 1, {{"swaps", "0"}}),
                    sized(100, 3, 43), sized(255, 5, 13), sized(256, 2, 64, {{"swaps", "300"}})});
  // Tuned evaluation has a path for entries of 1, 2 and 4 bytes. Up to n=22 bytes have another,
  // which takes twice 256 rows and changes at n=16. Up to n=112 they have a third, which takes 64
  // rows up to n=40 and 16 at n=100.
  add("evaluate", {sized(5, 1, 0),
                   sized(1, 1, 1),
                   sized(15, 1, 255),
                   sized(16, 1, 257),
                   sized(17, 1, 1025),
                   sized(2, 1, 3),
                   sized(22, 1, 5),
                   sized(23, 1, 65),
                   sized(33, 1, 63),
                   sized(40, 1, 5),
                   sized(41, 1, 33),
                   sized(65, 3, 43),
                   sized(100, 1, 35),
                   sized(112, 1, 15, {{"largest", "255"}}),
                   sized(113, 1, 33),
                   sized(256, 1, 17, {{"largest", "255"}}),
                   sized(31, 5, 13, {{"largest", "256"}}),
                   sized(255, 1, 9, {{"largest", "65535"}}),
                   sized(9, 2, 43, {{"largest", "99999"}}),
                   sized(256, 1, 5, {{"largest", "10000000"}})});
  // Tuned replacement takes 128 rows at a time up to n=64, and 32 longer ones.
  add("replace", {sized(5, 0, 0), sized(1, 1, 1), sized(1, 1, 255), sized(7, 1, 128),
                  sized(17, 3, 43), sized(100, 3, 171), sized(255, 1, 127), sized(256, 4, 64)});
  add("evolve", {sized(1, 1, 1, {{"generations", "1"}}), sized(6, 1, 300, {{"generations", "0"}}),
                 sized(7, 3, 43, {{"generations", "2"}, {"moves", "0"}, {"mutations", "3"}}),
                 sized(12, 2, 5, {{"generations", "3"}, {"moves", "13"}, {"largest", "1"}}),
                 sized(33, 2, 3, {{"generations", "2"}, {"moves", "4"}, {"largest", "99999999"}}),
                 sized(256, 1, 2, {{"generations", "1"}, {"moves", "3"}})});
  return edges;
}

std::string summarise(const Problem& problem, const Arrays& outputs) {
  const std::string& stage = problem.parameters.text("stage");
  const std::int64_t rows = problem.array("population").extent(0);
  if (stage == "evolve") {
    const std::vector<Gene> best = outputs.at("best_permutation").to_vector<Gene>();
    return concat("best cost ", *outputs.at("best_cost").data<Cost>(),
                  "\nbest permutation (0-based): ",
                  join(std::vector<int>(best.begin(), best.end()), " "), '\n');
  }
  if (stage == "crossover" || rows == 0) return concat(rows, " individuals\n");
  const Cost* cost = outputs.at("cost").data<Cost>();
  const auto [least, most] = std::minmax_element(cost, cost + rows);
  return concat(rows, " individuals, costs from ", *least, " to ", *most, '\n');
}

}  // namespace

Scenario scenario() {
  constexpr std::uint64_t most_steps = 1 << 16;
  Scenario qap;
  qap.name = "qap";
  qap.summary = "a genetic algorithm's operators, for the quadratic assignment problem";
  qap.parameters = {
      Parameter::choice("stage", {"crossover", "evaluate", "replace", "evolve"},
                        "one operator, or the whole algorithm (the default for a file)"),
      Parameter::integer("n", "100", 1, most_genes, "genes of an individual"),
      Parameter::integer("islands", "auto", 0, most_individuals, "by default 4"),
      Parameter::integer("population", "auto", 0, most_individuals,
                         "individuals on each island; by default 32"),
      Parameter::integer("swaps", "auto", 0, most_steps,
                         "positions that a child takes from its mate; by default n / 3"),
      Parameter::integer("generations", "32", 0, 1000000, "of evolve"),
      Parameter::integer("mutations", "2", 0, most_steps, "random exchanges in each child"),
      Parameter::integer("moves", "auto", 0, most_steps,
                         "steps of local search for each child; by default 2n, at most 64"),
      Parameter::integer("largest", "99", 0, 0x7fffffff, "bound on generated matrix entries"),
      Parameter::choice("known_cost", {"auto", "before", "after"},
                        "where a file has one, apart from its matrices")
          .reading()};
  qap.cases = {{"crossover", {{"stage", "crossover"}}, sized(100, 8, 1024), sized(100, 1024, 1024)},
               {"evaluate", {{"stage", "evaluate"}}, sized(100, 4, 256), sized(100, 1024, 1024)},
               {"replace", {{"stage", "replace"}}, sized(100, 32, 1024), sized(100, 8192, 1024)}};
  qap.edges = edges();
  qap.footprint = footprint;
  qap.generate = generate;
  qap.read = read;
  qap.define = define;
  qap.reference = reference;
  qap.audit = audit;
  qap.summarise = summarise;
  return qap;
}

}  // namespace parity::qap
