#include "pairs/measure/vacuity.hpp"

#include <cmath>

#include "parity/difference.hpp"

namespace parity {
namespace {

/// Whether `test` holds for every element that counts.
template <class Test>
bool all_counted(const Output& output, const Array& values, const Test& test) {
  for (std::int64_t i = 0; i < values.size(); ++i) {
    if ((!output.mask || output.mask->bytes()[i] != std::byte{0}) && !test(i)) return false;
  }
  return true;
}

/// The fields of an array of structs stand or fall together, as a kernel may update only one.
std::string owner_of(const Problem& problem, const std::string& output) {
  const std::string owner = output.substr(0, output.rfind('.'));
  return problem.structs.count(owner) != 0 ? owner : output;
}

}  // namespace

std::vector<Finding> find_vacuity(const Problem& problem, const Arrays& outputs, const Arrays& idle,
                                  bool is_edge) {
  std::vector<Finding> findings;
  std::map<std::string, Mismatch> updates;
  bool all_empty = true;
  for (const auto& entry : outputs) {
    const std::string& name = entry.first;
    const Array& values = entry.second;
    const Output& output = problem.outputs.at(name);
    if (all_counted(output, values, [](std::int64_t) { return false; })) continue;
    all_empty = false;
    if (all_counted(output, values, [&](std::int64_t i) { return std::isnan(values.value(i)); })) {
      findings.push_back({FindingKind::all_nan, Effect::doubt, {{"array", name}}});
    } else if (idle.count(name) != 0 && !is_edge) {
      const Mismatch own =
          find_mismatch(idle.at(name), values, output.tolerance).value_or(Mismatch{});
      Mismatch& update = updates[owner_of(problem, name)];
      update.count += own.count;
      update.beyond_tolerance += own.beyond_tolerance;
    }
  }
  for (const auto& [name, update] : updates) {
    if (update.beyond_tolerance > 0) continue;
    findings.push_back(
        {update.count == 0 ? FindingKind::unchanged : FindingKind::changed_within_tolerance,
         Effect::doubt,
         {{"array", name}}});
  }
  if (all_empty && !is_edge) findings.push_back({FindingKind::nothing_to_compare, Effect::doubt});
  return findings;
}

}  // namespace parity
