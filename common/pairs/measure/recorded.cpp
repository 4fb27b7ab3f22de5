#include "pairs/measure/recorded.hpp"

#include <sstream>

namespace parity {
namespace {

constexpr std::string_view gpu_heading = "# gpu: ";

/// A case is known by its parameters. Those that cannot change a generated result are left out.
std::string key_of(const Scenario& scenario, const Result& result) {
  std::string key = concat(scenario.name, ' ', result.variant, " seed=", result.seed);
  for (const Parameter& parameter : scenario.parameters) {
    if (parameter.shapes_launch || parameter.only_reads) continue;
    key += concat(' ', parameter.name, '=', result.parameters.at(parameter.name));
  }
  return key;
}

}  // namespace

RecordedDigests::RecordedDigests(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind(gpu_heading, 0) == 0) gpu_ = line.substr(gpu_heading.size());
    if (line.empty() || line.front() == '#') continue;
    std::istringstream fields(line);
    Digests digests;
    std::string key;
    std::getline(fields >> digests.inputs >> digests.outputs >> std::ws, key);
    digests_[key] = digests;
  }
}

const RecordedDigests::Digests* RecordedDigests::find(const Scenario& scenario,
                                                      const Result& result) const {
  const auto found = digests_.find(key_of(scenario, result));
  return found == digests_.end() ? nullptr : &found->second;
}

std::string RecordedDigests::to_text(const Catalogue& catalogue, const Record& record) {
  std::map<std::string, std::string> lines;
  for (const Result& result : record.results) {
    const Scenario& scenario =
        catalogue.entry(result.name.substr(0, result.name.find('/'))).scenario;
    lines[key_of(scenario, result)] =
        concat(result.input_digest, ' ', result.backends.at("cuda").digest);
  }
  const Environment& environment = record.environment;
  std::string text =
      concat("# Written by `parity record-digests`: inputs, native CUDA's outputs, problem.\n",
             gpu_heading, environment.gpu, "\n# cuda: ", environment.cuda,
             "\n# commit: ", environment.commit, "\n# date: ", environment.date, '\n');
  for (const auto& [key, digests] : lines) text += concat(digests, ' ', key, '\n');
  return text;
}

}  // namespace parity
