#include "cli/explain.hpp"

#include "analyse/causes.hpp"
#include "measure/profiling.hpp"
#include "report/text/words.hpp"

namespace parity {

void explain_row(std::deque<Run>& runs, Result& row, std::vector<std::string>& notes) {
  if (!runs.front().backend().on_gpu()) {
    return report::add_once(notes, std::string("--explain needs a GPU"));
  }
  if (!passes(row.verdict)) return;
  for (Run& run : runs) {
    if (!run.backend().on_gpu()) continue;
    std::string why_not;
    const auto& recorded = row.backends.at(run.name()).profile = profile_warm(run, why_not);
    if (!recorded) return report::add_once(notes, "--explain has no profiler: " + why_not);
  }
  row.causes = find_causes(row);
}

}  // namespace parity
