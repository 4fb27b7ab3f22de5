#include "pairs/measure/plan.hpp"

#include <algorithm>

#include "pairs/device/gpu.hpp"
#include "pairs/measure/lineup.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

/// What a generated job lacks, if the scenario says enough to tell.
std::optional<std::string> lack_of_room(const Job& job, const Plan& plan, Purpose purpose) {
  if (!job.scenario->footprint) return std::nullopt;
  const double footprint = job.scenario->footprint(parameters_of(*job.scenario, job.settings));
  const auto on_gpu = std::count_if(plan.backends.begin(), plan.backends.end(),
                                    [](const Backend* backend) { return backend->on_gpu(); });
  // The host holds the inputs, and while checking, several copies of the outputs.
  const double host = footprint * ((purpose == Purpose::run ? 1 : 2) + (on_gpu == 0 ? 1 : 0));
  const auto lack = [&](double needed, double available, const char* memory) {
    return concat(job.name, " needs ", describe_bytes(needed), " of ", memory, " memory, but only ",
                  describe_bytes(available), " is available");
  };
  if (on_gpu > 0) {
    const double free = gpu().free_bytes();
    if (footprint * on_gpu > free) return lack(footprint * on_gpu, free, "device");
  }
  const double available = available_host_memory();
  if (host > available) return lack(host, available, "host");
  return std::nullopt;
}

}  // namespace

bool Plan::uses_gpu() const {
  return std::any_of(backends.begin(), backends.end(),
                     [](const Backend* backend) { return backend->on_gpu(); });
}

Plan make_plan(const Catalogue& catalogue, const Request& request, Purpose purpose) {
  // A mistyped request is refused as such, whatever the machine lacks.
  select_jobs(catalogue, request, purpose, [](const Job&) { return false; });

  Plan plan;
  plan.backends = choose_backends(catalogue, request, plan.notes);
  if (plan.uses_gpu()) gpu().open(request.device);
  plan.jobs = select_jobs(catalogue, request, purpose, [&](const Job& job) {
    if (!plan.uses_gpu()) return false;
    const auto lack = lack_of_room(job, plan, purpose);
    if (lack && job.label.empty()) plan.notes.push_back(*lack + ", so it ran at its small size");
    return !lack;
  });

  StartOptions options{request.device, nullptr, 1, request.kokkos_arguments};
  for (const Job& job : plan.jobs) {
    const auto lack = request.inputs.empty() ? lack_of_room(job, plan, purpose) : std::nullopt;
    if (lack) refuse(*lack);
    const auto team_size = parameters_of(*job.scenario, job.settings).integer("team_size");
    options.team_size = std::max(options.team_size, static_cast<int>(team_size));
  }
  for (Backend* backend : plan.backends) start(*backend, options);
  return plan;
}

}  // namespace parity
