// The subcommands that run a catalogue's kernels, once their arguments are parsed.
#pragma once

#include <string>

#include "cli/commands.hpp"
#include "pairs/measure/selection.hpp"

namespace parity::cli {

Exit list(const Catalogue& catalogue, bool as_json, int device);
Exit check_or_compare(const Catalogue& catalogue, Request request, Purpose purpose, bool strict,
                      const OutputPaths& paths, const std::string& command);
Exit run(const Catalogue& catalogue, Request request, const std::string& folder,
         const OutputPaths& paths, const std::string& command);
Exit record_digests(const Catalogue& catalogue, Request request, const std::string& path);

}  // namespace parity::cli
