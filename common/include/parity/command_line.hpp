#pragma once

#include <functional>
#include <string>
#include <vector>

#include "parity/catalogue.hpp"

namespace parity {

/// A subcommand of the program's own, which takes names and `--device`. Its name must not be one
/// of Parity's.
struct Command {
  std::string name;
  std::string help;
  std::function<Exit(const std::vector<std::string>& names, int device)> run;
};

/// The whole command line over a catalogue. Returns the exit code, and throws nothing.
int run_command_line(int argc, const char* const* argv, const Catalogue& catalogue,
                     const std::vector<Command>& extra_commands = {});

}  // namespace parity
