#include "pairs/measure/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "pairs/contestant/names.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

/// A scenario, or one of its cases, as the user named it.
struct Choice {
  const Entry* entry;
  const Case* named_case;
};

Settings overlaid(Settings base, const Settings& top) {
  for (const auto& [name, value] : top) base[name] = value;
  return base;
}

std::string label_of(const Settings& settings) {
  std::vector<std::string> items;
  for (const auto& [name, value] : settings) items.push_back(concat(name, '=', value));
  return join(items, " ");
}

Choice find_choice(const Catalogue& catalogue, const std::string& name) {
  const std::size_t slash = name.find('/');
  const Entry& entry = catalogue.entry(name.substr(0, slash));
  if (slash == std::string::npos) return {&entry, nullptr};
  for (const Case& known : entry.scenario.cases) {
    if (known.name == name.substr(slash + 1)) return {&entry, &known};
  }
  refuse("unknown case '", name, "'; ", entry.scenario.name, " has ",
         list_names(entry.scenario.cases, [](const Case& known) { return known.name; }));
}

std::vector<Choice> find_choices(const Catalogue& catalogue, const Request& request) {
  std::vector<Choice> choices;
  choices.reserve(catalogue.entries().size());
  for (const std::string& name : request.names) choices.push_back(find_choice(catalogue, name));
  for (const Entry& entry : catalogue.entries()) {
    if (request.names.empty() && entry.by_default) choices.push_back({&entry, nullptr});
  }
  if (!request.inputs.empty() && choices.size() != 1) refuse("--input needs one scenario's name");
  return choices;
}

/// The user's settings at every combination of the swept values.
std::vector<Settings> sweep_points(const Request& request) {
  constexpr double most_points = 10'000;
  double count = 1;
  for (const auto& sweep : request.sweeps) count *= static_cast<double>(sweep.second.size());
  if (count > most_points) {
    refuse(fmt::format("--sweep makes {:.0f} points, and the most is {}", count, most_points));
  }
  std::vector<Settings> points{request.settings};
  for (const auto& [name, values] : request.sweeps) {
    if (points.front().count(name) != 0) refuse(name, " is given twice in --set and --sweep");
    if (values.empty()) refuse("--sweep ", name, " has no values");
    std::vector<Settings> extended;
    for (const Settings& point : points) {
      for (const std::string& value : values) extended.push_back(overlaid(point, {{name, value}}));
    }
    points = std::move(extended);
  }
  return points;
}

/// A name may apply to only some of the chosen scenarios, but it must apply to one.
void require_known_names(const std::vector<Choice>& choices, const Settings& settings,
                         const std::vector<std::string>& variants) {
  std::set<std::string> known_parameters;
  std::set<std::string> known_variants;
  for (const Choice& choice : choices) {
    for (const Parameter& each : choice.entry->scenario.parameters)
      known_parameters.insert(each.name);
    for (const Variant& each : choice.entry->variants) known_variants.insert(each.name);
  }
  for (const auto& [name, value] : settings) {
    if (known_parameters.count(name) != 0) continue;
    refuse("unknown parameter '", name, "'; the known ones are ", join(known_parameters));
  }
  for (const std::string& name : variants) {
    if (known_variants.count(name) != 0) continue;
    refuse("unknown variant '", name, "'; the known ones are ", join(known_variants));
  }
}

/// Makes the jobs of one choice at one point of the sweep.
class JobMaker {
 public:
  JobMaker(const Choice& choice, const Settings& point, const Request& request)
      : choice_(choice), scenario_(choice.entry->scenario), request_(request) {
    const Parameters defaults(scenario_.parameters);
    for (const auto& [name, value] : point) {
      if (defaults.declares(name))
        user_[name] = parameters_of(scenario_, {{name, value}}).text(name);
    }
  }

  std::vector<Job> make(Purpose purpose, const HasRoom& has_room) const {
    if (!request_.inputs.empty()) {
      return {
          job("input", choice_.named_case != nullptr ? choice_.named_case->identity : Settings{})};
    }
    std::vector<Job> jobs;
    for (const Case* chosen : nearest_cases()) {
      const std::string name = agreement(*chosen).second == 0 ? chosen->name : "custom";
      Job full = job(name, overlaid(chosen->identity, chosen->full));
      full.full_size = true;
      const bool automatic = request_.size == Request::Size::automatic && purpose != Purpose::check;
      const bool use_full = automatic ? has_room(full) : request_.size == Request::Size::full;
      jobs.push_back(use_full ? full : job(name, overlaid(chosen->identity, chosen->small)));
    }
    if (purpose == Purpose::check && wants_edges()) {
      for (const Settings& edge : scenario_.edges) {
        jobs.push_back(job("edge", edge));
        jobs.back().is_edge = true;
        jobs.back().label = label_of(jobs.back().settings);
      }
    }
    return jobs;
  }

 private:
  Job job(const std::string& name, const Settings& base) const {
    Job made;
    made.scenario = &scenario_;
    made.name = concat(scenario_.name, '/', name);
    made.label = label_of(user_);
    made.settings = overlaid(base, user_);
    for (const auto& [swept, values] : request_.sweeps) {
      if (user_.count(swept) != 0) made.swept.push_back(swept);
    }
    const std::vector<std::string>& named = request_.variants;
    for (const Variant& variant : choice_.entry->variants) {
      if (named.empty() || std::count(named.begin(), named.end(), variant.name) != 0) {
        made.variants.push_back(&variant);
      }
    }
    return made;
  }

  /// How many of a case's defining settings the user's repeat, and how many they contradict.
  std::pair<int, int> agreement(const Case& candidate) const {
    const Parameters own = parameters_of(scenario_, candidate.identity);
    std::pair<int, int> counts;
    for (const auto& [name, value] : user_) {
      if (candidate.identity.count(name) == 0) continue;
      ++(own.text(name) == value ? counts.first : counts.second);
    }
    return counts;
  }

  /// The cases that the user's settings fit. If none does, the nearest lends its sizes.
  std::vector<const Case*> nearest_cases() const {
    if (choice_.named_case != nullptr) return {choice_.named_case};
    std::vector<const Case*> fitting;
    const Case* nearest = &scenario_.cases.front();
    const auto score = [&](const Case& each) {
      const auto [repeated, contradicted] = agreement(each);
      return 2 * repeated - contradicted;
    };
    for (const Case& candidate : scenario_.cases) {
      if (agreement(candidate).second == 0) fitting.push_back(&candidate);
      if (score(candidate) > score(*nearest)) nearest = &candidate;
    }
    return fitting.empty() ? std::vector<const Case*>{nearest} : fitting;
  }

  /// Settings that describe a problem ask for that problem. Launch shapes apply to the edges too.
  bool wants_edges() const {
    if (choice_.named_case != nullptr || request_.size == Request::Size::full) return false;
    return std::none_of(scenario_.parameters.begin(), scenario_.parameters.end(),
                        [&](const Parameter& parameter) {
                          return !parameter.shapes_launch && user_.count(parameter.name) != 0;
                        });
  }

  Choice choice_;
  const Scenario& scenario_;
  const Request& request_;
  Settings user_;
};

}  // namespace

std::vector<Job> select_jobs(const Catalogue& catalogue, const Request& request, Purpose purpose,
                             const HasRoom& has_room) {
  const std::vector<Choice> choices = find_choices(catalogue, request);
  const std::vector<Settings> points = sweep_points(request);
  require_known_names(choices, points.front(), request.variants);

  std::vector<Job> jobs;
  std::set<std::pair<const Scenario*, Settings>> seen;
  for (const Choice& choice : choices) {
    for (const Settings& point : points) {
      for (Job& job : JobMaker(choice, point, request).make(purpose, has_room)) {
        const Settings values = parameters_of(*job.scenario, job.settings).values();
        if (!job.variants.empty() && seen.emplace(job.scenario, values).second) {
          jobs.push_back(std::move(job));
        }
      }
    }
  }
  if (jobs.empty()) refuse("nothing is selected");
  return jobs;
}

std::string replay_command(const Job& job, const Variant& variant, const Request& request) {
  const Scenario& scenario = *job.scenario;
  std::vector<std::string> words{request.program, "check"};
  Settings settings = job.settings;
  if (request.inputs.empty()) {
    // Naming a case leaves out the edges; whatever that case would set is then overridden.
    const auto named = std::find_if(scenario.cases.begin(), scenario.cases.end(), [&](auto& each) {
      return job.name == concat(scenario.name, '/', each.name);
    });
    const Case& base = named != scenario.cases.end() ? *named : scenario.cases.front();
    const Parameters wanted = parameters_of(scenario, job.settings);
    const Parameters implied = parameters_of(scenario, overlaid(base.identity, base.small));
    words.push_back(concat(scenario.name, '/', base.name));
    settings.clear();
    for (const auto& [name, value] : wanted.values()) {
      if (value != implied.text(name)) settings[name] = value;
    }
  } else {
    words.push_back(scenario.name);
  }
  words.insert(words.end(), {"--variant", variant.name});
  // A seed that the user did not choose must not overrule the one saved with the inputs.
  if (request.seed || request.inputs.empty()) {
    words.insert(words.end(), {"--seed", concat(request.seed.value_or(Problem().seed))});
  }
  for (const auto& [name, value] : settings)
    words.insert(words.end(), {"--set", concat(name, '=', value)});
  for (const std::string& input : request.inputs) words.insert(words.end(), {"--input", input});
  for (const std::string& name : request.backends) words.insert(words.end(), {"--backend", name});
  if (!request.baseline.empty()) words.insert(words.end(), {"--baseline", request.baseline});
  if (const auto& allowed = request.tolerance) {
    words.insert(words.end(),
                 {"--ulps", concat(allowed->ulps), "--absolute", fmt::to_string(allowed->absolute),
                  "--relative", fmt::to_string(allowed->relative)});
  }
  if (request.device != 0) words.insert(words.end(), {"--device", concat(request.device)});
  std::transform(words.begin(), words.end(), words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace parity
