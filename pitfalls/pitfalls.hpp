// `parity pitfalls`: common mistakes, each run beside its repair.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "parity/catalogue.hpp"

namespace parity::pitfalls {

/// What one version of a kernel did.
struct Observation {
  bool faulty = false;
  std::string text;
};

struct Outcome {
  Observation mistake;
  Observation repair;
};

struct Pitfall {
  std::string name;
  Side side;
  bool needs_gpu;
  /// Runs both versions on a started back end. Null if its side was not built.
  Outcome (*demonstrate)(Backend&);
  std::string mistake;
  std::string repair;
  std::string caught_by;
};

const std::vector<Pitfall>& all();

/// Runs the named pitfalls, or all of them, on every back end that can. Gives `differs` if a repair
/// fails, and `backend_failed` if no back end can start; a symptom that does not show is no
/// failure. Throws InputError for an unknown name.
Exit run(const Catalogue& catalogue, const std::vector<std::string>& names, int device,
         std::ostream& out);
/// The same for pitfalls from any list.
Exit run_each(const Catalogue& catalogue, const std::vector<Pitfall>& pitfalls, int device,
              std::ostream& out);

}  // namespace parity::pitfalls
