#include "core/model/outcome.hpp"

#include <algorithm>

namespace parity {
namespace {

template <class Test>
bool any_row(const Record& record, const Test& test) {
  return std::any_of(record.results.begin(), record.results.end(), test);
}

}  // namespace

std::vector<Race> races_of(const Result& row) {
  std::vector<Race> races;
  for (const auto& [name, own] : row.backends) {
    if (own.ratio) races.push_back({&row, name, *own.ratio, own.gate});
  }
  return races;
}

std::vector<NotShown> not_shown(const Record& record, const Result& row) {
  std::vector<NotShown> open;
  if (!passes(row.verdict) || row.gate == Gate::failed) return open;
  if (row.vacuous) open.push_back(NotShown::vacuous);
  if (row.verdict == Verdict::unverified) open.push_back(NotShown::unverified);
  if (row.gate == Gate::inconclusive) open.push_back(NotShown::inconclusive);
  if (record.max_ratio && row.gate == Gate::none) open.push_back(NotShown::ungated);
  const bool doubted = std::any_of(row.findings.begin(), row.findings.end(),
                                   [](const Finding& one) { return one.effect == Effect::doubt; });
  if (doubted && open.empty()) open.push_back(NotShown::doubted);
  return open;
}

bool gate_is_blind(const Record& record) {
  return record.max_ratio && exit_code(record) == Exit::agreed &&
         !any_row(record, [](const Result& row) { return !races_of(row).empty(); });
}

Exit exit_code(const Record& record, bool strict) {
  if (any_row(record, [](const Result& row) { return row.verdict == Verdict::failed; })) {
    return Exit::backend_failed;
  }
  const auto is_open = [](const Result& row) { return row.verdict == Verdict::cannot_tell; };
  if (any_row(record, [&](const Result& row) { return !passes(row.verdict) && !is_open(row); })) {
    return Exit::differs;
  }
  if (any_row(record, [](const Result& row) { return row.gate == Gate::failed; })) {
    return Exit::too_slow;
  }
  if (any_row(record, is_open)) return Exit::not_shown;
  const bool open = record.incomplete || any_row(record, [&](const Result& row) {
                      return !not_shown(record, row).empty();
                    });
  return strict && open ? Exit::not_shown : Exit::agreed;
}

}  // namespace parity
