#include <iostream>

#include "cli/commands.hpp"
#include "cli/programs/commands.hpp"
#include "parity/diff.hpp"

namespace parity::cli {

Action declare_diff(Options& options, const std::string& commit) {
  struct Arguments {
    std::vector<std::string> paths;
    DiffOptions options;
    ProgramOptions for_traces;
  };
  const auto given = std::make_shared<Arguments>();
  options.words("FILE", given->paths, 2, 2, "The old, then the new");
  options.real("--max-ratio", 1e-3, given->options.max_ratio,
               "Exit 3 if new / old is above this, over its whole interval");
  options.tolerance(given->options.tolerance);
  options.strict(given->options.strict);
  given->for_traces.declare(options);
  return [given, commit](const Invocation& invocation) {
    if (holds_traces(given->paths[0]) || holds_traces(given->paths[1])) {
      return diff_traces(commit, given->paths, given->options, given->for_traces, invocation);
    }
    if (given->for_traces.any_given()) {
      refuse(
          "--ignore, --only, --pair and the output formats need two folders from `parity trace`");
    }
    return diff(given->paths[0], given->paths[1], given->options, std::cout);
  };
}

}  // namespace parity::cli
