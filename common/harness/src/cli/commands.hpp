// The subcommands, once their arguments are parsed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/selection.hpp"

namespace parity::cli {

/// A way to write a record, and the option that asks for it.
struct Format {
  const char* option;
  const char* help;
  std::string (*render)(const std::vector<Record>&);
};
const std::vector<Format>& formats();

/// Paths by option. An empty path was not asked for, and "-" is standard output.
using OutputPaths = std::map<std::string, std::string>;

Exit list(const Catalogue& catalogue, bool as_json, int device);
Exit check_or_compare(const Catalogue& catalogue, Request request, Purpose purpose,
                      const OutputPaths& paths, const std::string& command);
Exit run(const Catalogue& catalogue, Request request, const std::string& folder,
         const OutputPaths& paths, const std::string& command);
Exit report(const std::vector<std::string>& result_files, const OutputPaths& paths);
Exit record_digests(const Catalogue& catalogue, Request request, const std::string& path);

/// Refuses at once what could not be written at the end.
void require_writable(const OutputPaths& paths);
/// Prints `text` unless a format takes standard output, then writes each file.
void publish(const std::string& text, const std::vector<Record>& records, const OutputPaths& paths);

}  // namespace parity::cli
