// What every command line has, with a catalogue or without.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "core/system/terminal.hpp"
#include "parity/result.hpp"

namespace parity::cli {

/// A way to write a record, and the option that asks for it.
struct Format {
  const char* option;
  const char* help;
  std::string (*render)(const std::vector<Record>&);
};
const std::vector<Format>& formats();

/// `programs`, `trace`, `diff` and `report`. Their records name `commit` as Parity's own.
std::vector<Subcommand> tool_subcommands(const std::string& commit);
/// Runs the subcommand that the arguments name. A failure becomes a message and an exit code.
Exit run_subcommand(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands);

Action declare_diff(Options& options, const std::string& commit);
Action declare_report(Options& options);

/// Whether a pipe was closed from its other end, which is no error.
bool a_reader_left();

/// Refuses at once what could not be written at the end, or would overwrite one of `inputs`, of
/// `other_outputs`, or of themselves.
void require_writable(const OutputPaths& paths, const std::vector<std::string>& inputs = {},
                      std::vector<std::string> other_outputs = {});
/// Prints `text` unless a format takes standard output, then writes each file.
void publish(const std::string& text, const std::vector<Record>& records, const OutputPaths& paths);

}  // namespace parity::cli
