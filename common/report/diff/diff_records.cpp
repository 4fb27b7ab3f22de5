// What changed between two result files.
#include <deque>

#include "core/model/outcome.hpp"
#include "core/model/shared_gpu.hpp"
#include "parity/statistics.hpp"
#include "report/diff/comparison.hpp"
#include "report/merge.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// Separate runs drift by about this much, which no interval from within them can see.
constexpr double least_reported_change = 0.01;

struct Pair {
  const Result* before;
  const Result* after = nullptr;
};

struct Matching {
  std::vector<Pair> pairs;
  Results missing;
  Results added;
};

/// Pairs results by the strictest key that they share, so that a new parameter or a changed label
/// loses nothing.
Matching match(const Record& before, const Record& after) {
  using Key = std::string (*)(const Result&);
  const std::initializer_list<Key> keys{
      [](const Result& r) { return concat(r.title(), "\n", describe(r.parameters), "\n", r.seed); },
      [](const Result& r) { return concat(r.name, "\n", r.variant, "\n", describe(r.parameters)); },
      [](const Result& r) { return r.title(); }};
  std::vector<Pair> pairs;
  pairs.reserve(before.results.size());
  for (const Result& result : before.results) pairs.push_back({&result});
  Results unmatched = results_of(after);
  for (const Key key : keys) {
    std::map<std::string, std::deque<const Result**>> waiting;
    for (const Result*& result : unmatched) waiting[key(*result)].push_back(&result);
    for (Pair& pair : pairs) {
      auto& candidates = waiting[key(*pair.before)];
      if (pair.after != nullptr || candidates.empty()) continue;
      std::swap(pair.after, *candidates.front());
      candidates.pop_front();
    }
    unmatched.erase(std::remove(unmatched.begin(), unmatched.end(), nullptr), unmatched.end());
  }
  Matching matching{{}, {}, unmatched};
  for (const Pair& pair : pairs) {
    if (pair.after == nullptr) {
      matching.missing.push_back(pair.before);
    } else {
      matching.pairs.push_back(pair);
    }
  }
  return matching;
}

/// Those that both results have, such as "n 8 -> 9". Empty if they agree.
std::string changed_parameters(const Pair& pair) {
  std::vector<std::string> changes;
  for (const auto& [name, value] : pair.before->parameters) {
    const auto found = pair.after->parameters.find(name);
    if (found != pair.after->parameters.end() && found->second != value) {
      changes.push_back(concat(name, " ", value, " -> ", found->second));
    }
  }
  return join(changes);
}

bool same_inputs(const Pair& pair) {
  if (pair.before->input_digest.empty() || pair.after->input_digest.empty()) {
    return pair.before->seed == pair.after->seed;
  }
  return pair.before->input_digest == pair.after->input_digest;
}

/// A launch shape or a seed may change and leave the times comparable; a size may not.
bool same_work(const Pair& pair) {
  return changed_parameters(pair).empty() ||
         (!pair.before->input_digest.empty() && same_inputs(pair) &&
          pair.before->bytes == pair.after->bytes &&
          pair.before->operations == pair.after->operations);
}

/// Why one contestant's times in the two environments cannot be gated. Empty if they can.
std::string obstacle_to_gate(const Environment& before, const Environment& after,
                             const BackendResult& side, bool is_baseline) {
  const auto differ = [](const std::string& a, const std::string& b) {
    return a != b || a.find(mixed_separator) != std::string::npos;
  };
  const bool on_host = side.processor == "host";
  if (differ(before.gpu, after.gpu)) return "different cards";
  if ((on_host || !is_baseline) && differ(before.kokkos_space, after.kokkos_space)) {
    return "different execution spaces";
  }
  if (!on_host) return "";
  if (differ(before.cpu, after.cpu)) return "different processors";
  return before.host_threads == after.host_threads ? "" : "different thread counts";
}

Section environment_changes(const Environment& before, const Environment& after) {
  Section section{"Environment"};
  section.grid.columns = {{"what differs"}, {"old"}, {"new"}};
  for (const auto facts_of : {setup_of, ceilings_of}) {
    const Facts old_facts = facts_of(before);
    const Facts new_facts = facts_of(after);
    for (std::size_t i = 0; i < old_facts.size(); ++i) {
      const auto& [name, old_value] = old_facts[i];
      const std::string& new_value = new_facts[i].second;
      if (old_value == new_value) continue;
      section.grid.rows.push_back(
          {name, old_value.empty() ? "-" : old_value, new_value.empty() ? "-" : new_value});
    }
  }
  if (section.empty()) section.lines.emplace_back("the same");
  return section;
}

void compare_bits(const std::vector<Pair>& pairs, Comparison& whole) {
  Section section{"Bits"};
  std::size_t unchanged = 0;
  std::size_t changed = 0;
  for (const Pair& pair : pairs) {
    const std::string title = pair.after->title();
    if (pair.before->verdict != pair.after->verdict) {
      section.lines.push_back(concat(title, ": the verdict was ", name_of(pair.before->verdict),
                                     " and is now ", name_of(pair.after->verdict)));
    }
    const std::string parameters = changed_parameters(pair);
    if (!parameters.empty() || !same_inputs(pair)) {
      section.lines.push_back(
          concat(title, ": not compared, since the ",
                 parameters.empty() ? "inputs differ" : "parameters differ: ", parameters));
      continue;
    }
    std::vector<std::string> changes;
    bool compared = false;
    for (const auto& [name, old_side] : pair.before->backends) {
      const auto found = pair.after->backends.find(name);
      if (found == pair.after->backends.end()) continue;
      const std::string& digest = found->second.digest;
      if (old_side.digest.empty() || digest.empty()) continue;
      compared = true;
      if (digest != old_side.digest) {
        changes.push_back(concat(name, " ", old_side.digest, " -> ", digest));
      }
    }
    if (!changes.empty()) section.lines.push_back(concat(title, ": bits changed: ", join(changes)));
    if (compared) ++(changes.empty() ? unchanged : changed);
  }
  const std::size_t left = pairs.size() - unchanged - changed;
  section.lines.push_back(
      concat(unchanged, " the same, ", changed, " different, ", left, " not compared"));
  whole.document.push_back(section);
  if (changed > 0) whole.exit = Exit::differs;
  if (left > 0) whole.not_shown[{"result", "with bits not compared"}] = left;
}

/// The new file's own failures and doubts count, whether or not the old has those results.
void judge_new_results(const Record& after, Comparison& whole) {
  for (const Result& result : after.results) {
    if (!passes(result.verdict)) {
      whole.document.emplace_back().verbatim = describe_failure(result);
      whole.exit = Exit::differs;
    }
    // The new file's own gate is not this one.
    for (const NotShown open : not_shown({}, result)) {
      if (open == NotShown::inconclusive) continue;
      const std::string doubt = open == NotShown::vacuous      ? "vacuous"
                                : open == NotShown::unverified ? "unverified"
                                                               : "in doubt";
      whole.document.emplace_back().lines = {concat(result.title(), ": ", doubt)};
      ++whole.not_shown[{"result", doubt}];
    }
  }
}

std::string direction_of(const Interval& ratio) {
  if (ratio.low > 1 + least_reported_change) return "slower";
  return ratio.high < 1 - least_reported_change ? "faster" : "";
}

void compare_speed(const Record& before, const Record& after, const std::vector<Pair>& pairs,
                   const std::optional<double>& max_ratio, Comparison& whole) {
  Section table{"Speed"};
  table.grid.columns = {{"case"},         {"variant"},      {"back end"},
                        {"old ms", true}, {"new ms", true}, {"new / old", true},
                        {"95% interval"}, {"change"},       {"gate"}};
  Section gated{"Speed gate at " + exact(max_ratio.value_or(0))};
  std::map<Gate, int> counts;
  for (const Pair& pair : pairs) {
    for (const std::string& name : timed_backend_names({pair.before})) {
      const BackendResult& old_side = pair.before->backends.at(name);
      const BackendResult* new_side = timed_backend(*pair.after, name);
      ++counts[Gate::none];
      if (new_side == nullptr) continue;
      if (!same_work(pair)) {
        add_once(table.lines, pair.after->title() + ": not compared, since the work differs");
        continue;
      }
      const auto ratio = unpaired_ratio(new_side->samples_ms, old_side.samples_ms);
      const std::string obstacle = obstacle_to_gate(before.environment, after.environment, old_side,
                                                    name == pair.before->baseline);
      Gate outcome = Gate::none;
      if (max_ratio && obstacle.empty()) {
        outcome = ratio ? judge(*ratio, *max_ratio) : Gate::inconclusive;
        outcome = doubt_if_shared(doubt_if_shared(outcome, *pair.before), *pair.after);
      }
      if (!obstacle.empty()) {
        add_once(table.lines, concat("These times come from ", obstacle, ", and are not gated."));
      }
      --counts[Gate::none];
      ++counts[outcome];
      if (outcome > Gate::passed) {
        gated.lines.push_back(concat(
            pair.after->title(), " on ", name, ": ",
            ratio ? gate_finding(*ratio, outcome, *max_ratio) : "inconclusive: too few samples",
            ratio && outcome != judge(*ratio, *max_ratio) ? " (shared GPU)" : ""));
      }
      table.grid.rows.push_back(
          {case_of(*pair.after), pair.after->variant, name, significant(old_side.median_ms),
           significant(new_side->median_ms),
           fixed(ratio ? ratio->median : new_side->median_ms / old_side.median_ms, 3),
           ratio ? bounds(*ratio) : "", ratio ? direction_of(*ratio) : "",
           outcome == Gate::none ? "" : name_of(outcome)});
    }
  }
  table.grid.drop_empty_columns();
  if (max_ratio) {
    close_gate(gated, counts, "no case has comparable times in both files");
    const int doubtful = counts[Gate::inconclusive];
    if (doubtful > 0) whole.not_shown[{"time", "inconclusive at the gate"}] = doubtful;
    if (counts[Gate::none] > 0) whole.not_shown[{"time", "not gated"}] = counts[Gate::none];
    if (counts[Gate::none] == 0 && table.grid.rows.empty()) {
      whole.not_shown[{"gate", "not applied"}] = 1;
    }
  }
  append(whole.document, {table, gated});
  if (counts[Gate::failed] > 0 && whole.exit == Exit::agreed) whole.exit = Exit::too_slow;
}

void compare_coverage(const Matching& matching, Comparison& whole) {
  Section section{"Cases"};
  for (const Result* result : matching.missing) {
    section.lines.push_back(result->title() + ": missing from new");
    ++whole.not_shown[{"result", "missing from new"}];
  }
  for (const Result* result : matching.added) {
    section.lines.push_back(concat(result->title(), ": only in new, ", name_of(result->verdict)));
  }
  std::map<std::string, std::size_t> lost_backends;
  for (const Pair& pair : matching.pairs) {
    for (const auto& [name, backend] : pair.before->backends) {
      if (pair.after->backends.count(name) == 0) ++lost_backends[name];
    }
  }
  for (const auto& [name, count] : lost_backends) {
    section.lines.push_back(
        concat("back end ", name, ": missing from new in ", count_of(count, "result")));
    ++whole.not_shown[{"back end", "missing from new"}];
  }
  whole.document.push_back(section);
}

}  // namespace

Comparison compare_records(const Record& before, const Record& after,
                           const std::optional<double>& max_ratio) {
  const Matching matching = match(before, after);
  if (matching.pairs.empty()) {
    const auto contents = [](const Record& record) {
      return count_of(record.results.size(), "result") +
             (record.results.empty() ? "" : ", such as " + printable(record.results[0].title()));
    };
    refuse("the two files have no case in common: the old has ", contents(before),
           ", and the new has ", contents(after));
  }
  Comparison whole;
  whole.document = {environment_changes(before.environment, after.environment)};
  compare_coverage(matching, whole);
  compare_bits(matching.pairs, whole);
  judge_new_results(after, whole);
  compare_speed(before, after, matching.pairs, max_ratio, whole);
  for (const Record* record : {&before, &after}) {
    if (record->incomplete) ++whole.not_shown[{"file", "incomplete"}];
  }
  return whole;
}

}  // namespace parity::report
