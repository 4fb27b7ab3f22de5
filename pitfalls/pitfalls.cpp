#include "pitfalls/pitfalls.hpp"

#include <algorithm>
#include <ostream>

#include "parity/engine.hpp"

namespace parity::pitfalls {
namespace {

struct Totals {
  int shown = 0;
  int not_shown = 0;
  int skipped = 0;
  int failed_repairs = 0;
};

void demonstrate(const Pitfall& pitfall, Backend& backend, int device, Totals& totals,
                 std::ostream& out) {
  StartOptions options;
  options.device = device;
  options.team_size = 3;
  start(backend, options);
  Outcome outcome;
  try {
    outcome = pitfall.demonstrate(backend);
  } catch (const BackendError& error) {
    throw BackendError(concat(pitfall.name, " on ", backend.name(), ": ", error.what()));
  }
  ++(outcome.mistake.faulty ? totals.shown : totals.not_shown);
  totals.failed_repairs += outcome.repair.faulty;
  out << "  on " << backend.name() << " (" << backend.space() << ")\n"
      << (outcome.mistake.faulty ? "    shown:      " : "    not shown:  ") << outcome.mistake.text
      << (outcome.repair.faulty ? "\n    UNREPAIRED: " : "\n    repaired:   ")
      << outcome.repair.text << '\n';
}

}  // namespace

Exit run_each(const Catalogue& catalogue, const std::vector<Pitfall>& pitfalls, int device,
              std::ostream& out) {
  Totals totals;
  for (const Pitfall& pitfall : pitfalls) {
    out << pitfall.name << "\n  mistake:   " << pitfall.mistake
        << "\n  repair:    " << pitfall.repair << "\n  caught by: " << pitfall.caught_by << '\n';
    bool ran = false;
    std::string reason = "it needs a GPU, and this build has no back end for one";
    for (const auto& backend : catalogue.backends()) {
      if (backend->side() != pitfall.side || (pitfall.needs_gpu && !backend->on_gpu())) continue;
      if (const auto why = why_unavailable(*backend, device)) {
        reason = concat("it needs ", backend->name(), ": ", *why);
      } else if (pitfall.demonstrate != nullptr) {
        demonstrate(pitfall, *backend, device, totals, out);
        ran = true;
      }
    }
    if (!ran) out << "  skipped:   " << reason << '\n';
    totals.skipped += !ran;
    out << '\n' << std::flush;
  }
  out << "Runs that showed their symptom: " << totals.shown << ". Not shown: " << totals.not_shown
      << ". Skipped: " << totals.skipped << ". Repairs that failed: " << totals.failed_repairs
      << ".\n";

  if (totals.failed_repairs > 0) return Exit::differs;
  const auto& backends = catalogue.backends();
  const bool any_backend = std::any_of(backends.begin(), backends.end(), [&](const auto& backend) {
    return !why_unavailable(*backend, device);
  });
  return any_backend ? Exit::agreed : Exit::backend_failed;
}

Exit run(const Catalogue& catalogue, const std::vector<std::string>& names, int device,
         std::ostream& out) {
  std::vector<std::string> known;
  for (const Pitfall& pitfall : all()) known.push_back(pitfall.name);
  std::vector<Pitfall> chosen;
  for (const std::string& name : names.empty() ? known : names) {
    const auto found = std::find(known.begin(), known.end(), name);
    if (found == known.end()) refuse("unknown pitfall '", name, "'; known: ", join(known));
    chosen.push_back(all()[found - known.begin()]);
  }
  return run_each(catalogue, chosen, device, out);
}

}  // namespace parity::pitfalls
