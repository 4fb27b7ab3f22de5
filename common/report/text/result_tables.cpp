#include <cmath>
#include <utility>

#include "report/text/findings.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// More passing, untimed results than this for one scenario and variant are counted, not listed.
constexpr std::size_t longest_listed_run = 8;
/// Dispatch is shown once it is this share of the device's time.
constexpr double notable_dispatch = 0.1;

bool by_wall_clock(const BackendResult& backend) { return backend.timer == "wall clock"; }

/// A host back end has no other clock, so there the mark would say nothing.
bool is_marked(const Record& record, const BackendResult& backend) {
  return by_wall_clock(backend) && !record.environment.gpu.empty();
}

std::string ceiling_shares(const Result& result) {
  std::vector<const BackendResult*> measured;
  for (const std::string& name : timed_backend_names({&result})) {
    if (result.backends.at(name).ceiling_share) measured.push_back(&result.backends.at(name));
  }
  std::vector<std::string> parts;
  for (const auto& group : group_by(measured, [](const auto* side) { return side->ceiling; })) {
    std::vector<std::string> shares;
    shares.reserve(group.size());
    for (const BackendResult* backend : group) {
      const double percentage = 100 * *backend->ceiling_share;
      shares.push_back(percentage < 0.01 ? "<0.01%" : significant(percentage, 2) + "%");
    }
    const std::string& ceiling = group.front()->ceiling;
    parts.push_back(join(shares, " / ") + (ceiling.empty() ? "" : " of " + ceiling));
  }
  return join(parts);
}

std::string noise_floor(const Interval& control) {
  return percent(std::max(std::abs(control.low - 1), std::abs(control.high - 1)), 1);
}

Section timed_table(const Record& record, const Results& results) {
  const std::vector<std::string> backends = timed_backend_names(results);
  bool any_marked = false;
  const std::vector<Race> races = all_races(results);
  const bool names_rivals =
      group_by(races, [](const Race& race) { return race.contestant; }).size() > 1;
  bool any_control = false;
  for (const Result* result : results) {
    any_control = any_control || result->control;
    for (const auto& [name, backend] : result->backends) {
      any_marked = any_marked || is_marked(record, backend);
    }
  }

  Section section;
  Grid& grid = section.grid;
  grid.columns = {{"case"}, {"variant"}, {"verdict"}};
  for (const std::string& name : backends) grid.columns.push_back({name + " ms", true});
  grid.columns.insert(grid.columns.end(), {{"of"},
                                           {"ratio", true},
                                           {"95% interval"},
                                           {"beware"},
                                           {"noise", true},
                                           {"share of ceiling"},
                                           {"gate"}});
  for (const Result* result : results) {
    std::vector<std::string> row{case_of(*result), result->variant, marked_verdict(*result)};
    for (const std::string& name : backends) {
      const BackendResult* backend = timed_backend(*result, name);
      row.push_back(backend == nullptr ? "-"
                                       : (is_marked(record, *backend) ? "*" : "") +
                                             significant(backend->median_ms));
    }
    const std::size_t leading_cells = row.size();
    const std::string beware = join(caveats(*result));
    std::string noise = result->control ? noise_floor(*result->control) : "";
    std::string shares = ceiling_shares(*result);
    const std::vector<Race> own = races_of(*result);
    if (own.empty()) {
      row.insert(row.end(), {"", "", "", beware, noise, shares, ""});
      grid.rows.push_back(row);
    }
    // Each further contestant gets a line of its own.
    for (const Race& race : own) {
      row.insert(row.end(),
                 {names_rivals ? race.contestant : "", fixed(race.ratio.median, 3),
                  bounds(race.ratio), beware, std::exchange(noise, ""), std::exchange(shares, ""),
                  race.gate == Gate::none ? "" : name_of(race.gate)});
      grid.rows.push_back(std::exchange(row, std::vector<std::string>(leading_cells)));
    }
  }
  grid.drop_empty_columns();

  if (!races.empty()) {
    section.lines.push_back("ratio: " + ratio_meaning(races) + ", the median of pairs");
  }
  if (any_control) {
    section.lines.emplace_back(
        "noise: how far from 1 the interval of the baseline against itself reaches");
  }
  if (any_marked) {
    section.lines.emplace_back("*: timed by the wall clock, not by events");
  }
  return section;
}

/// What a run of results was checked against, without each one's counts.
std::string standards_of(const Results& results) {
  std::vector<std::string> standards;
  bool sampled = false;
  for (const Result* result : results) {
    std::string standard = result->checked_against;
    sampled = sampled || result->sampled;
    const std::size_t open = standard.find(" (");
    const std::size_t close = standard.find(')', open);
    if (close != std::string::npos) standard.erase(open, close + 1 - open);
    if (!standard.empty()) add_once(standards, standard);
  }
  return join(standards, "; ") + (sampled ? " (some sampled)" : "");
}

std::string backends_of(const Results& results) {
  std::vector<std::string> names;
  for (const Result* result : results) {
    for (const auto& [name, backend] : result->backends) add_once(names, name);
  }
  return join(names);
}

Section untimed_table(const Results& results) {
  Section section;
  Grid& grid = section.grid;
  grid.columns = {{"case"}, {"variant"}, {"verdict"}, {"back ends"}, {"checked against"}};
  const auto is_routine = [](const Result* result) {
    return passes(result->verdict) && !result->vacuous && result->swept.empty();
  };
  const auto key = [](const Result* result) {
    return std::pair(scenario_of(*result), result->variant);
  };
  for (const Results& group : group_by(results, key)) {
    Results routine;
    std::copy_if(group.begin(), group.end(), std::back_inserter(routine), is_routine);
    const bool counted = routine.size() > longest_listed_run;
    if (counted) {
      grid.rows.push_back({concat(scenario_of(*group[0]), ", ", routine.size(), " cases"),
                           group[0]->variant, count_verdicts(routine), backends_of(routine),
                           standards_of(routine)});
    }
    for (const Result* result : group) {
      if (counted && is_routine(result)) continue;
      grid.rows.push_back({case_of(*result), result->variant, marked_verdict(*result),
                           backends_of({result}), result->checked_against});
    }
  }
  grid.drop_empty_columns();
  return section;
}

}  // namespace

Document result_tables(const Record& record) {
  const bool any_timed = !select(record, [](const Result& r) { return is_timed(r); }).empty();
  // A wrong result has no times, but belongs among the rows that it was to be timed with.
  const auto beside_times = [&](const Result& result) {
    return is_timed(result) || (any_timed && !passes(result.verdict));
  };
  return {timed_table(record, select(record, beside_times)),
          untimed_table(select(record, [&](const Result& r) { return !beside_times(r); }))};
}

Section dispatch_times(const Record& record) {
  const Results results = select(record, [](const Result& result) {
    return std::any_of(result.backends.begin(), result.backends.end(), [](const auto& entry) {
      const BackendResult& backend = entry.second;
      return is_timed(backend) && !by_wall_clock(backend) &&
             backend.dispatch_ms > notable_dispatch * backend.median_ms;
    });
  });
  const std::vector<std::string> backends = timed_backend_names(results);
  Section section{"Host time inside the launch call, where it is over " +
                  percent(notable_dispatch) + " of the device's time"};
  section.grid.columns = {{"case"}, {"variant"}};
  for (const std::string& name : backends) section.grid.columns.push_back({name + " us", true});
  for (const Result* result : results) {
    std::vector<std::string> row{case_of(*result), result->variant};
    for (const std::string& name : backends) {
      const BackendResult* backend = timed_backend(*result, name);
      row.push_back(backend == nullptr ? "-" : fixed(1e3 * backend->dispatch_ms, 2));
    }
    section.grid.rows.push_back(std::move(row));
  }
  return section;
}

}  // namespace parity::report
