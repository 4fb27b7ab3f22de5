#include "report/html/answer.hpp"

#include <cmath>

#include "report/facts.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

struct Speed {
  std::size_t count = 0;
  std::size_t left_out = 0;
  double geometric_mean = 0;
  double highest = 0;
  std::string slowest_case;
};

using Races = std::vector<Race>;

Speed speed_of(const Races& races) {
  Role first = Role::sweep;
  for (const Race& race : races) first = std::min(first, role_of(*race.row));
  Speed speed;
  double log_sum = 0;
  for (const Race& race : races) {
    if (role_of(*race.row) != first) {
      ++speed.left_out;
      continue;
    }
    ++speed.count;
    log_sum += std::log(race.ratio.median);
    if (race.ratio.median > speed.highest) {
      speed.highest = race.ratio.median;
      speed.slowest_case = case_of(*race.row);
    }
  }
  if (speed.count > 0) speed.geometric_mean = std::exp(log_sum / static_cast<double>(speed.count));
  return speed;
}

std::vector<Races> by_rivals(const Races& races) {
  return group_by(races,
                  [](const Race& race) { return std::pair(race.contestant, race.row->baseline); });
}

std::string on_bytes(const Results& results) {
  const auto count_if = [&](const auto& wanted) {
    return static_cast<std::size_t>(std::count_if(results.begin(), results.end(), wanted));
  };
  const std::size_t wrong = count_if([](const Result* r) { return !passes(r->verdict); });
  const std::string total = count_of(results.size(), "result");
  if (wrong > 0) {
    return concat(wrong, " of ", total, " did not pass the check (", count_verdicts(results), ").");
  }
  if (count_if([](const Result* r) { return r->verdict != Verdict::identical || r->vacuous; }) >
      0) {
    return concat("No check failed in ", total, " (", count_verdicts(results), ").");
  }
  // A row with one contestant was compared with CUDA's recorded digest.
  const bool usual = count_if([](const Result* r) {
                       return r->backends.count("kokkos") == 0 ||
                              (r->backends.size() > 1 && r->baseline != "cuda");
                     }) == 0;
  return (usual ? "Kokkos gives the same bytes as CUDA in " : "All give the same bytes in ") +
         (results.size() == 1 ? "the one result." : "all " + total + ".");
}

/// The geometric mean of one variant's races, or the range of them over the setups.
std::string mean_ratios(const std::vector<Setup>& setups, const Races& races) {
  const auto setup_holding = [&](const Race& race) {
    return std::find_if(setups.begin(), setups.end(), [&](const Setup& setup) {
      const std::vector<Result>& rows = setup.record.results;
      return std::any_of(rows.begin(), rows.end(), [&](auto& row) { return &row == race.row; });
    });
  };
  std::vector<double> means;
  for (const Races& some : group_by(races, setup_holding)) {
    means.push_back(speed_of(some).geometric_mean);
  }
  const std::string least = fixed(*std::min_element(means.begin(), means.end()), 3);
  const std::string most = fixed(*std::max_element(means.begin(), means.end()), 3);
  return least == most ? least : least + " to " + most;
}

/// What one contestant costs, in each variant.
std::string cost_of(const std::vector<Setup>& setups, const Races& races) {
  auto variants = group_by(races, [](const Race& race) { return race.row->variant; });
  std::stable_partition(variants.begin(), variants.end(),
                        [](const Races& same) { return same[0].row->variant == "tuned"; });
  std::vector<std::string> parts;
  bool averaged = false;
  bool partial = false;
  for (const Races& same : variants) {
    const Speed speed = speed_of(same);
    const std::string unit = " times " + in_prose(same[0].row->baseline) + "'s time";
    std::string part = concat(mean_ratios(setups, same), parts.empty() ? unit : "", " in the ",
                              same[0].row->variant, " variant");
    if (speed.count > 1) {
      part += concat(" (at worst ", fixed(speed.highest, 3), ", on ", speed.slowest_case, ")");
      averaged = true;
    }
    partial = partial || speed.left_out > 0;
    parts.push_back(part);
  }
  const auto too_slow = std::count_if(races.begin(), races.end(),
                                      [](const Race& race) { return race.gate == Gate::failed; });
  return concat(averaged ? "In the geometric mean, " : "", in_prose(races[0].contestant), " takes ",
                join(parts, ", and "), partial ? ", leaving aside sweeps and fixed costs" : "",
                too_slow > 0 ? "; " + count_of(too_slow, "result") + " failed the speed gate" : "",
                ".");
}

std::string on_speed(const std::vector<Setup>& setups, const Results& results) {
  std::vector<std::string> sentences;
  for (const Races& races : by_rivals(all_races(results)))
    sentences.push_back(cost_of(setups, races));
  if (sentences.empty()) {
    sentences.emplace_back(timed_backend_names(results).empty()
                               ? "Nothing was timed."
                               : "No two contestants were timed in turns, so there is no ratio.");
  }
  std::vector<std::string> doubts;
  for (const Result* result : results) {
    for (const std::string& caveat : caveats(*result)) add_once(doubts, caveat);
  }
  if (!doubts.empty()) sentences.push_back("Beware: " + join(doubts) + ".");
  return join(sentences, " ");
}

}  // namespace

std::string answer(const std::vector<Setup>& setups) {
  Results results;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) results.push_back(&result);
  }
  if (results.empty()) return "There are no results.";
  const bool incomplete = std::any_of(setups.begin(), setups.end(),
                                      [](const Setup& setup) { return setup.record.incomplete; });
  return (incomplete ? "The run is incomplete. " : "") + on_bytes(results) + " " +
         on_speed(setups, results);
}

Section summary(const std::vector<Setup>& setups) {
  Section section;
  section.grid.columns = {{"set-up"}, {"variant"},          {"verdicts"},
                          {"of"},     {"mean ratio", true}, {"highest ratio", true},
                          {"on"}};
  for (const Setup& setup : setups) {
    const Results results = results_of(setup.record);
    const bool several = by_rivals(all_races(results)).size() > 1;
    for (const Results& same : group_by(results, [](const Result* row) { return row->variant; })) {
      const auto add_row = [&](const std::vector<std::string>& figures) {
        auto& row = section.grid.rows.emplace_back(figures);
        row.insert(row.begin(), {setup.label, same[0]->variant, count_verdicts(same)});
      };
      const Races races = all_races(same);
      if (races.empty()) add_row({"", "", "", ""});
      for (const Races& own : by_rivals(races)) {
        const Speed speed = speed_of(own);
        add_row({several ? own[0].contestant : "", fixed(speed.geometric_mean, 3),
                 fixed(speed.highest, 3), speed.slowest_case});
      }
    }
  }
  section.grid.drop_empty_columns();
  return section;
}

Section times_side_by_side(const std::vector<Setup>& setups) {
  Section section;
  section.grid.columns = {{"case"}, {"variant"}};
  std::vector<std::pair<std::size_t, const Result*>> timed;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) {
      if (is_timed(result)) timed.emplace_back(section.grid.columns.size(), &result);
    }
    section.grid.columns.push_back({setup.label, true});
  }
  Results results(timed.size());
  std::transform(timed.begin(), timed.end(), results.begin(), [](auto& one) { return one.second; });
  const std::vector<std::string> names = timed_backend_names(results);
  const auto for_each_name = [&](const auto& text_of) {
    std::vector<std::string> parts(names.size());
    std::transform(names.begin(), names.end(), parts.begin(), text_of);
    return join(parts, " / ");
  };
  section.title = "Milliseconds side by side (" + for_each_name(in_prose) + ")";
  for (const auto& same :
       group_by(timed, [](const auto& entry) { return entry.second->title(); })) {
    if (same.size() < 2) continue;
    std::vector<std::string> row{case_of(*same[0].second), same[0].second->variant};
    row.resize(section.grid.columns.size());
    for (const auto& [column, result] : same) {
      row[column] = for_each_name([of = result](const std::string& name) {
        const BackendResult* backend = timed_backend(*of, name);
        return backend == nullptr ? "-" : significant(backend->median_ms);
      });
    }
    section.grid.rows.push_back(std::move(row));
  }
  section.grid.drop_empty_columns();
  return section;
}

}  // namespace parity::report
