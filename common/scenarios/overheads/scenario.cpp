#include "scenarios/overheads/contract.hpp"
#include "scenarios/random.hpp"

namespace parity::overheads {
namespace {

constexpr std::uint64_t most_elements = 4096;

std::vector<std::string> operations() {
  return {"range", "team", "team-scratch", "large-functor", "reduction", "view"};
}

void generate(Problem& problem) {
  const Random random(problem.seed, 0);
  std::vector<std::uint32_t> table(table_size);
  for (std::size_t k = 0; k < table.size(); ++k) table[k] = random.words(k).v[0];
  problem.inputs["table"] = Array::from(table);
}

void define(Problem& problem) {
  const Array& table = problem.require_input("table", Type::u32, 1);
  if (table.size() != table_size) refuse("table has ", table.size(), " entries, not ", table_size);
  if (problem.parameters.text("operation") == "reduction") {
    problem.outputs["sum"] = {Type::u64, {}};
  } else {
    problem.outputs["y"] = {Type::u32, {problem.parameters.integer("n")}};
  }
}

Reference reference(const Problem& problem) {
  const std::string& operation = problem.parameters.text("operation");
  const std::int64_t n = problem.parameters.integer("n");
  const auto* table = problem.array("table").data<std::uint32_t>();
  if (operation == "reduction") {
    const std::int64_t sum = n * table[0] + n * (n - 1) / 2;
    return {{"sum", {{0, static_cast<long double>(sum)}}}};
  }

  std::vector<std::uint32_t> y(n);
  for (std::int64_t i = 0; i < n; ++i) {
    const std::int64_t mirrored = i / tile * tile + (tile - 1 - i % tile);
    y[i] = table[operation == "large-functor" ? i % table_size : 0] +
           static_cast<std::uint32_t>(operation == "team-scratch" ? mirrored : i);
  }
  return {{"y", expect_all(Array::from(y))}};
}

}  // namespace

Scenario scenario() {
  Scenario overheads;
  overheads.name = "overheads";
  overheads.summary = "the fixed costs of Kokkos: launches, a reduction and a View";
  overheads.parameters = {
      Parameter::choice("operation", operations(), "what is timed"),
      Parameter::integer("n", concat(tile), 1, most_elements, "elements; one block by default")};
  for (const std::string& operation : operations()) {
    overheads.cases.push_back({operation, {{"operation", operation}}, {}, {}});
    for (const int n : {1, tile - 1, table_size + 1}) {
      overheads.edges.push_back({{"operation", operation}, {"n", concat(n)}});
    }
  }
  overheads.generate = generate;
  overheads.define = define;
  overheads.reference = reference;
  return overheads;
}

}  // namespace parity::overheads
