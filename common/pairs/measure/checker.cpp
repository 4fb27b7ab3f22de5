#include "pairs/measure/checker.hpp"

#include <algorithm>
#include <cmath>

#include "pairs/contestant/poison.hpp"
#include "pairs/measure/against_reference.hpp"
#include "pairs/measure/vacuity.hpp"
#include "parity/difference.hpp"

namespace parity {
namespace {

// Approximate division and square roots err by a few ULPs where exact ones err by half of one.
constexpr double fast_math_slack = 8;

Mismatch named(Mismatch mismatch, std::string output, std::string left, std::string right) {
  mismatch.output = std::move(output);
  mismatch.left = std::move(left);
  mismatch.right = std::move(right);
  return mismatch;
}

std::int64_t count_unwritten(const Backend& backend, const Array& first, const Array& second) {
  const std::size_t width = size_of(first.type());
  const auto poisoned = [&](const Array& array, std::int64_t index, int round) {
    const std::byte* element = array.bytes() + index * width;
    return std::all_of(element, element + width,
                       [&](std::byte value) { return value == poison_of(backend, round); });
  };
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < first.size(); ++i) {
    if (poisoned(first, i, 0) && poisoned(second, i, 1)) ++count;
  }
  return count;
}

std::vector<Expected> counted(std::vector<Expected> expected, const Output& output) {
  const auto is_masked = [&mask = output.mask](const Expected& element) {
    return mask && element.index >= 0 && element.index < mask->size() &&
           mask->bytes()[element.index] == std::byte{0};
  };
  expected.erase(std::remove_if(expected.begin(), expected.end(), is_masked), expected.end());
  return expected;
}

}  // namespace

std::optional<Tolerance> Checker::tolerance_of(const std::string& name, const Array& values) const {
  const std::optional<Tolerance>& stated = problem_.outputs.at(name).tolerance;
  if (stated || !fast_math_ || !is_float(values.type())) return stated;
  // Half the digits of the largest element, since sums cancel.
  const double largest = visit_type(values.type(), [&](auto element) {
    const auto* data = values.data<decltype(element)>();
    double found = 0;
    for (std::int64_t i = 0; i < values.size(); ++i)
      found = std::max(found, std::abs(1.0 * data[i]));
    return found;
  });
  return Tolerance{0, largest * (values.type() == Type::f32 ? 0x1p-12 : 0x1p-26), 0};
}

void Checker::add_fault(Finding fault) {
  wrong_ = true;
  fault.effect = Effect::fault;
  std::vector<Finding>& findings = result_.findings;
  const bool known = std::any_of(findings.begin(), findings.end(), [&](const Finding& earlier) {
    return earlier.kind == fault.kind && earlier.names == fault.names;
  });
  if (!known) findings.push_back(std::move(fault));
}

Arrays Checker::execute(Run& run, int round) {
  Arrays outputs = run.execute(round);
  for (const auto& [buffer, place] : run.workspace().overruns()) {
    add_fault({FindingKind::overrun,
               {},
               {{"contestant", run.name()}, {"array", buffer}, {"place", place}}});
  }
  return outputs;
}

void Checker::add(Run& run) {
  const Backend& backend = run.backend();
  const bool is_baseline = result_.backends.empty();
  Arrays idle;
  if (is_baseline && !is_edge_ && run.workspace().starts_with_results()) {
    run.reset();
    idle = run.download();
  }
  const Arrays outputs = execute(run, 0);
  check_repeats(run, outputs, execute(run, 1));
  const bool is_variants_own = run.name() == backend.name();
  ran_own_kokkos_ |= is_variants_own && backend.side() == Side::kokkos;
  sources_.insert(is_variants_own ? concat("side ", static_cast<int>(backend.side())) : run.name());

  BackendResult& own = result_.backends[run.name()];
  own.memory_bytes = static_cast<std::int64_t>(run.workspace().size_bytes());
  own.processor = backend.on_gpu() ? "gpu" : "host";
  if (is_baseline) {
    result_.baseline = run.name();
    first_outputs_ = outputs;
    vacuity_ = find_vacuity(problem_, outputs, idle, is_edge_);
  } else if (matches_first(run.name(), outputs)) {
    own.digest = result_.backends.at(result_.baseline).digest;
    return;
  }
  own.digest = digest(outputs);
  check_reference(run.name(), outputs);
}

void Checker::check_repeats(const Run& run, const Arrays& first, const Arrays& second) {
  for (const auto& [name, array] : first) {
    const auto mismatch =
        find_mismatch(array, second.at(name), problem_.outputs.at(name).tolerance);
    if (!mismatch) continue;
    const std::int64_t unwritten = count_unwritten(run.backend(), array, second.at(name));
    const std::map<std::string, std::string> names{{"contestant", run.name()}, {"array", name}};
    if (unwritten > 0) {
      add_fault(
          {FindingKind::never_written, {}, names, {{"count", unwritten}, {"size", array.size()}}});
    } else if (mismatch->beyond_tolerance == 0) {
      result_.findings.push_back({FindingKind::repeats_within_tolerance, Effect::note, names});
      continue;
    }
    unrepeatable_ |= mismatch->count > unwritten;
    result_.mismatches.push_back(
        named(*mismatch, name, run.name() + ", run 1", run.name() + ", run 2"));
  }
}

bool Checker::matches_first(const std::string& contestant, const Arrays& outputs) {
  bool identical = true;
  for (const auto& [name, array] : outputs) {
    const Array& first = first_outputs_.at(name);
    auto mismatch = find_mismatch(first, array, tolerance_of(name, first));
    if (!mismatch) continue;
    identical = false;
    wrong_ |= mismatch->beyond_tolerance > 0;
    const auto expected = reference_.find(name);
    if (expected != reference_.end()) {
      const long double left = distance(first, expected->second);
      const long double right = distance(array, expected->second);
      mismatch->nearer_reference = left < right   ? result_.baseline
                                   : right < left ? contestant
                                                  : "neither";
    }
    if (const std::optional<Array>& mask = problem_.outputs.at(name).mask) {
      mismatch->compared -= std::count(mask->bytes(), mask->bytes() + mask->size(), std::byte{0});
    }
    result_.mismatches.push_back(named(*mismatch, name, result_.baseline, contestant));
  }
  return identical;
}

void Checker::check_reference(const std::string& contestant, const Arrays& outputs) {
  const Reference audit = scenario_.audit ? scenario_.audit(problem_, outputs) : Reference{};
  std::int64_t checked = 0;
  std::int64_t total = 0;
  for (const auto& [name, array] : outputs) {
    std::size_t covered = 0;
    for (const Reference* source : {&reference_, &audit}) {
      const auto expected = source->find(name);
      if (expected == source->end()) continue;
      referenced_ = true;
      covered = std::max(covered, expected->second.size());
      const auto mismatch =
          find_mismatch(array, counted(expected->second, problem_.outputs.at(name)),
                        fast_math_ ? fast_math_slack : 1);
      if (!mismatch) continue;
      wrong_ = true;
      result_.mismatches.push_back(named(*mismatch, name, contestant, "reference"));
    }
    checked += std::min(static_cast<std::int64_t>(covered), array.size());
    total += array.size();
  }
  if (!referenced_) return;
  result_.checked_against = "reference";
  result_.sampled = checked < total;
  if (result_.sampled) {
    result_.checked_against += concat(" (", checked, " of ", total, " elements, sampled)");
  }
}

bool Checker::matches_recorded(const RecordedDigests& recorded) {
  const RecordedDigests::Digests* known = recorded.find(scenario_, result_);
  if (known == nullptr) return false;
  const std::string source = concat("CUDA's digest recorded on ", recorded.gpu());
  result_.checked_against += (result_.checked_against.empty() ? "" : " and ") + source;
  const std::string& own = result_.backends.at(result_.baseline).digest;
  const bool same_inputs = known->inputs == result_.input_digest;
  if (same_inputs && known->outputs == own) return true;
  add_fault(
      {same_inputs ? FindingKind::outputs_not_as_recorded : FindingKind::inputs_not_as_recorded,
       {},
       {{"contestant", result_.baseline},
        {"gpu", recorded.gpu()},
        {"own", same_inputs ? own : result_.input_digest},
        {"recorded", same_inputs ? known->outputs : known->inputs}}});
  return false;
}

void Checker::finish(const RecordedDigests* recorded) {
  const bool tolerant =
      fast_math_ || std::any_of(problem_.outputs.begin(), problem_.outputs.end(),
                                [](const auto& output) { return output.second.tolerance; });
  const bool paired = sources_.size() > 1 || (ran_own_kokkos_ && recorded != nullptr && !tolerant &&
                                              matches_recorded(*recorded));
  if (unrepeatable_) {
    result_.verdict = Verdict::not_repeatable;
  } else if (wrong_) {
    result_.verdict = Verdict::differs;
  } else if (paired) {
    result_.verdict = tolerant ? Verdict::within_tolerance : Verdict::identical;
  } else {
    result_.verdict = referenced_ ? Verdict::matches_reference : Verdict::unverified;
  }
  result_.vacuous = passes(result_.verdict) && !vacuity_.empty();
  if (result_.vacuous) {
    result_.findings.insert(result_.findings.end(), vacuity_.begin(), vacuity_.end());
  }
}

}  // namespace parity
