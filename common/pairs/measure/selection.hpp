// From a request to the list of problems that it means.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

enum class Purpose { check, compare, run };

/// One problem, and the variants to run on it.
struct Job {
  const Scenario* scenario = nullptr;
  std::vector<const Variant*> variants;
  std::string name;
  std::string label;
  Settings settings;
  std::vector<std::string> swept;
  bool full_size = false;
  bool is_edge = false;
};

/// Whether a generated problem with these settings can run at full size.
using HasRoom = std::function<bool(const Job&)>;

/// Throws InputError for an unknown name or value, and for an empty selection.
std::vector<Job> select_jobs(const Catalogue& catalogue, const Request& request, Purpose purpose,
                             const HasRoom& has_room);

/// The command that checks this job and variant alone.
std::string replay_command(const Job& job, const Variant& variant, const Request& request);

/// Throws InputError, naming the scenario, for an unknown name or an impossible value.
Parameters parameters_of(const Scenario& scenario, const Settings& settings);

}  // namespace parity
