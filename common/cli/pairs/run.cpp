#include <algorithm>

#include "cli/pairs/commands.hpp"
#include "cli/pairs/run_folder.hpp"
#include "core/system/progress.hpp"
#include "core/system/watcher.hpp"
#include "pairs/measure/lineup.hpp"
#include "pairs/measure/plan.hpp"
#include "pairs/measure/saved_problem.hpp"
#include "parity/difference.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

const Variant& default_variant(const Job& job) {
  const auto tuned = std::find_if(job.variants.begin(), job.variants.end(),
                                  [](const Variant* variant) { return variant->name == "tuned"; });
  return tuned == job.variants.end() ? *job.variants.front() : **tuned;
}

}  // namespace

Exit run(const Catalogue& catalogue, Request request, const std::string& folder,
         const OutputPaths& paths, const std::string& command) {
  if (request.backends.size() > 1 || request.variants.size() > 1) {
    refuse("run takes one --backend and one --variant");
  }
  const std::vector<std::string> inputs = input_files(request.inputs);
  require_writable(paths, inputs);
  if (request.backends.empty()) request.backends = {"kokkos"};
  const Plan plan = make_plan(catalogue, request, Purpose::run);
  const Job& job = plan.jobs.front();
  const Variant& variant = default_variant(job);
  const std::vector<Entrant> entrants = line_up(catalogue, request, variant, plan.backends);
  if (entrants.empty()) refuse(job.name, " has no contestant ", request.backends.front());
  Backend& backend = *entrants.front().backend;

  Result result = describe_row(job, variant, request);
  Progress progress;
  progress.begin(result.title());
  Watcher watcher(
      [&, row = result](int signal) {
        progress.clear();
        if (!is_crash(signal)) return;
        throw BackendError(
            report::sentence(failure_in(row, FindingKind::crash, describe_signal(signal))));
      },
      [&] { progress.tick(); });
  announce({"making the inputs", ""});
  const Problem problem = make_problem(*job.scenario, job.settings, request.seed, request.inputs);
  if (!folder.empty()) require_writable(paths, inputs, run_folder_files(folder, problem));
  Run single(problem, entrants.front().contestant, backend, request.bare_buffers);
  const Arrays outputs = single.execute();
  const std::vector<std::string> damage = single.workspace().damaged_guards();
  if (!damage.empty()) throw BackendError(join(damage, "; "));
  const auto held = watcher.hold();
  progress.clear();
  const std::string other_arrays =
      folder.empty() ? "" : write_run_folder(folder, *job.scenario, problem, outputs);

  describe_problem(problem, digest(problem.inputs), result);
  result.baseline = single.name();
  BackendResult& own = result.backends[single.name()];
  own.digest = digest(outputs);
  own.memory_bytes = static_cast<std::int64_t>(single.workspace().size_bytes());
  Record record{describe_environment(catalogue, plan), std::nullopt, {result}, plan.notes};
  record.environment.command = command;

  std::string text = concat(result.title(), " on ", single.name(), " (", backend.space(), ")\n");
  for (const std::string& note : problem.notes) text += note + '\n';
  text += other_arrays;
  if (job.scenario->summarise) text += job.scenario->summarise(problem, outputs);
  for (const auto& [name, array] : outputs) {
    text += concat(name, ": ", name_of(array.type()), ' ', describe(array.shape()), '\n');
  }
  publish(printable(concat(text, "digest ", own.digest, '\n')), {record}, paths);
  return Exit::agreed;
}

}  // namespace parity::cli
