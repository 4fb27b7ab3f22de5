#include "report/portability.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "parity/error.hpp"
#include "report/facts.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

std::string problem_of(const Result& result) {
  if (result.programs) return result.programs->commands[0];
  return result.parameters.empty() ? result.name : result.name + " " + describe(result.parameters);
}

Timing timing_of(const Setup& setup, const Result& result, const std::string& contestant) {
  const Environment& environment = setup.record.environment;
  const BackendResult& timed = result.backends.at(contestant);
  // The same Kokkos source, on the processor beside the card.
  const bool beside = contestant == "kokkos-host";
  Timing timing{problem_of(result), concat(beside ? "kokkos" : contestant, " ", result.variant),
                setup.label,        timed.median_ms,
                environment.date,   result.programs ? problem_of(result) : case_of(result)};
  if (beside || (timed.processor == "host" && !environment.gpu.empty())) {
    timing.platform = concat(environment.cpu.empty() ? "the host" : environment.cpu, ", ",
                             count_of(environment.host_threads, "thread"));
  }
  return timing;
}

/// The harmonic mean over the platforms of the best time over the application's; 0 if it lacks one.
double pennycook(const std::vector<std::vector<Timing>>& platforms,
                 const std::string& application) {
  double slowdowns = 0;
  for (const std::vector<Timing>& timings : platforms) {
    double best = timings[0].ms;
    double own = 0;
    for (const Timing& timing : timings) {
      best = std::min(best, timing.ms);
      if (timing.application == application) own = timing.ms;
    }
    if (own == 0) return 0;
    slowdowns += own / best;
  }
  return static_cast<double>(platforms.size()) / slowdowns;
}

}  // namespace

std::vector<Timing> timings_of(const std::vector<Setup>& setups) {
  std::vector<Timing> all;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) {
      if (!passes(result.verdict)) continue;
      for (const std::string& contestant : timed_backend_names({&result})) {
        all.push_back(timing_of(setup, result, contestant));
      }
    }
  }
  const auto key = [](const Timing& t) { return std::tuple(t.problem, t.application, t.platform); };
  std::vector<Timing> best;
  for (const std::vector<Timing>& same : group_by(all, key)) {
    best.push_back(*std::min_element(same.begin(), same.end(),
                                     [](const Timing& a, const Timing& b) { return a.ms < b.ms; }));
  }
  return best;
}

Section portability(const std::vector<Setup>& setups) {
  const std::vector<Timing> timings = timings_of(setups);
  std::vector<std::string> platforms;
  std::vector<std::string> applications;
  for (const Timing& timing : timings) {
    add_once(platforms, timing.platform);
    add_once(applications, timing.application);
  }
  if (platforms.size() < 2) return {};
  std::sort(applications.begin(), applications.end());

  Section section{"Pennycook's measure over " + join(platforms, "; ")};
  section.grid.columns = {{"problem"}};
  for (const std::string& name : applications) section.grid.columns.push_back({name, true});
  std::size_t left_out = 0;
  for (const auto& same : group_by(timings, [](const Timing& t) { return t.problem; })) {
    const auto by_platform = group_by(same, [](const Timing& t) { return t.platform; });
    if (by_platform.size() < platforms.size()) {
      ++left_out;
      continue;
    }
    const Timing& one = same[0];
    const bool shared = std::any_of(timings.begin(), timings.end(), [&](const Timing& t) {
      return t.title == one.title && t.problem != one.problem;
    });
    std::vector<std::string>& row =
        section.grid.rows.emplace_back(1, shared ? one.problem : one.title);
    for (const std::string& name : applications) {
      const bool entered = std::any_of(same.begin(), same.end(),
                                       [&](const Timing& t) { return t.application == name; });
      row.push_back(entered ? fixed(pennycook(by_platform, name), 3) : "");
    }
  }
  if (!section.grid.rows.empty()) {
    section.grid.drop_empty_columns();
    section.lines.emplace_back(
        "The harmonic mean, over the platforms, of the best time there over this one's. 1 is the "
        "fastest everywhere; 0 has no passing time on some platform.");
  }
  if (left_out > 0) {
    section.lines.push_back("Left out, as not timed with the same parameters on every platform: " +
                            count_of(left_out, "problem"));
  }
  return section;
}

}  // namespace parity::report
