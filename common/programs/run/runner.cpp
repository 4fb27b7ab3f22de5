#include "programs/run/runner.hpp"

#include "core/system/activity.hpp"
#include "core/system/stopwatch.hpp"
#include "parity/system.hpp"
#include "programs/trace/folder.hpp"
#include "programs/trace/record_stream.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::programs {
namespace {

/// Whether each process ended by itself. Ranks that launched nothing get a trace that says so.
bool complete_ranks(const Recording& recording) {
  std::set<std::uint32_t> present;
  std::uint32_t ranks = 0;
  bool finished = true;
  for (const trace::TraceFile& file : trace::files_of_run(recording.folder, recording.run)) {
    const trace::MappedFile bytes = trace::MappedFile::open(file.path);
    const trace::FileHeader header = trace::RecordStream(bytes.bytes, file.path).header();
    present.insert(file.rank);
    ranks = std::max({ranks, header.ranks, file.rank + 1});
    finished = finished && header.ending == 1;
  }
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    if (present.count(rank) == 0) write_empty_trace(recording, rank, ranks);
  }
  return finished;
}

}  // namespace

Runner::Runner(RunSettings settings) : settings_(std::move(settings)) {
  for (const int side : both_sides) {
    folders_[side] =
        concat(settings_.out.empty() ? scratch_.path() : settings_.out, '/', program_names[side]);
    make_folder(folders_[side]);
    for (const auto& files :
         {trace::trace_files(folders_[side]), trace::failure_marks(folders_[side])}) {
      for (const trace::TraceFile& file : files) std::filesystem::remove(file.path);
    }
  }
}

ChildSetup Runner::setup_for(int side, const Recording& recording) {
  ++runs_[side];
  ChildSetup setup{{"/bin/sh", "-c", settings_.commands[side]},
                   variables_for(recording, program_names[side])};
  setup.input = &input_;
  return setup;
}

std::optional<Finding> Runner::finish(int side, const Recording& recording, const Ending& ending) {
  const bool traced = seal_run(recording, ending);
  const bool finished = complete_ranks(recording);
  // An exit code is a result like any other, if the program got as far as to give it.
  if (traced && ending.by_itself() && (finished || ending.code == 0)) return std::nullopt;
  Finding failure{ending.timed_out                         ? FindingKind::timed_out
                  : ending.by_itself() && ending.code == 0 ? FindingKind::nothing_traced
                                                           : FindingKind::program_failed,
                  Effect::fault,
                  {{"program", program_names[side]},
                   {"command", settings_.commands[side]},
                   {"output", last_lines(ending)}},
                  {{"code", ending.code}}};
  if (ending.signal != 0) failure.figures["signal"] = ending.signal;
  if (ending.timed_out) failure.figures["seconds"] = *settings_.timeout;
  return failure;
}

std::optional<Finding> Runner::run(int side, const std::string& run, const std::string& step,
                                   const std::string& loops) {
  announce({step, program_names[side]});
  const Recording recording{
      folders_[side], run, settings_.keep_mib, settings_.thorough, cuts[side], "", loops};
  for (const trace::TraceFile& earlier : trace::files_of_run(recording.folder, run))
    std::filesystem::remove(earlier.path);
  const Stopwatch clock;
  const Ending ending = Child(setup_for(side, recording)).wait(settings_.timeout);
  quickest_seconds_[side] = std::min(quickest_seconds_[side], clock.milliseconds() / 1000);
  longest_seconds_ = std::max(longest_seconds_, clock.milliseconds() / 1000);
  if (run == trace::values_run) {
    first_outputs[side] = ending.output[0] + ending.output[1];
    if (!settings_.out.empty()) write_file(folders_[side] + "/output.txt", first_outputs[side]);
  }
  return finish(side, recording, ending);
}

}  // namespace parity::programs
