#include "programs/verdict/judgement.hpp"

#include "parity/error.hpp"

namespace parity::programs {

void Judgement::count(std::int64_t Coverage::*kind, Standing standing) {
  ++(coverage.*kind);
  coverage.within_tolerance += standing == Standing::within_tolerance ? 1 : 0;
  coverage.in_doubt += standing == Standing::in_doubt ? 1 : 0;
  coverage.differing += standing == Standing::differs ? 1 : 0;
  const bool is_by_host = kind == &Coverage::printed || kind == &Coverage::exit_codes;
  differing_by_host += is_by_host && standing == Standing::differs ? 1 : 0;
  bits_differ =
      bits_differ || standing == Standing::within_tolerance || standing == Standing::differs;
}

void Judgement::remark(Finding finding) {
  std::string subject;
  for (const char* key : {"program", "array", "kernel", "words", "what"}) {
    if (finding.names.count(key) > 0) subject += finding.names.at(key) + '\n';
  }
  if (told_.emplace(finding.kind, subject).second) findings.push_back(std::move(finding));
}

void Judgement::list(FindingKind kind, const std::string& name) {
  constexpr double most_names = 4;
  if (!told_.emplace(kind, name).second) return;
  auto note = std::find_if(findings.begin(), findings.end(),
                           [&](const Finding& finding) { return finding.kind == kind; });
  if (note == findings.end()) note = findings.insert(note, {kind});
  std::string& names = note->names["arrays"];
  if (++note->figures["count"] <= most_names) names += (names.empty() ? "" : ", ") + name;
}

void Judgement::add(const Judgement& more) {
  for (const auto count :
       {&Coverage::arrays, &Coverage::handovers, &Coverage::printed, &Coverage::exit_codes,
        &Coverage::within_tolerance, &Coverage::in_doubt, &Coverage::differing}) {
    coverage.*count += more.coverage.*count;
  }
  for (const Finding& finding : more.findings) remark(finding);
  bits_differ = bits_differ || more.bits_differ;
  differing_by_host += more.differing_by_host;
  has_read_a_difference = has_read_a_difference || more.has_read_a_difference;
  digits = std::min(digits, more.digits);
  if (more.furthest && (!furthest || more.furthest->distance > furthest->distance)) {
    furthest = more.furthest;
  }
}

const Finding* Judgement::find(FindingKind kind) const {
  const auto is_it = [&](const Finding& finding) { return finding.kind == kind; };
  const auto found = std::find_if(findings.begin(), findings.end(), is_it);
  return found != findings.end() ? &*found : nullptr;
}

Verdict Judgement::verdict() const {
  const auto has = [&](Effect effect) {
    return std::any_of(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return finding.effect == effect; });
  };
  if (coverage.differing > 0) return Verdict::differs;
  if (has(Effect::fault)) return Verdict::not_repeatable;
  if (coverage.in_doubt > 0 || has(Effect::doubt)) return Verdict::cannot_tell;
  return coverage.within_tolerance > 0 ? Verdict::within_tolerance : Verdict::identical;
}

}  // namespace parity::programs
