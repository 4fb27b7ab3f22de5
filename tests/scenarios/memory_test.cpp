// Holds what each scenario allocates to the bound under "Memory" on its page in docs/scenarios.
#include <cmath>
#include <set>

#include "tests/support.hpp"

namespace parity::testing {
namespace {

/// An array that is updated in place counts once.
double bytes_in_and_out(const Problem& problem) {
  double bytes = 0;
  for (const auto& [name, array] : problem.inputs) bytes += array.size_bytes();
  for (const auto& [name, output] : problem.outputs) {
    if (problem.inputs.count(name) == 0) {
      bytes += element_count(output.shape) * size_of(output.type);
    }
  }
  return bytes;
}

double spare_for_fcm(const Problem& problem, bool tuned) {
  if (problem.parameters.text("stage") != "cluster") return 0;
  const double rows = problem.array("points").extent(0);
  const double features = problem.array("points").extent(1);
  const double clusters = problem.parameters.integer("clusters");
  const bool is_f32 = problem.parameters.precision() == Type::f32;
  const bool measures_twice =
      clusters > 1024 || problem.array("magnitude").value(0) > (is_f32 ? 0x1p35 : 0x1p468);
  const bool in_quads = tuned && features <= 8 && clusters > 16 && !measures_twice;
  const double sums = in_quads ? std::ceil(rows / 64) * (9 * clusters + 1)
                               : std::ceil(rows / 2048) * (clusters * (features + 2) + 8);
  const double for_each_row = tuned ? (measures_twice ? 2 : 0) : clusters;
  const double start = clusters * features;
  const double flags = problem.parameters.integer("iterations") + 1;
  return (sums + rows * for_each_row + start + flags) * size_of(problem.parameters.precision());
}

double spare_for_qap(const Problem& problem) {
  const std::string& stage = problem.parameters.text("stage");
  if (stage == "crossover" || stage == "replace") return 0;
  const double n = problem.parameters.integer("n");
  const double copies = 16 * (n + 3) * (n + 3) + 256 * n;
  if (stage == "evaluate") return copies;
  const double swaps = problem.parameters.integer("swaps");
  return copies + problem.array("population").extent(0) * (n + 4 * swaps + 12);
}

double spare_for_particles(const Problem& problem, bool tuned) {
  const double particles = problem.array("position").extent(0);
  const double cells = problem.array("start").size();
  const double tiles = problem.array("tile").extent(0);
  const double copy = 4.0 + 3 * size_of(problem.parameters.precision());
  const double tags = problem.parameters.text("range") == "cell" ? 0 : copy * (particles + 8);
  return 4 * (cells + particles) + (tuned ? 4 * particles + 8 * tiles + tags : 0);
}

/// The bytes that a run may take beyond its inputs and outputs.
double spare_bytes(const std::string& name, const Problem& problem, bool tuned) {
  if (name == "stencil") return 0;
  if (name == "factor") return tuned ? 4.0 * problem.array("number").size() + 1920 : 0;
  if (name == "jagged") return tuned ? bytes_in_and_out(problem) / 4 + 20 : 0;
  if (name == "fcm") return spare_for_fcm(problem, tuned);
  if (name == "qap") return spare_for_qap(problem);
  if (name == "particles") return spare_for_particles(problem, tuned);
  ADD_FAILURE() << name << " states no bound on its memory";
  return 0;
}

std::vector<Problem> problems_of(const Scenario& scenario) {
  std::vector<Problem> all;
  all.reserve(scenario.edges.size() + scenario.cases.size());
  for (const Settings& edge : scenario.edges) all.push_back(make_problem(scenario, edge));
  for (const Case& each : scenario.cases) {
    Settings settings = each.small;
    settings.insert(each.identity.begin(), each.identity.end());
    all.push_back(make_problem(scenario, settings));
  }
  if (scenario.name != "fcm") return all;

  // No generated coordinate is large enough to have its distances measured twice.
  constexpr int rows = 520;
  const Array far = Array::from(std::vector<float>(rows, 0x1p40), {rows, 1});
  for (const char* clusters : {"3", "37"}) {
    all.push_back(make_problem_from(scenario, {{"points", far}}, {{"clusters", clusters}}));
  }
  return all;
}

TEST(ScenarioMemory, StaysWithinTheStatedBound) {
  std::set<std::string> names;
  for (const Target& target : all_targets()) {
    if (!start_backend(target.backend)) names.insert(target.backend);
  }
  if (names.empty()) return skip_without_gpu("no back end of this build can start");

  for (const Entry& entry : catalogue().entries()) {
    const std::string& name = entry.scenario.name;
    if (name == "overheads") continue;
    for (const Problem& problem : problems_of(entry.scenario)) {
      for (const Variant& variant : entry.variants) {
        const double bound =
            bytes_in_and_out(problem) + spare_bytes(name, problem, variant.name == "tuned");
        for (const std::string& backend : names) {
          parity::Run prepared(problem, variant, catalogue().backend(backend));
          EXPECT_LE(prepared.workspace().size_bytes(), bound)
              << name << ' ' << variant.name << " on " << backend << " with "
              << ::testing::PrintToString(problem.parameters.values());
        }
      }
    }
  }
}

}  // namespace
}  // namespace parity::testing
