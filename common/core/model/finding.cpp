#include "parity/finding.hpp"

#include <utility>

namespace parity {
namespace {

#define PARITY_STORED_NAME(kind, name) {FindingKind::kind, name},
constexpr std::pair<FindingKind, const char*> stored_kinds[] = {
    PARITY_FINDING_KINDS(PARITY_STORED_NAME)};
#undef PARITY_STORED_NAME

}  // namespace

std::string name_of(Effect effect) {
  switch (effect) {
    case Effect::note: return "note";
    case Effect::doubt: return "doubt";
    case Effect::fault: return "fault";
    default: return "cause";
  }
}

std::string name_of(FindingKind kind) {
  for (const auto& [known, name] : stored_kinds) {
    if (known == kind) return name;
  }
  return "";
}

FindingKind finding_kind_named(const std::string& name) {
  for (const auto& [kind, known] : stored_kinds) {
    if (known == name) return kind;
  }
  return FindingKind::unrecognised;
}

}  // namespace parity
