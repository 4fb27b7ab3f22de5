#include "explain/explain.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/system/activity.hpp"
#include "explain/causes/causes.hpp"
#include "explain/causes/instructions.hpp"
#include "explain/profiler/profiler_tools.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

bool may_restart = false;

/// One contestant's kernels that are to be looked into.
struct Inspection {
  std::size_t row;
  std::string contestant;
  Profile* profile;
  std::set<std::string> symbols;

  bool launches_any(const std::set<std::string>& wanted) const {
    return std::any_of(
        profile->kernels.begin(), profile->kernels.end(),
        [&](const KernelProfile& kernel) { return wanted.count(kernel.symbol) > 0; });
  }

  /// Returns the symbols that `listings` lacks.
  std::set<std::string> take(const Listings& listings, bool counted) const {
    std::set<std::string> missing;
    for (KernelProfile& kernel : profile->kernels) {
      if (symbols.count(kernel.symbol) == 0 || !kernel.code.empty()) continue;
      const auto listing = listings.find(kernel.symbol);
      if (listing == listings.end()) {
        missing.insert(kernel.symbol);
        continue;
      }
      kernel.code = causes::tally_code(listing->second);
      if (counted) kernel.counters = causes::tally_counters(listing->second);
    }
    return missing;
  }
};

std::vector<Inspection> inspections_of(Result& row, std::size_t number) {
  std::vector<Inspection> inspections;
  for (const auto& [contestant, symbols] : kernels_to_inspect(row)) {
    inspections.push_back({number, contestant, &*row.backends.at(contestant).profile, symbols});
  }
  return inspections;
}

struct Patience {
  /// A kernel that waits for another, or for the host, never ends when it is replayed alone.
  int counting_seconds = 900;
  int disassembly_seconds = 60;
  SharedInput* input = nullptr;
};

/// Counts by running `command` or, if that is empty or fails, reads the machine code alone.
void inspect(const std::vector<Inspection>& batch, const std::string& command, std::string why_not,
             const std::vector<std::string>& binaries, int capability,
             const Patience& patience = {}) {
  std::set<std::string> symbols;
  for (const Inspection& one : batch) symbols.insert(one.symbols.begin(), one.symbols.end());
  const Listings counted = command.empty()
                               ? Listings{}
                               : count_instructions(command, symbols, why_not,
                                                    patience.counting_seconds, patience.input);
  std::set<std::string> uncounted;
  for (const Inspection& one : batch) {
    std::set<std::string> missing = one.take(counted, true);
    if (!missing.empty()) one.profile->unseen["counters"] = why_not;
    uncounted.merge(missing);
  }
  if (uncounted.empty()) return;
  const Listings written =
      disassemble(binaries, uncounted, capability, why_not, patience.disassembly_seconds);
  for (const Inspection& one : batch) {
    if (!one.take(written, false).empty()) one.profile->unseen["machine code"] = why_not;
  }
}

/// Counters come back by symbol, so contestants that share a kernel cannot share a process.
std::vector<std::vector<Inspection>> in_batches(const std::vector<Inspection>& inspections) {
  constexpr std::size_t largest_batch = 48;
  std::vector<std::vector<Inspection>> batches;
  for (const Inspection& one : inspections) {
    const auto clashes = [&](const Inspection& other) {
      return one.launches_any(other.symbols) || other.launches_any(one.symbols);
    };
    const auto room = std::find_if(batches.begin(), batches.end(), [&](const auto& batch) {
      return batch.size() < largest_batch && std::none_of(batch.begin(), batch.end(), clashes);
    });
    (room == batches.end() ? batches.emplace_back() : *room).push_back(one);
  }
  return batches;
}

std::string restart_command(const std::vector<Inspection>& batch) {
  std::string launches;
  for (const Inspection& one : batch) launches += concat(one.row, ' ', one.contestant, '\n');
  std::string command = concat(counting_variable, '=', shell_word(launches), ' ',
                               shell_word(std::filesystem::read_symlink("/proc/self/exe")));
  std::ifstream words("/proc/self/cmdline");
  std::string word;
  std::getline(words, word, '\0');
  while (std::getline(words, word, '\0')) command += ' ' + shell_word(word);
  return command;
}

/// 407 for "4.7.1".
double version_of(const std::string& text) {
  char* minor = nullptr;
  const long major = std::strtol(text.c_str(), &minor, 10);
  return static_cast<double>(100 * major +
                             (*minor == '.' ? std::strtol(minor + 1, nullptr, 10) : 0));
}

void add_causes(Result& row, const Environment& environment) {
  for (Finding& finding : find_causes(row)) {
    const bool is_about_tile =
        finding.kind == FindingKind::tile || finding.kind == FindingKind::reduction_tile;
    if (is_about_tile && version_of(environment.kokkos) > 0)
      finding.figures["kokkos"] = version_of(environment.kokkos);
    row.findings.push_back(std::move(finding));
  }
}

/// 90 for "9.0".
int capability_of(std::string version) {
  version.erase(std::remove(version.begin(), version.end(), '.'), version.end());
  return static_cast<int>(std::strtol(version.c_str(), nullptr, 10));
}

}  // namespace

void explain_rows(Record& record) {
  std::vector<Inspection> inspections;
  for (std::size_t row = 0; row < record.results.size(); ++row) {
    for (const Inspection& one : inspections_of(record.results[row], row))
      inspections.push_back(one);
  }
  for (const std::vector<Inspection>& batch : in_batches(inspections)) {
    inspect(batch, may_restart ? restart_command(batch) : "",
            "only a run from the command line can be repeated under ncu", own_binaries(),
            capability_of(record.environment.compute_capability));
  }
  for (Result& row : record.results) add_causes(row, record.environment);
}

void explain_programs(Record& record, const Both<std::vector<std::string>>& executables,
                      SharedInput* input, double run_seconds) {
  const bool may_run = input != nullptr;
  const Patience patience{static_cast<int>(11 + 2 * run_seconds), 3, input};
  Result& row = record.results.at(0);
  if (row.verdict == Verdict::failed) return;
  for (const Inspection& one : inspections_of(row, 0)) {
    announce({"counting instructions", one.contestant});
    const int side = one.contestant == row.programs->contestants[0] ? 0 : 1;
    inspect({one}, may_run ? row.programs->commands[side] : "",
            "they need the programs themselves, and `parity programs`", executables[side],
            capability_of(record.environment.compute_capability), patience);
  }
  add_causes(row, record.environment);
}

void explain_again(Record& record) {
  const auto is_cause = [](const Finding& finding) { return finding.effect == Effect::cause; };
  for (Result& row : record.results) {
    row.findings.erase(std::remove_if(row.findings.begin(), row.findings.end(), is_cause),
                       row.findings.end());
    row.causes.clear();
    add_causes(row, record.environment);
  }
}

void allow_restart(const char* const* argv) { may_restart = argv[0] == program_invocation_name; }

}  // namespace parity
