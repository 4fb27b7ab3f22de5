// The commands `check` and `compare` as function calls.
#include "pairs/measure/engine.hpp"
#include "report/text/findings.hpp"

namespace parity {

Record check(const Catalogue& catalogue, const Request& request) {
  return run_request(catalogue, request, Purpose::check,
                     [](Result& row) { report::put_into_words(row); });
}

Record compare(const Catalogue& catalogue, const Request& request) {
  return run_request(catalogue, request, Purpose::compare,
                     [](Result& row) { report::put_into_words(row); });
}

}  // namespace parity
