#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/watcher.hpp"
#include "measure/lineup.hpp"
#include "measure/plan.hpp"
#include "parity/difference.hpp"
#include "parity/npy.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

namespace fs = std::filesystem;

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("cannot make the folder ", folder.string(), ": ", error.message());
}

void write_arrays(const fs::path& folder, const Arrays& arrays) {
  for (const auto& [name, array] : arrays) write_npy(folder / (name + ".npy"), array);
}

/// Writes everything aside first, so that a full disk cannot leave one run's inputs beside
/// another's outputs.
void write_run(const fs::path& folder, const Arrays& inputs, const Arrays& outputs) {
  const fs::path staging = folder / ".partial";
  std::error_code ignored;
  fs::remove_all(staging, ignored);
  try {
    make_folder(folder / "inputs");
    make_folder(staging / "inputs");
    write_arrays(staging / "inputs", inputs);
    write_arrays(staging, outputs);
    for (const auto& [arrays, place] : {std::pair{&inputs, "inputs"}, std::pair{&outputs, "."}}) {
      for (const auto& [name, array] : *arrays) {
        fs::rename(staging / place / (name + ".npy"), folder / place / (name + ".npy"));
      }
    }
  } catch (const std::exception& error) {
    fs::remove_all(staging, ignored);
    refuse(error.what());
  }
  fs::remove_all(staging, ignored);
}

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
  require_writable(paths);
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
        throw BackendError(report::sentence(failure_in(row, "crash", describe_signal(signal))));
      },
      [&] { progress.tick(); });
  announce({"making the inputs", ""});
  const Problem problem = make_problem(*job.scenario, job.settings, request.seed, request.inputs);
  Run single(problem, entrants.front().contestant, backend, request.bare_buffers);
  const Arrays outputs = single.execute();
  const std::vector<std::string> damage = single.workspace().damaged_guards();
  if (!damage.empty()) throw BackendError(join(damage, "; "));
  const auto held = watcher.hold();
  progress.clear();
  if (!folder.empty()) write_run(folder, problem.inputs, outputs);

  describe_problem(problem, digest(problem.inputs), result);
  result.baseline = single.name();
  BackendResult& own = result.backends[single.name()];
  own.digest = digest(outputs);
  own.memory_bytes = static_cast<std::int64_t>(single.workspace().size_bytes());
  Record record{describe_environment(catalogue, plan), std::nullopt, {result}, plan.notes};
  record.environment.command = command;

  std::string text = concat(result.title(), " on ", single.name(), " (", backend.space(), ")\n");
  for (const std::string& note : problem.notes) text += note + '\n';
  if (job.scenario->summarise) text += job.scenario->summarise(problem, outputs);
  for (const auto& [name, array] : outputs) {
    text += concat(name, ": ", name_of(array.type()), ' ', describe(array.shape()), '\n');
  }
  publish(report::printable(concat(text, "digest ", own.digest, '\n')), {record}, paths);
  return Exit::agreed;
}

}  // namespace parity::cli
