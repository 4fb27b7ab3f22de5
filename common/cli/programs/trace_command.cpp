#include <csignal>
#include <filesystem>

#include "cli/programs/commands.hpp"
#include "programs/run/process.hpp"
#include "programs/trace/folder.hpp"
#include "programs/trace/format.hpp"

namespace parity::cli {
namespace {

struct TraceArguments {
  std::vector<std::string> command;
  std::string folder;
  bool again = false;
  bool times = false;
  bool thorough = false;
};

/// Under a launcher, the other ranks are at work in the same folder. Rank 0 also answers for those
/// of an earlier, larger run.
std::vector<trace::TraceFile> own_files(const std::string& folder) {
  const std::optional<trace::Rank> own = trace::launcher_rank();
  std::vector<trace::TraceFile> files = trace::trace_files(folder);
  const auto is_anothers = [&](const trace::TraceFile& file) {
    return own && file.rank != own->rank &&
           !(own->rank == 0 && own->ranks != 0 && file.rank >= own->ranks);
  };
  files.erase(std::remove_if(files.begin(), files.end(), is_anothers), files.end());
  return files;
}

/// Sets aside the traces that a run replaces, and brings them back unless it leaves a new one.
class Replacement {
 public:
  Replacement(const std::string& folder, const std::string& run) {
    for (const trace::TraceFile& file : own_files(folder)) {
      // New values may be another program's, to which the other runs would not belong.
      if (run != trace::values_run && file.run != run) continue;
      std::filesystem::rename(file.path, aside(file.path));
      paths_.push_back(file.path);
    }
  }
  ~Replacement() {
    std::error_code ignored;
    for (const std::string& path : paths_) {
      if (!replaced) std::filesystem::rename(aside(path), path, ignored);
      std::filesystem::remove(aside(path), ignored);
    }
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  bool replaced = false;

 private:
  static std::filesystem::path aside(const std::filesystem::path& path) {
    return path.parent_path() / ("earlier-" + path.filename().string());
  }

  std::vector<std::string> paths_;
};

std::string run_asked_for(const TraceArguments& given) {
  if (given.times && (given.again || given.thorough)) {
    refuse("--times reads no arrays, so it goes with neither --again nor --thorough");
  }
  if (!given.times) return given.again ? trace::again_run : trace::values_run;
  const std::vector<trace::TraceFile> files = own_files(given.folder);
  for (int number = 0;; ++number) {
    const auto has_it = [&](const auto& file) { return file.run == trace::times_run(number); };
    if (std::none_of(files.begin(), files.end(), has_it)) return trace::times_run(number);
  }
}

Exit record_trace(const TraceArguments& given) {
  const std::string run = run_asked_for(given);
  make_folder(given.folder);
  Replacement replacement(given.folder, run);
  // The program decides what a signal does, and its trace is then closed properly.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) {
    if (std::signal(signal, signal_program) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  const Ending ending = run_traced(given.command, {given.folder, run, given.thorough});
  for (const trace::TraceFile& file : own_files(given.folder)) {
    if (file.run != run) continue;
    replacement.replaced = true;
    if (ending.failed()) trace::mark_unfinished(file.path);
  }
  if (ending.failed()) {
    throw BackendError(concat(given.command.front(),
                              ending.signal != 0 ? " was killed by signal " : " exited with code ",
                              ending.signal != 0 ? ending.signal : ending.code,
                              replacement.replaced ? "; its trace goes up to there" : ""));
  }
  if (!replacement.replaced) {
    throw BackendError(
        concat("nothing was traced in ", given.command.front(),
               ". It must use CUDA, with CUPTI installed and a Parity that was built "
               "with a CUDA Toolkit, or a Kokkos built with Kokkos_ENABLE_LIBDL"));
  }
  return Exit::agreed;
}

}  // namespace

Action declare_trace(Options& options) {
  const auto given = std::make_shared<TraceArguments>();
  options.words("COMMAND", given->command, 1, Options::any_number,
                "After --, the program and its arguments");
  options.text("--out", given->folder, "DIR", "For the traces, one for each rank and run", true);
  options.flag("--again", given->again, "Add a second run, to show whether the program repeats");
  options.flag("--times", given->times, "Add a run that is only timed");
  options.flag("--thorough", given->thorough, "Look at every array after every launch");
  return [given](const Invocation& /*invocation*/) { return record_trace(*given); };
}

}  // namespace parity::cli
