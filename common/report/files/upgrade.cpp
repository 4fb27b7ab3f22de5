#include "report/files/upgrade.hpp"

#include <algorithm>

#include "parity/statistics.hpp"

namespace parity::report {
namespace {

// The words of the files that held these facts in no other form. They follow no later wording.
constexpr const char* old_shared_gpu_note =
    "another process was using the GPU, so the times are not reliable";
constexpr const char* old_sampled_mark = " elements, sampled)";

void take_facts_from_words(Result& row) {
  if (row.find(FindingKind::shared_gpu) == nullptr &&
      std::count(row.notes.begin(), row.notes.end(), old_shared_gpu_note) > 0) {
    row.findings.push_back({FindingKind::shared_gpu});
  }
  if (row.checked_against.find(old_sampled_mark) != std::string::npos) row.sampled = true;
}

/// With only two contestants, the row alone held their ratio and its gate.
void give_ratio_to_contestant(Result& row) {
  const auto has_ratio = [](const auto& entry) { return entry.second.ratio.has_value(); };
  if (!row.ratio || std::any_of(row.backends.begin(), row.backends.end(), has_ratio)) return;
  if (!row.programs && row.baseline != "cuda") return;
  BackendResult& own = row.backends[row.programs ? row.programs->contestants[1] : "kokkos"];
  own.ratio = row.ratio;
  own.gate = row.gate;
}

/// Before there was an account of results, the paired arrays were all that was judged.
void count_paired_arrays(Result& row) {
  if (!row.programs || row.programs->coverage.results() > 0 || row.verdict >= Verdict::cannot_tell)
    return;
  ProgramComparison& programs = *row.programs;
  Divergence& divergence = programs.divergence;
  if (divergence.suspect) divergence.culprits = {*divergence.suspect};
  for (ArrayHistory& array : programs.arrays) {
    if (array.ignored || array.names[0].empty() || array.names[1].empty()) continue;
    array.is_result = true;
    ++programs.coverage.arrays;
    programs.coverage.differing += array.differs ? 1 : 0;
    programs.coverage.within_tolerance += !array.differs && array.last_distance != 0 ? 1 : 0;
    if (array.last_distance <= (divergence.furthest ? divergence.furthest->distance : 0)) continue;
    Site& furthest = divergence.furthest.emplace();
    furthest.launch = {-1, -1};
    furthest.array = array.names;
    furthest.distance = array.last_distance;
  }
}

bool ran_on_host(const std::string& contestant, const Environment& environment) {
  const bool kokkos_is_host =
      !environment.kokkos_space.empty() && environment.kokkos_space != "Cuda";
  return environment.gpu.empty() || contestant == "kokkos-host" ||
         (contestant == "kokkos" && kokkos_is_host);
}

}  // namespace

void upgrade(Record& record) {
  for (Result& row : record.results) {
    take_facts_from_words(row);
    give_ratio_to_contestant(row);
    count_paired_arrays(row);
    for (auto& [name, own] : row.backends) {
      if (own.samples_ms.empty()) continue;
      if (own.median_ms == 0) own.median_ms = median(own.samples_ms);
      if (!own.processor.empty()) continue;
      own.processor = ran_on_host(name, record.environment) ? "host" : "gpu";
    }
  }
}

}  // namespace parity::report
