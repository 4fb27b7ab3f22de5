// One run of a user's program, with the tracing library in it.
#pragma once

#include "core/system/child.hpp"
#include "programs/lineup/pool_cuts.hpp"

namespace parity::programs {

inline constexpr double default_keep_mib = 2048;

/// What the library is asked to record.
struct Recording {
  std::string folder;
  std::string run;
  double keep_mib = default_keep_mib;
  bool thorough = false;
  // NOLINTBEGIN(readability-redundant-member-init): these may be left out.
  Cuts cuts = {};
  std::string socket = {};          ///< for lockstep
  std::string loops = {};           ///< for a run that is only clocked
  std::string idle_processes = {};  ///< that lockstep lets run
  // NOLINTEND(readability-redundant-member-init)
};

/// Throws InputError unless it exists afterwards and can be written.
void make_folder(const std::string& path);

/// The variables that load the library and instruct it. `side_folder` picks the pattern in new
/// memory, so that two programs that both read it do not agree.
std::map<std::string, std::string> variables_for(const Recording& recording,
                                                 const std::string& side_folder);

/// Closes the traces that the run left, and adds its exit code and output. Gives whether there are
/// any. Throws InputError if one could not be written.
bool seal_run(const Recording& recording, const Ending& ending);

/// An empty trace, for a rank that launched nothing.
void write_empty_trace(const Recording& recording, std::uint32_t rank, std::uint32_t ranks);

/// The end of what it printed: a few lines, of bounded length. A backtrace would push the cause out
/// of them, so it counts as one.
std::string last_lines(const Ending& ending);

}  // namespace parity::programs
