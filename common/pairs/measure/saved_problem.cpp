#include "pairs/measure/saved_problem.hpp"

#include <charconv>
#include <filesystem>
#include <iomanip>

#include "core/npy/stored_array.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

std::string saved_heading(const Scenario& scenario) { return "# parity run " + scenario.name; }

std::uint64_t seed_in(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || stop != text.data() + text.size()) {
    refuse("the seed must be a whole number");
  }
  return seed;
}

}  // namespace

std::string saved_parameters(const Scenario& scenario, const Problem& problem) {
  std::string text = concat(saved_heading(scenario), "\n--seed ", problem.seed, '\n');
  for (const Parameter& parameter : scenario.parameters) {
    if (parameter.shapes_launch || parameter.only_reads) continue;
    text += concat(parameter.name, ' ', std::quoted(problem.parameters.text(parameter.name)), '\n');
  }
  return text;
}

void restore_parameters(const std::string& folder, const Scenario& scenario, bool seed_is_chosen,
                        Problem& problem) {
  const std::string path = fs::path(folder) / saved_parameters_file;
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return;
  std::istringstream text(read_file(path));
  std::string heading;
  std::getline(text, heading);
  if (heading.substr(0, heading.find('\r')) != saved_heading(scenario)) {
    problem.notes.push_back(
        concat("left out ", path, ": `run ", scenario.name, "` did not write it"));
    return;
  }
  std::vector<std::string> taken;
  try {
    for (std::string name, value; text >> name;) {
      if (!(text >> std::quoted(value))) refuse(name, " has no value");
      if (name == "--seed") {
        if (seed_is_chosen || problem.seed == seed_in(value)) continue;
        problem.seed = seed_in(value);
        taken.push_back("seed " + value);
        continue;
      }
      const std::string before = problem.parameters.text(name);
      problem.parameters.suggest(name, value);
      if (problem.parameters.text(name) != before) taken.push_back(concat(name, '=', value));
    }
  } catch (const InputError& error) {
    refuse(path, ": ", error.what());
  }
  if (!taken.empty()) problem.notes.push_back(concat(path, ": took ", join(taken)));
}

std::vector<std::string> input_files(const std::vector<std::string>& inputs) {
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    std::error_code error;
    if (!fs::is_directory(input, error)) files.push_back(input);
    for (fs::directory_iterator entry(input, error), end; entry != end; entry.increment(error)) {
      if (npy_name(entry->path()) || entry->path().filename() == saved_parameters_file) {
        files.push_back(entry->path());
      }
    }
  }
  return files;
}

}  // namespace parity
