#include <filesystem>

#include "core/npy/stored_array.hpp"
#include "pairs/contestant/missing_input.hpp"
#include "pairs/measure/saved_problem.hpp"
#include "pairs/measure/selection.hpp"
#include "parity/npy.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

bool holds_arrays(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) || npy_name(path) || is_npz(path);
}

Arrays read_arrays(const std::vector<std::string>& paths) {
  Arrays arrays;
  for (const std::string& path : paths) {
    if (!holds_arrays(path)) refuse(path, " cannot be given together with .npy inputs");
    const Arrays found = fs::is_directory(path) ? read_npy_folder(path)
                         : is_npz(path)         ? read_npz(path)
                                                : Arrays{{*npy_name(path), read_npy(path)}};
    for (const auto& [name, array] : found) {
      if (!arrays.emplace(name, array).second) refuse(path, " gives the input '", name, "' again");
    }
  }
  return arrays;
}

Problem empty_problem(const Scenario& scenario, const Settings& settings) {
  Problem problem;
  problem.parameters = parameters_of(scenario, settings);
  return problem;
}

void take_arrays(Problem& problem, Arrays arrays) {
  problem.inputs = std::move(arrays);
  if (!problem.parameters.declares("precision")) return;
  // f32 holds 8- and 16-bit integers exactly, but not wider ones.
  bool wide = false;
  bool any_float = false;
  for (const auto& [name, array] : problem.inputs) any_float |= is_float(array.type());
  for (const auto& [name, array] : problem.inputs) {
    wide |= any_float ? array.type() == Type::f64 : size_of(array.type()) > 2;
  }
  problem.parameters.suggest("precision", wide ? "f64" : "f32");
}

/// A lone array of any name stands for the input that the scenario asks for, if it needs no other.
void define_loaded(const Scenario& scenario, Problem& problem) {
  Problem renamed = problem;
  try {
    scenario.define(problem);
  } catch (const MissingInput& missing) {
    if (renamed.inputs.size() != 1) throw;
    const auto [given, array] = *renamed.inputs.begin();
    renamed.inputs = {{missing.name, array}};
    renamed.notes.push_back(concat("took '", given, "' for the input '", missing.name, '\''));
    try {
      scenario.define(renamed);
    } catch (const MissingInput&) {
      throw InputError(missing.what());
    }
    problem = std::move(renamed);
  }
}

}  // namespace

Parameters parameters_of(const Scenario& scenario, const Settings& settings) {
  Parameters parameters(scenario.parameters);
  try {
    for (const auto& [name, value] : settings) parameters.set(name, value);
  } catch (const InputError& error) {
    refuse(scenario.name, ": ", error.what());
  }
  return parameters;
}

Problem make_problem(const Scenario& scenario, const Settings& settings,
                     std::optional<std::uint64_t> seed, const std::vector<std::string>& inputs) {
  Problem problem = empty_problem(scenario, settings);
  if (seed) problem.seed = *seed;
  const bool loaded = !inputs.empty() && holds_arrays(inputs.front());
  if (inputs.empty()) {
    if (!scenario.generate) refuse(scenario.name, " has no generator, so it needs --input");
    scenario.generate(problem);
  } else if (loaded) {
    take_arrays(problem, read_arrays(inputs));
    for (const std::string& input : inputs)
      restore_parameters(input, scenario, seed.has_value(), problem);
  } else {
    if (!scenario.read) refuse(inputs.front(), ": ", scenario.name, " reads only .npy files");
    scenario.read(problem, inputs);
  }
  try {
    if (loaded) {
      define_loaded(scenario, problem);
    } else {
      scenario.define(problem);
    }
  } catch (const InputError& error) {
    refuse(inputs.empty() ? scenario.name : join(inputs), ": ", error.what());
  }
  return problem;
}

Problem make_problem_from(const Scenario& scenario, Arrays inputs, const Settings& settings) {
  Problem problem = empty_problem(scenario, settings);
  take_arrays(problem, std::move(inputs));
  scenario.define(problem);
  return problem;
}

}  // namespace parity
