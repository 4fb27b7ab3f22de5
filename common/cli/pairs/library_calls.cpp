// The commands `check` and `compare` as function calls.
#include "pairs/measure/engine.hpp"
#include "report/files/row_ratio.hpp"
#include "report/text/findings.hpp"

namespace parity {
namespace {

Record run_for_readers(const Catalogue& catalogue, const Request& request, Purpose purpose) {
  return run_request(catalogue, request, purpose, [&](Result& row) {
    report::put_into_words(row);
    row.ratio = report::kokkos_over_cuda(row, request.max_ratio.has_value());
  });
}

}  // namespace

Record check(const Catalogue& catalogue, const Request& request) {
  return run_for_readers(catalogue, request, Purpose::check);
}

Record compare(const Catalogue& catalogue, const Request& request) {
  return run_for_readers(catalogue, request, Purpose::compare);
}

}  // namespace parity
