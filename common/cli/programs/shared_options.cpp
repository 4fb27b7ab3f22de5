#include <algorithm>

#include "cli/programs/commands.hpp"

namespace parity::cli {

void ProgramOptions::declare(Options& options) {
  options.repeatable("--ignore", rules.ignored, "NAME",
                     "Leave an array or a reduction out of the verdict and the blame");
  options.repeatable("--only", rules.only, "NAME", "Judge only these arrays or reductions");
  options.repeatable("--ignore-line", rules.ignored_lines, "TEXT",
                     "Leave out the printed lines that hold this");
  options.repeatable("--pair", pairs, "A=B",
                     "Pair two traced arrays or kernels; with one name empty, unpair the other");
  options.flag("--explain", explain, "Say why traced results or times differ");
  options.formats(paths);
}

bool ProgramOptions::any_given() const {
  return !rules.ignored.empty() || !rules.only.empty() || !rules.ignored_lines.empty() ||
         !pairs.empty() || explain ||
         std::any_of(paths.begin(), paths.end(),
                     [](const auto& output) { return !output.second.empty(); });
}

programs::Rules ProgramOptions::rules_with(const std::optional<double>& tolerance) const {
  programs::Rules all = rules;
  all.tolerance = tolerance;
  for (const std::string& text : pairs) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || text.size() == 1) {
      refuse("--pair ", text, ": expected A's name, '=' and B's name");
    }
    all.pairs.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  for (const std::string& text : rules.ignored_lines) {
    if (text.empty()) refuse("--ignore-line: the text is empty, and would leave out every line");
  }
  return all;
}

void declare_recording(Options& options, double& keep_mib, bool& thorough) {
  options.real("--keep-mib", 0, keep_mib,
               "The most of its results that one trace holds (default 2048)");
  options.flag("--thorough", thorough, "Look at every array before and after every launch");
}

}  // namespace parity::cli
