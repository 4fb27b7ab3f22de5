// Takes a request through the layers: problems, contestants, observations, findings, one record.
#pragma once

#include <functional>

#include "pairs/measure/selection.hpp"

namespace parity {

/// Fills a row's faults, notes and causes from its findings, before any caller sees the row.
using PutIntoWords = std::function<void(Result&)>;

Record run_request(const Catalogue& catalogue, const Request& request, Purpose purpose,
                   const PutIntoWords& put_into_words);

}  // namespace parity
