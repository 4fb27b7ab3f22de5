#include "pairs/measure/observe.hpp"

#include <cstdlib>
#include <sstream>

#include "core/model/add_once.hpp"
#include "explain/explain.hpp"
#include "explain/profiler/profiler.hpp"
#include "pairs/device/gpu.hpp"
#include "pairs/measure/profiling.hpp"
#include "parity/difference.hpp"

namespace parity {
namespace {

constexpr int runs_to_show_scatter = 6;

std::optional<Mismatch> first_change(const Arrays& before, const Arrays& after) {
  for (const auto& [name, array] : before) {
    std::optional<Mismatch> mismatch = find_mismatch(array, after.at(name));
    if (!mismatch) continue;
    mismatch->output = name;
    return mismatch;
  }
  return std::nullopt;
}

/// The check changes the poison between its two runs, and so cannot tell a race from a stray read.
Repeats observe_repeats(Run& run) {
  Repeats repeats;
  const Arrays first = run.execute(0);
  for (int again = 1; again < runs_to_show_scatter && !repeats.scatter; ++again) {
    repeats.scatter = first_change(first, run.execute(0));
  }
  if (!repeats.scatter) repeats.with_other_poison = first_change(first, run.execute(1));
  return repeats;
}

std::optional<Profile> observe_launch(Run& run, std::string& why_not) {
  std::optional<Profile> seen = profile_warm(run, why_not);
  if (!seen || run.backend().side() != Side::kokkos) return seen;

  // Kokkos fences for a tool that listens, so the labels come from a launch of their own.
  run.reset();
  const Launch labelling = [&] {
    run.backend().with_labels(label_next_kernels, [&] { run.launch(); });
  };
  const std::optional<Profile> labelled = gpu().profile(labelling, why_not);
  for (KernelProfile& kernel : seen->kernels) {
    for (std::size_t k = 0; labelled && k < labelled->kernels.size(); ++k) {
      if (labelled->kernels[k].symbol == kernel.symbol) kernel.name = labelled->kernels[k].name;
    }
  }
  return seen;
}

}  // namespace

void observe_row(std::deque<Run>& runs, Result& row, std::vector<std::string>& notes) {
  if (!runs.front().backend().on_gpu()) {
    add_once(notes, std::string("Without a GPU, --explain sees only where results differ"));
  }
  for (Run& run : runs) {
    BackendResult& side = row.backends.at(run.name());
    if (!row.mismatches.empty()) side.repeats = observe_repeats(run);
    if (!run.backend().on_gpu() || (row.mismatches.empty() && side.median_ms == 0)) continue;
    std::string why_not;
    side.profile = observe_launch(run, why_not);
    if (!side.profile) add_once(notes, "--explain has no profiler: " + why_not);
  }
}

void serve_counting(const Rebuild& rebuild) {
  const char* launches = std::getenv(counting_variable);
  if (launches == nullptr) return;
  std::istringstream lines(launches);
  std::size_t row = 0;
  for (std::string contestant; lines >> row && lines.ignore() && std::getline(lines, contestant);) {
    rebuild(row, contestant, [](Run& run) {
      run.reset();
      run.launch();
      run.workspace().wait();
    });
  }
  // Nothing is left to save, and Kokkos need not be finalised under a profiler.
  std::_Exit(0);
}

}  // namespace parity
