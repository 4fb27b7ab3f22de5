#include "programs/run/single_trace.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "parity/error.hpp"
#include "programs/run/scratch_folder.hpp"
#include "programs/trace/folder.hpp"
#include "programs/trace/trace.hpp"

namespace parity::programs {
namespace {

namespace fs = std::filesystem;

/// Under a launcher, the other ranks are at work in the same folder. Rank 0 also answers for those
/// of an earlier, larger run.
bool is_own_rank(std::uint32_t rank) {
  const std::optional<trace::Rank> own = trace::launcher_rank();
  return !own || rank == own->rank || (own->rank == 0 && own->ranks != 0 && rank >= own->ranks);
}

/// New values may be another program's, to which the other runs would not belong.
bool is_replaced(const trace::TraceFile& file, const std::string& run) {
  return is_own_rank(file.rank) && (run == trace::values_run || file.run == run);
}

void replace_earlier(const Recording& recording, const std::string& pending) {
  for (const trace::TraceFile& file : trace::trace_files(recording.folder)) {
    if (is_replaced(file, recording.run)) fs::remove(file.path);
  }
  for (const trace::TraceFile& file : trace::trace_files(pending)) {
    fs::rename(file.path, recording.folder / fs::path(file.path).filename());
  }
  for (const trace::TraceFile& mark : trace::failure_marks(recording.folder)) {
    if (is_replaced(mark, recording.run)) fs::remove(mark.path);
  }
}

}  // namespace

std::string next_times_run(const std::string& folder) {
  const std::vector<trace::TraceFile> files = trace::trace_files(folder);
  for (int number = 0;; ++number) {
    const auto has_it = [&](const trace::TraceFile& file) {
      return is_own_rank(file.rank) && file.run == trace::times_run(number);
    };
    if (std::none_of(files.begin(), files.end(), has_it)) return trace::times_run(number);
  }
}

void record_trace(const std::vector<std::string>& command, const Recording& recording) {
  make_folder(recording.folder);
  const trace::Rank own = trace::launcher_rank().value_or(trace::Rank{});
  const std::string mark = trace::failure_mark(recording.folder, own.rank, recording.run);
  if (!std::ofstream(mark))
    refuse("cannot write in ", recording.folder, ": ", std::strerror(errno));
  const ScratchFolder pending(recording.folder + "/.pending");
  Recording into_pending = recording;
  into_pending.folder = pending.path();

  // The program decides what a signal does, and its trace is then closed properly.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) {
    if (std::signal(signal, signal_foreground_child) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  ChildSetup setup{command, variables_for(into_pending, recording.folder)};
  setup.in_foreground = true;
  const Ending ending = Child(setup).wait();
  const bool is_one_of_several = own.ranks != 1 && ending.by_itself() && ending.code == 0;
  if (is_one_of_several && trace::trace_files(pending.path()).empty()) {
    write_empty_trace(into_pending, own.rank, own.ranks);
  }
  const bool traced = seal_run(into_pending, ending);
  for (const trace::TraceFile& file : trace::trace_files(pending.path())) {
    if (const auto cause = why_gpu_is_unseen(trace::read_trace(file.path))) {
      throw BackendError(concat("the GPU was not traced in ", command.front(), ": ", *cause));
    }
  }
  if (traced) replace_earlier(recording, pending.path());
  if (ending.signal != 0 || ending.code != 0) {
    throw BackendError(concat(command.front(),
                              ending.signal != 0 ? " was killed by signal " : " exited with code ",
                              ending.signal != 0 ? ending.signal : ending.code,
                              traced ? "; its trace goes up to there" : ""));
  }
  if (!traced) {
    throw BackendError(
        concat("nothing was traced in ", command.front(),
               ". It must use CUDA, with CUPTI installed and a Parity that was built "
               "with a CUDA Toolkit, or a Kokkos built with Kokkos_ENABLE_LIBDL"));
  }
}

}  // namespace parity::programs
