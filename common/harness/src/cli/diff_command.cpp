#include <iostream>

#include "cli/commands.hpp"
#include "parity/diff.hpp"

namespace parity::cli {

Action declare_diff(Options& options) {
  struct Arguments {
    std::vector<std::string> paths;
    DiffOptions options;
  };
  const auto given = std::make_shared<Arguments>();
  options.words("FILE", given->paths, 2, 2, "The old, then the new");
  options.real("--max-ratio", 1e-3, given->options.max_ratio,
               "Exit 3 if new / old is above this, over its whole interval");
  options.tolerance(given->options.tolerance);
  options.strict(given->options.strict);
  return [given](const Invocation& /*invocation*/) {
    return diff(given->paths[0], given->paths[1], given->options, std::cout);
  };
}

}  // namespace parity::cli
