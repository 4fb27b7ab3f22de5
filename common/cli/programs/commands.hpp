// The subcommands for whole programs.
#pragma once

#include "cli/options.hpp"
#include "parity/diff.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::cli {

Action declare_programs(Options& options, const std::string& commit);
Action declare_trace(Options& options);

/// What `programs` and `diff` on traces are both asked, beyond `DiffOptions`.
struct ProgramOptions {
  programs::Rules rules;
  std::vector<std::string> pairs;
  OutputPaths paths;
  bool explain = false;

  void declare(Options& options);
  bool any_given() const;
  /// Throws InputError for a rule that is malformed.
  programs::Rules rules_with(const std::optional<double>& tolerance) const;
};

/// --keep-mib and --thorough.
void declare_recording(Options& options, double& keep_mib, bool& thorough);

bool holds_traces(const std::string& path);
Exit diff_traces(const std::string& commit, const std::vector<std::string>& folders,
                 const DiffOptions& limits, const ProgramOptions& given,
                 const Invocation& invocation);

}  // namespace parity::cli
