#include "report/facts.hpp"

#include <set>

#include "report/text/words.hpp"

namespace parity::report {

bool is_timed(const Result& result) {
  return std::any_of(result.backends.begin(), result.backends.end(),
                     [](const auto& entry) { return is_timed(entry.second); });
}

const BackendResult* timed_backend(const Result& result, const std::string& name) {
  const auto found = result.backends.find(name);
  return found != result.backends.end() && is_timed(found->second) ? &found->second : nullptr;
}

std::vector<std::string> timed_backend_names(const Results& results) {
  std::vector<std::string> names;
  std::set<std::string> others;
  for (const Result* result : results) {
    if (timed_backend(*result, result->baseline) != nullptr) add_once(names, result->baseline);
    for (const auto& [name, backend] : result->backends) {
      if (is_timed(backend)) others.insert(name);
    }
  }
  for (const std::string& name : others) add_once(names, name);
  return names;
}

std::string in_prose(const std::string& contestant) {
  return contestant == "cuda" ? "CUDA" : contestant == "kokkos" ? "Kokkos" : contestant;
}

std::vector<Race> all_races(const Results& results) {
  std::vector<Race> races;
  for (const Result* result : results) {
    for (Race& race : races_of(*result)) races.push_back(std::move(race));
  }
  return races;
}

std::string ratio_meaning(const std::vector<Race>& races) {
  std::set<std::string> contestants;
  std::set<std::string> baselines;
  for (const Race& race : races) {
    contestants.insert(in_prose(race.contestant));
    baselines.insert(in_prose(race.row->baseline));
  }
  return concat(contestants.size() == 1 ? *contestants.begin() : "A contestant", "'s time over ",
                baselines.size() == 1 ? *baselines.begin() : "its baseline", "'s");
}

std::string title_of(const Race& race) {
  return race.row->title() + (races_of(*race.row).size() > 1 ? ", " + race.contestant : "");
}

Role role_of(const Result& result) {
  if (!result.swept.empty()) return Role::sweep;
  return result.bytes > 0 || result.operations > 0 ? Role::main : Role::fixed_cost;
}

std::string scenario_of(const Result& result) {
  return result.name.substr(0, result.name.find('/'));
}

std::string case_of(const Result& result) {
  return result.label.empty() ? result.name : result.name + " [" + result.label + "]";
}

std::string describe(const Settings& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) pairs.push_back(concat(name, "=", value));
  return join(pairs, " ");
}

std::string count_verdicts(const Results& results) {
  std::map<Verdict, std::size_t> counts;
  for (const Result* result : results) ++counts[result->verdict];
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) {
    std::string words = name_of(verdict);
    if (count != 1 && verdict == Verdict::differs) words = "differ";
    if (count != 1 && verdict == Verdict::matches_reference) words = "match reference";
    parts.push_back(concat(count, " ", words));
  }
  const auto vacuous =
      std::count_if(results.begin(), results.end(), [](const Result* row) { return row->vacuous; });
  return join(parts) + (vacuous > 0 ? concat(" (", vacuous, " vacuous)") : "");
}

std::string machine_of(const Environment& environment) {
  if (!environment.gpu.empty()) return environment.gpu;
  return environment.cpu.empty() ? "the host" : environment.cpu;
}

Facts setup_of(const Environment& environment) {
  const int threads = environment.host_threads;
  return {{"GPU", environment.gpu},
          {"compute capability", environment.compute_capability},
          {"driver's CUDA", environment.driver},
          {"CUDA runtime", environment.cuda},
          {"Kokkos", environment.kokkos},
          {"Kokkos space", environment.kokkos_space},
          {"compiler", environment.compiler},
          {"fast maths", environment.fast_math ? "on" : "off"},
          {"CPU", environment.cpu},
          {"host threads", threads > 0 ? std::to_string(threads) : ""},
          {"Parity", environment.parity},
          {"commit", environment.commit}};
}

Facts ceilings_of(const Environment& environment) {
  const auto rate = [](double value, const char* unit) {
    return value > 0 ? significant(value, 3) + " " + unit : "";
  };
  return {{"copy", rate(environment.copy_gb_per_s, "GB/s")},
          {"fp32", rate(environment.fp32_gflop_per_s, "GFLOP/s")},
          {"fp64", rate(environment.fp64_gflop_per_s, "GFLOP/s")},
          {"int32", rate(environment.int32_gop_per_s, "Gop/s")},
          {"host copy", rate(environment.host_copy_gb_per_s, "GB/s")}};
}

}  // namespace parity::report
