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
    case Verdict::cannot_tell: return "cannot tell";
    default: return "failed";
  }
}

std::string name_of(Misstep misstep) {
  switch (misstep) {
    case Misstep::kernel: return "kernel";
    case Misstep::reduction: return "reduction";
    case Misstep::argument: return "argument";
    case Misstep::upload: return "upload";
    case Misstep::outside_write: return "outside write";
    case Misstep::missing_launch: return "missing launch";
    case Misstep::stale_copy: return "stale copy";
    case Misstep::reallocation: return "reallocation";
    case Misstep::extra_launch: return "extra launch";
    case Misstep::extra_steps: return "extra steps";
    case Misstep::missing_steps: return "missing steps";
    default: return "host output";
  }
}

std::string array_name(const Both<std::string>& names) {
  const auto is_label = [](const std::string& name) {
    return !name.empty() && name.rfind("array#", 0) != 0;
  };
  return names[names[1].empty() || (is_label(names[0]) && !is_label(names[1])) ? 0 : 1];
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
