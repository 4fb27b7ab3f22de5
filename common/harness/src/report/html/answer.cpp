#include "report/html/answer.hpp"

#include <cmath>

#include "report/facts.hpp"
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

Speed speed_of(const Results& results) {
  Role first = Role::sweep;
  for (const Result* result : results) {
    if (result->ratio) first = std::min(first, role_of(*result));
  }
  Speed speed;
  double log_sum = 0;
  for (const Result* result : results) {
    if (!result->ratio) continue;
    if (role_of(*result) != first) {
      ++speed.left_out;
      continue;
    }
    ++speed.count;
    log_sum += std::log(result->ratio->median);
    if (result->ratio->median > speed.highest) {
      speed.highest = result->ratio->median;
      speed.slowest_case = case_of(*result);
    }
  }
  if (speed.count > 0) speed.geometric_mean = std::exp(log_sum / static_cast<double>(speed.count));
  return speed;
}

std::vector<Results> by_variant(const Results& results) {
  return group_by(results, [](const Result* result) { return result->variant; });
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
  if (count_if([](const Result* r) { return r->verdict != Verdict::identical; }) > 0) {
    return concat("No check failed in ", total, " (", count_verdicts(results), ").");
  }
  return "Kokkos gives the same bytes as CUDA in " +
         (results.size() == 1 ? "the one result." : "all " + total + ".");
}

/// One variant's geometric mean, or the range of them over the setups.
std::string mean_ratios(const std::vector<Setup>& setups, const std::string& variant) {
  std::vector<double> means;
  for (const Setup& setup : setups) {
    const Speed speed =
        speed_of(select(setup.record, [&](const Result& r) { return r.variant == variant; }));
    if (speed.count > 0) means.push_back(speed.geometric_mean);
  }
  const std::string least = fixed(*std::min_element(means.begin(), means.end()), 3);
  const std::string most = fixed(*std::max_element(means.begin(), means.end()), 3);
  return least == most ? least : least + " to " + most;
}

std::string on_speed(const std::vector<Setup>& setups, const Results& results) {
  std::vector<std::pair<std::string, Speed>> variants;
  for (const Results& same : by_variant(results)) {
    const Speed speed = speed_of(same);
    if (speed.count == 0) continue;
    variants.emplace(same[0]->variant == "tuned" ? variants.begin() : variants.end(),
                     same[0]->variant, speed);
  }
  if (variants.empty()) {
    return timed_backend_names(results).empty()
               ? "Nothing was timed."
               : "CUDA and Kokkos were not both timed, so there is no ratio.";
  }
  std::vector<std::string> parts;
  bool averaged = false;
  bool partial = false;
  for (const auto& [variant, speed] : variants) {
    std::string part =
        concat(mean_ratios(setups, variant), parts.empty() ? " times CUDA's time" : "", " in the ",
               variant, " variant");
    if (speed.count > 1) {
      part += concat(" (at worst ", fixed(speed.highest, 3), ", on ", speed.slowest_case, ")");
      averaged = true;
    }
    partial = partial || speed.left_out > 0;
    parts.push_back(part);
  }
  const auto too_slow = std::count_if(results.begin(), results.end(),
                                      [](const Result* r) { return r->gate == Gate::failed; });
  return concat(averaged ? "In the geometric mean, " : "", "Kokkos takes ", join(parts, ", and "),
                partial ? ", leaving aside sweeps and fixed costs" : "",
                too_slow > 0 ? "; " + count_of(too_slow, "result") + " failed the speed gate" : "",
                ".");
}

}  // namespace

std::string answer(const std::vector<Setup>& setups) {
  Results results;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) results.push_back(&result);
  }
  if (results.empty()) return "There are no results.";
  return on_bytes(results) + " " + on_speed(setups, results);
}

Section summary(const std::vector<Setup>& setups) {
  Section section;
  section.grid.columns = {
      {"set-up"}, {"variant"}, {"verdicts"}, {"mean ratio", true}, {"highest ratio", true}, {"on"}};
  for (const Setup& setup : setups) {
    for (const Results& same : by_variant(results_of(setup.record))) {
      const Speed speed = speed_of(same);
      section.grid.rows.push_back({setup.label, same[0]->variant, count_verdicts(same),
                                   speed.count > 0 ? fixed(speed.geometric_mean, 3) : "",
                                   speed.count > 0 ? fixed(speed.highest, 3) : "",
                                   speed.slowest_case});
    }
  }
  section.grid.drop_empty_columns();
  return section;
}

Section times_side_by_side(const std::vector<Setup>& setups) {
  Section section{"Milliseconds side by side (CUDA / Kokkos)"};
  section.grid.columns = {{"case"}, {"variant"}};
  std::vector<std::pair<std::size_t, const Result*>> timed;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) {
      if (is_timed(result)) timed.emplace_back(section.grid.columns.size(), &result);
    }
    section.grid.columns.push_back({setup.label, true});
  }
  const auto time_on = [](const Result& result, const char* name) {
    const BackendResult* backend = timed_backend(result, name);
    return backend == nullptr ? "-" : significant(backend->median_ms);
  };
  for (const auto& same :
       group_by(timed, [](const auto& entry) { return entry.second->title(); })) {
    if (same.size() < 2) continue;
    std::vector<std::string> row{case_of(*same[0].second), same[0].second->variant};
    row.resize(section.grid.columns.size());
    for (const auto& [column, result] : same) {
      row[column] = time_on(*result, "cuda") + " / " + time_on(*result, "kokkos");
    }
    section.grid.rows.push_back(std::move(row));
  }
  section.grid.drop_empty_columns();
  return section;
}

}  // namespace parity::report
