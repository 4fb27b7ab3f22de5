#include "cli/commands.hpp"

#include <csignal>
#include <iostream>

#include "cli/programs/commands.hpp"

namespace parity::cli {
namespace {

volatile std::sig_atomic_t reader_left = 0;

}  // namespace

bool a_reader_left() { return reader_left != 0; }

std::vector<Subcommand> tool_subcommands(const std::string& commit) {
  return {{"programs", "Compare two whole programs: which kernel changes the answer, or loses time",
           [commit](Options& options) { return declare_programs(options, commit); }},
          {"trace", "Record one program, for diff", declare_trace},
          {"diff", "Compare two traces, result files, .npy files or folders of them",
           [commit](Options& options) { return declare_diff(options, commit); }},
          {"report", "Show result files, or merge them into other formats", declare_report}};
}

Exit run_subcommand(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands) {
  // Past a file size limit, or once `head` has had enough, the other outputs are still owed.
  // Unlike SIG_IGN, a handler is not passed on to a user's program.
  std::signal(SIGXFSZ, [](int) {});
  std::signal(SIGPIPE, [](int) { reader_left = 1; });
  Exit exit = Exit::agreed;
  try {
    exit = dispatch(argc, argv, subcommands);
    if (!std::cout.flush() && !a_reader_left()) refuse("cannot write to standard output");
  } catch (const InputError& error) {
    exit = complain(error.what(), Exit::bad_input);
  } catch (const std::bad_alloc&) {
    exit = complain("out of host memory", Exit::bad_input);
  } catch (const std::exception& error) {
    exit = complain(error.what(), Exit::backend_failed);
  }
  return exit;
}

}  // namespace parity::cli
