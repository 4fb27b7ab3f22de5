#include "parity/result.hpp"

namespace parity {

std::string name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::identical: return "identical";
    case Verdict::within_tolerance: return "within tolerance";
    case Verdict::matches_reference: return "matches reference";
    case Verdict::unverified: return "unverified";
    case Verdict::differs: return "differs";
    case Verdict::not_repeatable: return "not repeatable";
    default: return "failed";
  }
}

std::string name_of(Gate gate) {
  switch (gate) {
    case Gate::none: return "none";
    case Gate::passed: return "passed";
    case Gate::inconclusive: return "inconclusive";
    default: return "failed";
  }
}

std::string Result::title() const {
  return name + (label.empty() ? "" : " [" + label + "]") + " " + variant;
}

const Finding* Result::find(FindingKind kind) const {
  for (const Finding& finding : findings) {
    if (finding.kind == kind) return &finding;
  }
  return nullptr;
}

}  // namespace parity
