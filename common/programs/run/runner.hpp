// Runs the two programs of `parity programs`, and remembers how that went.
#pragma once

#include "programs/run/recording.hpp"
#include "programs/run/scratch_folder.hpp"
#include "programs/verdict/judgement.hpp"

namespace parity::programs {

struct RunSettings {
  Both<std::string> commands;
  std::string out;  ///< where the traces are kept; none if empty
  std::optional<double> timeout;
  double keep_mib = default_keep_mib;
  bool thorough = false;
};

class Runner {
 public:
  /// Throws InputError if there is nowhere to write.
  explicit Runner(RunSettings settings);

  const RunSettings& settings() const { return settings_; }
  const Both<std::string>& folders() const { return folders_; }
  const ScratchFolder& scratch() const { return scratch_; }
  const Both<std::int64_t>& runs() const { return runs_; }

  std::filesystem::file_time_type started() const { return started_; }
  SharedInput& input() { return input_; }
  /// Of the slower side's runs.
  double quickest_seconds() const { return std::max(quickest_seconds_[0], quickest_seconds_[1]); }
  double longest_seconds() const { return longest_seconds_; }

  /// What starts one side's command.
  ChildSetup setup_for(int side, const Recording& recording);
  /// Closes the run's traces, and gives why it is of no use, if it is not.
  std::optional<Finding> finish(int side, const Recording& recording, const Ending& ending);
  /// Both of the above, in the side's own folder. `step` is for the line of progress.
  std::optional<Finding> run(int side, const std::string& run, const std::string& step,
                             const std::string& loops = "");

  /// Where each side's pools are cut into arrays.
  Both<Cuts> cuts;
  /// What each side printed in its first run.
  Both<std::string> first_outputs;

 private:
  RunSettings settings_;
  ScratchFolder scratch_ = ScratchFolder::temporary();
  Both<std::string> folders_;
  SharedInput input_;
  Both<std::int64_t> runs_{};
  /// By the clock that stamps files, which lags.
  std::filesystem::file_time_type started_ = std::filesystem::last_write_time(scratch_.path());
  double longest_seconds_ = 0;
  Both<double> quickest_seconds_{HUGE_VAL, HUGE_VAL};
};

}  // namespace parity::programs
