#include "report/files/row_ratio.hpp"

#include "parity/statistics.hpp"

namespace parity::report {

std::optional<Interval> kokkos_over_cuda(const Result& row, bool gated) {
  if (row.backends.count("cuda") == 0 || row.backends.count("kokkos") == 0) return std::nullopt;
  const BackendResult& kokkos = row.backends.at("kokkos");
  if (row.baseline == "cuda") return kokkos.ratio;
  const std::vector<double>& cuda_ms = row.backends.at("cuda").samples_ms;
  if (cuda_ms.empty() || cuda_ms.size() != kokkos.samples_ms.size()) return std::nullopt;
  return gated ? sequential_ratio(kokkos.samples_ms, cuda_ms)
               : paired_ratio(kokkos.samples_ms, cuda_ms);
}

}  // namespace parity::report
