#include "core/model/environment.hpp"
#include "core/system/activity.hpp"
#include "pairs/device/gpu.hpp"
#include "pairs/measure/plan.hpp"

namespace parity {
namespace {

/// How a file was read is worth showing only if it is not the usual way.
Settings shown_values(const Parameters& parameters) {
  Settings values = parameters.values();
  for (const Parameter& parameter : parameters.declared()) {
    if (parameter.only_reads && !parameters.chosen_by_user(parameter.name)) {
      values.erase(parameter.name);
    }
  }
  return values;
}

}  // namespace

Environment describe_environment(const Catalogue& catalogue, const Plan& plan) {
  Environment environment = describe_host(catalogue.commit);
  if (plan.uses_gpu()) gpu().describe(environment);
  for (const Backend* backend : plan.backends) {
    environment.host_threads = std::max(environment.host_threads, backend->threads());
    if (backend->side() != Side::kokkos || !environment.kokkos.empty()) continue;
    environment.kokkos = backend->version();
    environment.kokkos_space = backend->space();
  }
  environment.fast_math = catalogue.fast_math;
  return environment;
}

Result describe_row(const Job& job, const Variant& variant, const Request& request) {
  Result result;
  result.name = job.name;
  result.variant = variant.name;
  result.label = job.label;
  result.swept = job.swept;
  result.seed = request.seed.value_or(Problem().seed);
  result.parameters = shown_values(parameters_of(*job.scenario, job.settings));
  result.replay = replay_command(job, variant, request);
  return result;
}

void describe_problem(const Problem& problem, const std::string& input_digest, Result& result) {
  const Type arithmetic = problem.work.operation_type;
  result.parameters = shown_values(problem.parameters);
  result.seed = problem.seed;
  result.input_digest = input_digest;
  result.bytes = problem.work.bytes;
  result.operations = problem.work.operations;
  result.operation_type = is_float(arithmetic) ? concat("fp", 8 * size_of(arithmetic)) : "int32";
  result.notes = problem.notes;
}

Finding failure_in(const Result& row, FindingKind kind, const std::string& message) {
  const auto [step, contestant] = current_activity();
  std::vector<std::string> settings;
  for (const auto& [name, value] : row.parameters) {
    if (name != "team_size" || value != "1") settings.push_back(concat(name, '=', value));
  }
  return {kind,
          Effect::fault,
          {{"place", concat(row.name.substr(0, row.name.find('/')), ' ', row.variant,
                            contestant.empty() ? "" : " on ", contestant)},
           {"contestant", contestant},
           {"step", step},
           {"settings", join(settings, " ")},
           {"message", message}}};
}

}  // namespace parity
