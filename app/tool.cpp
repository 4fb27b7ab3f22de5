// The program of the preset `tool`: the commands that need no kernels of its own.
#include "app/stamp.hpp"
#include "cli/commands.hpp"

int main(int argc, char** argv) {
  const auto subcommands = parity::cli::tool_subcommands(parity::built_from_commit);
  return static_cast<int>(parity::cli::run_subcommand(argc, argv, subcommands));
}
