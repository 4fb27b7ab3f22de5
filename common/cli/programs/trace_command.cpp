#include "cli/programs/commands.hpp"
#include "programs/run/single_trace.hpp"
#include "programs/trace/format.hpp"

namespace parity::cli {

Action declare_trace(Options& options) {
  struct Arguments {
    std::vector<std::string> command;
    programs::Recording recording;
    bool again = false;
    bool times = false;
  };
  const auto given = std::make_shared<Arguments>();
  options.words("COMMAND", given->command, 1, Options::any_number,
                "After --, the program and its arguments");
  options.text("--out", given->recording.folder, "DIR", "For the traces, one for each rank and run",
               true);
  options.flag("--again", given->again, "Add a second run, to show whether the program repeats");
  options.flag("--times", given->times, "Add a run that is only timed");
  declare_recording(options, given->recording.keep_mib, given->recording.thorough);
  return [given](const Invocation& /*invocation*/) {
    programs::Recording& recording = given->recording;
    if (given->times && (given->again || recording.thorough)) {
      refuse("--times reads no arrays, so it goes with neither --again nor --thorough");
    }
    recording.run = given->times   ? programs::next_times_run(recording.folder)
                    : given->again ? trace::again_run
                                   : trace::values_run;
    programs::record_trace(given->command, recording);
    return Exit::agreed;
  };
}

}  // namespace parity::cli
