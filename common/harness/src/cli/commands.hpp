// The subcommands, once their arguments are parsed.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "measure/selection.hpp"

namespace parity::cli {

/// A way to write a record, and the option that asks for it.
struct Format {
  const char* option;
  const char* help;
  std::string (*render)(const std::vector<Record>&);
};
const std::vector<Format>& formats();

Exit list(const Catalogue& catalogue, bool as_json, int device);
Exit check_or_compare(const Catalogue& catalogue, Request request, Purpose purpose, bool strict,
                      const OutputPaths& paths, const std::string& command);
Exit run(const Catalogue& catalogue, Request request, const std::string& folder,
         const OutputPaths& paths, const std::string& command);
Action declare_diff(Options& options, const Catalogue& catalogue);
Exit report(const std::vector<std::string>& result_files, bool explain, const OutputPaths& paths);
Exit record_digests(const Catalogue& catalogue, Request request, const std::string& path);

/// Prints a message on standard error, safely for a terminal, and returns `exit`.
Exit complain(const std::string& message, Exit exit);
/// Whether a pipe was closed from its other end, which is no error.
bool a_reader_left();

/// Refuses at once what could not be written at the end, or would overwrite one of `inputs`, of
/// `other_outputs`, or of themselves.
void require_writable(const OutputPaths& paths, const std::vector<std::string>& inputs = {},
                      std::vector<std::string> other_outputs = {});
/// Prints `text` unless a format takes standard output, then writes each file.
void publish(const std::string& text, const std::vector<Record>& records, const OutputPaths& paths);

}  // namespace parity::cli
