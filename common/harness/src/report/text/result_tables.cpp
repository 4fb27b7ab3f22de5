#include <cmath>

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
  for (const auto& [name, backend] : result.backends) {
    if (backend.ceiling_share) measured.push_back(&backend);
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
  bool any_ratio = false;
  bool any_control = false;
  for (const Result* result : results) {
    any_ratio = any_ratio || result->ratio;
    any_control = any_control || result->control;
    for (const auto& [name, backend] : result->backends) {
      any_marked = any_marked || is_marked(record, backend);
    }
  }

  Section section;
  Grid& grid = section.grid;
  grid.columns = {{"case"}, {"variant"}, {"verdict"}};
  for (const std::string& name : backends) grid.columns.push_back({name + " ms", true});
  grid.columns.insert(
      grid.columns.end(),
      {{"ratio", true}, {"95% interval"}, {"noise", true}, {"share of ceiling"}, {"gate"}});
  for (const Result* result : results) {
    std::vector<std::string> row{case_of(*result), result->variant, name_of(result->verdict)};
    for (const std::string& name : backends) {
      const BackendResult* backend = timed_backend(*result, name);
      row.push_back(backend == nullptr ? "-"
                                       : (is_marked(record, *backend) ? "*" : "") +
                                             significant(backend->median_ms));
    }
    row.push_back(result->ratio ? fixed(result->ratio->median, 3) : "");
    row.push_back(result->ratio ? bounds(*result->ratio) : "");
    row.push_back(result->control ? noise_floor(*result->control) : "");
    row.push_back(ceiling_shares(*result));
    row.push_back(result->gate == Gate::none ? "" : name_of(result->gate));
    grid.rows.push_back(std::move(row));
  }
  grid.drop_empty_columns();

  if (any_ratio)
    section.lines.emplace_back("ratio: Kokkos's time over CUDA's, the median of pairs");
  if (any_control) {
    section.lines.emplace_back("noise: how far from 1 the interval of CUDA against itself reaches");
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
    sampled = sampled || standard.find("sampled") != std::string::npos;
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
    return passes(result->verdict) && result->swept.empty();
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
      grid.rows.push_back({case_of(*result), result->variant, name_of(result->verdict),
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
