// Who runs in a row, and where.
#pragma once

#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

struct Entrant {
  Contestant contestant;
  Backend* backend;
};

/// The back ends that the request's names need and that can run, in the catalogue's order. Adds a
/// note for each that cannot. Throws BackendError if that one was named, or if none is left.
std::vector<Backend*> choose_backends(const Catalogue& catalogue, const Request& request,
                                      std::vector<std::string>& notes);

/// The contestants of one variant that the request selects, the baseline first. A back end that was
/// named, but that the variant was not built for, is a BackendError.
std::vector<Entrant> line_up(const Catalogue& catalogue, const Request& request,
                             const Variant& variant, const std::vector<Backend*>& backends);

}  // namespace parity
