#include "measure/checker.hpp"

#include <algorithm>
#include <cmath>

#include "contestant/poison.hpp"
#include "measure/against_reference.hpp"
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

Arrays Checker::execute(Run& run, int round) {
  Arrays outputs = run.execute(round);
  for (const std::string& damage : run.workspace().damaged_guards()) {
    wrong_ = true;
    std::vector<std::string>& faults = result_.faults;
    if (std::count(faults.begin(), faults.end(), damage) == 0) faults.push_back(damage);
  }
  return outputs;
}

void Checker::add(Run& run) {
  const Backend& backend = run.backend();
  const Arrays outputs = execute(run, 0);
  check_repeats(backend, outputs, execute(run, 1));
  (backend.side() == Side::cuda ? cuda_ran_ : kokkos_ran_) = true;

  BackendResult& own = result_.backends[backend.name()];
  own.memory_bytes = static_cast<std::int64_t>(run.workspace().size_bytes());
  if (first_backend_.empty()) {
    first_backend_ = backend.name();
    first_outputs_ = outputs;
  } else if (matches_first(backend.name(), outputs)) {
    own.digest = result_.backends.at(first_backend_).digest;
    return;
  }
  own.digest = digest(outputs);
  check_reference(backend.name(), outputs);
}

void Checker::check_repeats(const Backend& backend, const Arrays& first, const Arrays& second) {
  for (const auto& [name, array] : first) {
    const auto mismatch =
        find_mismatch(array, second.at(name), problem_.outputs.at(name).tolerance);
    if (!mismatch) continue;
    const std::int64_t unwritten = count_unwritten(backend, array, second.at(name));
    if (unwritten > 0) {
      wrong_ = true;
      result_.faults.push_back(concat(backend.name(), " never wrote ", unwritten, " of the ",
                                      array.size(), " elements of '", name, '\''));
    } else if (mismatch->beyond_tolerance == 0) {
      result_.notes.push_back(
          concat(backend.name(), " repeats '", name, "' only within tolerance"));
      continue;
    }
    unrepeatable_ |= mismatch->count > unwritten;
    result_.mismatches.push_back(
        named(*mismatch, name, backend.name() + ", run 1", backend.name() + ", run 2"));
  }
}

bool Checker::matches_first(const std::string& backend, const Arrays& outputs) {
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
      mismatch->nearer_reference = left < right   ? first_backend_
                                   : right < left ? backend
                                                  : "neither";
    }
    result_.mismatches.push_back(named(*mismatch, name, first_backend_, backend));
  }
  return identical;
}

void Checker::check_reference(const std::string& backend, const Arrays& outputs) {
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
          find_mismatch(array, expected->second, fast_math_ ? fast_math_slack : 1);
      if (!mismatch) continue;
      wrong_ = true;
      result_.mismatches.push_back(named(*mismatch, name, backend, "reference"));
    }
    checked += std::min(static_cast<std::int64_t>(covered), array.size());
    total += array.size();
  }
  if (!referenced_) return;
  result_.checked_against = "reference";
  if (checked < total) {
    result_.checked_against += concat(" (", checked, " of ", total, " elements, sampled)");
  }
}

bool Checker::matches_recorded(const RecordedDigests& recorded) {
  const RecordedDigests::Digests* known = recorded.find(scenario_, result_);
  if (known == nullptr) return false;
  const std::string source = concat("CUDA's digest recorded on ", recorded.gpu());
  result_.checked_against += (result_.checked_against.empty() ? "" : " and ") + source;
  const std::string& own = result_.backends.at(first_backend_).digest;
  if (known->inputs != result_.input_digest) {
    result_.faults.push_back(concat("the generated inputs (", result_.input_digest,
                                    ") differ from those behind ", source, " (", known->inputs,
                                    ')'));
  } else if (known->outputs != own) {
    result_.faults.push_back(concat(first_backend_, "'s outputs (", own, ") differ from ", source,
                                    " (", known->outputs, ')'));
  } else {
    return true;
  }
  wrong_ = true;
  return false;
}

void Checker::finish(const RecordedDigests* recorded) {
  const bool tolerant =
      fast_math_ || std::any_of(problem_.outputs.begin(), problem_.outputs.end(),
                                [](const auto& output) { return output.second.tolerance; });
  const bool paired =
      kokkos_ran_ &&
      (cuda_ran_ || (recorded != nullptr && !tolerant && matches_recorded(*recorded)));
  if (unrepeatable_) {
    result_.verdict = Verdict::not_repeatable;
  } else if (wrong_) {
    result_.verdict = Verdict::differs;
  } else if (paired) {
    result_.verdict = tolerant ? Verdict::within_tolerance : Verdict::identical;
  } else {
    result_.verdict = referenced_ ? Verdict::matches_reference : Verdict::unverified;
  }
}

}  // namespace parity
