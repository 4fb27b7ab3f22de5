#include "programs/run/trio.hpp"

#include <filesystem>
#include <utility>

#include "core/system/activity.hpp"
#include "core/system/stopwatch.hpp"
#include "programs/run/folder_copy.hpp"
#include "programs/trace/folder.hpp"

namespace parity::programs {

Trio::Trio(Runner& runner, const Comparison& free, const std::string& folder,
           std::vector<int> roles)
    : roles_(std::move(roles)) {
  std::filesystem::remove_all(folder);
  for (const int role : roles_) {
    const int side = role == 1 ? 1 : 0;
    const std::string own = concat(folder, '/', role == twin ? "twin" : program_names[side]);
    make_folder(own);
    recordings[role] = {own,
                        trace::values_run,
                        role == twin ? 0 : runner.settings().keep_mib,
                        runner.settings().thorough,
                        runner.cuts[side],
                        door(role).name()};
    recordings[role].idle_processes = free.programs[side].idle_processes;
    ChildSetup setup = runner.setup_for(side, recordings[role]);
    setup.folder = setup.variables["PWD"] =
        stand_in_for_working_folder(own + "/files", runner.started(), runner.scratch().path());
    // Idle threads must not spin while another program has the cores.
    if (std::getenv("OMP_WAIT_POLICY") == nullptr) setup.variables["OMP_WAIT_POLICY"] = "passive";
    // Slurm would hold the second step back until the first had ended.
    setup.variables["SLURM_OVERLAP"] = "1";
    children_[role].emplace(setup);
  }
}

std::optional<int> Trio::watch(const std::function<bool()>& is_over, double patience,
                               std::optional<double>& twin_patience, const std::string& step,
                               double steps) {
  std::optional<int> silent;
  std::int64_t pauses = 0;
  Stopwatch since_pause;
  while (!is_over()) {
    std::int64_t now = 0;
    for (const int role : roles_) {
      now += door(role).pauses;
      if (children_[role]->has_ended()) door(role).is_closed = true;
    }
    announce({concat(step, ", ", percent_of(steps), '%'), ""});
    const bool is_waiting = door(0).waiters + door(1).waiters + door(twin).waiters > 0;
    if (std::exchange(pauses, now) != now || !is_waiting) since_pause = {};
    const bool is_for_twin = door(twin).waiters > 0 && !door(twin).is_closed;
    const double seconds = is_for_twin ? twin_patience.value_or(patience) : patience;
    if (since_pause.milliseconds() < 1000 * seconds) continue;
    since_pause = {};
    if (is_for_twin) {
      stop(twin);
      twin_patience = patience / 10;
    } else {
      silent = silent.value_or(door(0).waiters > 0 ? 0 : 1);
      stop_all();
    }
  }
  return silent;
}

void Trio::stop(int role) {
  children_[role]->stop();
  door(role).is_closed = true;
}

void Trio::stop_all() {
  for (const int role : roles_) stop(role);
}

/// In tens, by B's pauses or the lone program's. Each step has two.
int Trio::percent_of(double steps) {
  const auto pauses = static_cast<double>(door(roles_.size() > 1 ? 1 : roles_[0]).pauses);
  return std::min(99, static_cast<int>(50 * pauses / steps)) / 10 * 10;
}

}  // namespace parity::programs
