// Takes a request through the layers: problems, contestants, observations, findings, one record.
#pragma once

#include <functional>

#include "pairs/measure/selection.hpp"

namespace parity {

/// Fills in what the formats derive from a row, such as its sentences, before any caller sees it.
using FinishRow = std::function<void(Result&)>;

Record run_request(const Catalogue& catalogue, const Request& request, Purpose purpose,
                   const FinishRow& finish_row);

}  // namespace parity
