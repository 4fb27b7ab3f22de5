// The size of a difference says whether it is rounding. If so, the two sides' arithmetic says
// whose; if not, where the elements lie says what went wrong.
#include "explain/causes/different.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/model/pattern.hpp"
#include "parity/error.hpp"

namespace parity::causes {
namespace {

constexpr std::size_t most_inspected_kernels = 12;
/// Up to this many times the limit of rounding, a long sum and a wrong constant look the same.
constexpr double doubtful_factor = 8;
/// A difference has a cause of its own only if it is this much more than a side's from itself.
constexpr double beyond_scatter = 100;

/// Both sides' instructions: as executed by threads if all were counted, and otherwise as written.
struct Arithmetic {
  explicit Arithmetic(const Both<Kernels>& kernels) {
    const auto all = [&](const auto& test) {
      return !kernels[0].empty() && !kernels[1].empty() &&
             std::all_of(kernels[0].begin(), kernels[0].end(), test) &&
             std::all_of(kernels[1].begin(), kernels[1].end(), test);
    };
    seen = all([](const KernelProfile* kernel) { return !kernel->code.empty(); });
    executed = all([](const KernelProfile* kernel) { return kernel->counters.has_value(); });
    for (const int side : {0, 1}) {
      for (const KernelProfile* kernel : kernels[side]) {
        for (const auto& [name, count] : executed ? kernel->counters->by_threads : kernel->code) {
          tallies[side][name] += count * (executed ? kernel->launches : 1);
        }
        reduces |= Dispatch(kernel->symbol).reduces;
      }
    }
  }

  double count(int side, std::initializer_list<const char*> classes) const {
    return count_in(tallies[side], classes);
  }
  /// The side that has these where the other has none, or next to none.
  std::optional<int> only(std::initializer_list<const char*> classes) const {
    for (const int side : {0, 1}) {
      if (count(side, classes) > 20 * count(1 - side, classes)) return side;
    }
    return std::nullopt;
  }

  Both<Tally> tallies;
  bool seen = false;
  bool executed = false;
  bool reduces = false;
};

class Diagnosis {
 public:
  Diagnosis(Both<std::string> sides, const Both<Kernels>& kernels, const Mismatch& mismatch)
      : sides_(std::move(sides)),
        code_(kernels),
        mismatch_(mismatch),
        pattern_(*mismatch.pattern) {}

  Finding find() const {
    if (is_rounding(mismatch_)) return of_rounding().value_or(found(FindingKind::unknown_rounding));
    if (pattern_.movement == "transposed") return found(FindingKind::transposed);
    if (pattern_.movement == "shifted") return shifted();
    if (!pattern_.movement.empty()) return found(FindingKind::permuted);
    if (!pattern_.place.empty()) return at_place();
    if (pattern_.large > 0 && pattern_.coarse == pattern_.large && code_.seen) {
      if (auto cause = contraction(pattern_.digits > float_digits ? "f64" : "f32");
          cause && !precision())
        return *cause;
    }
    // Doubles that went through float, or through one of its fast functions.
    if (pattern_.digits > float_digits && pattern_.distance <= rounding_limit(float_digits)) {
      if (const auto cause = precision()) return *cause;
      if (code_.count(0, {"f32"}) > 0 || !code_.seen) return found(FindingKind::unknown_difference);
    }
    const bool doubtful = pattern_.distance <= doubtful_factor * rounding_limit(pattern_.digits);
    return found(doubtful ? FindingKind::unknown_difference : FindingKind::logic);
  }

 private:
  Finding found(FindingKind kind, int side = 1) const {
    return {kind,
            Effect::cause,
            {{"side", sides_[side]}, {"other", sides_[1 - side]}, {"output", mismatch_.output}},
            {{"distance", pattern_.distance},
             {"large", static_cast<double>(pattern_.large)},
             {"compared", static_cast<double>(mismatch_.compared)}}};
  }

  Finding counted(FindingKind kind, int side, std::initializer_list<const char*> classes) const {
    Finding finding = found(kind, side);
    finding.figures["value"] = code_.count(side, classes);
    finding.figures["against"] = code_.count(1 - side, classes);
    finding.figures["executed"] = code_.executed ? 1 : 0;
    return finding;
  }

  Finding shifted() const {
    Finding finding = found(FindingKind::shifted);
    finding.names["shift"] = join(pattern_.shift);
    return finding;
  }

  Finding at_place() const {
    Finding finding = found(FindingKind::edge);
    finding.names["place"] = pattern_.place;
    finding.figures["dimension"] = pattern_.dimension;
    finding.figures["width"] = static_cast<double>(pattern_.width);
    return finding;
  }

  /// Arithmetic in the other precision than the output's, or a change of it, on one side.
  std::optional<Finding> precision() const {
    if (!code_.seen) return std::nullopt;
    const bool in_floats = pattern_.digits == float_digits;
    const auto side = in_floats ? code_.only({"f64"}) : code_.only({"change of precision"});
    if (!side) return std::nullopt;
    Finding finding =
        counted(FindingKind::precision, *side, {in_floats ? "f64" : "change of precision"});
    finding.names["type"] = in_floats ? "float" : "double";
    return finding;
  }

  /// Fast maths changes floats alone.
  std::optional<Finding> fast_maths() const {
    if (const auto side = code_.only({"approximation"})) {
      return counted(FindingKind::fast_maths, *side, {"approximation"});
    }
    const auto exact = code_.only({"range check"});
    if (!exact) return std::nullopt;
    // Each division of integers has one too.
    const auto special = [&](int side) {
      return code_.count(side, {"special function"}) -
             code_.count(side, {"division 32", "division 64"});
    };
    const double if_divided =
        code_.executed ? special(*exact) - code_.count(*exact, {"range check"}) / 2 : 0;
    return counted(special(1 - *exact) > std::max(if_divided, 0.0) ? FindingKind::fast_maths
                                                                   : FindingKind::reciprocal,
                   1 - *exact, {"range check"});
  }

  /// One side has fused multiply-adds where the other has as many more multiplications.
  std::optional<Finding> contraction(const std::string& type) const {
    const std::string fma = type + " fma";
    const std::string multiply = type + " multiply";
    const auto more = [&](const std::string& kind) {
      return code_.count(1, {kind.c_str()}) - code_.count(0, {kind.c_str()});
    };
    const int side = more(fma) > 0 ? 1 : 0;
    const bool trades =
        more(fma) != 0 && std::abs(more(fma) + more(multiply)) <= std::abs(more(fma)) / 2;
    // Loops unrolled differently spoil the counts of code as written, but not a count of none.
    const bool alone = !code_.executed && code_.only({fma.c_str()}) &&
                       code_.count(1 - side, {multiply.c_str()}) > 0;
    if (!trades && !alone) return std::nullopt;
    return counted(FindingKind::contraction, side, {fma.c_str()});
  }

  std::optional<Finding> order(const std::string& type) const {
    const auto same = [&](const char* operation) {
      const std::string kind = type + operation;
      return code_.count(0, {kind.c_str()}) == code_.count(1, {kind.c_str()});
    };
    const bool tree = code_.reduces || code_.count(0, {"shuffle", "atomic float"}) > 0 ||
                      code_.count(1, {"shuffle", "atomic float"}) > 0;
    if (!tree && !(same(" add") && same(" multiply") && same(" fma"))) return std::nullopt;
    return found(tree ? FindingKind::order_of_reduction : FindingKind::order);
  }

  std::optional<Finding> of_rounding() const {
    if (!code_.seen) return std::nullopt;
    const std::string type = pattern_.digits > float_digits ? "f64" : "f32";
    if (pattern_.digits <= float_digits) {
      if (auto cause = fast_maths()) return cause;
      if (auto cause = precision()) return cause;
    }
    if (auto cause = contraction(type)) return cause;
    return order(type);
  }

  Both<std::string> sides_;
  Arithmetic code_;
  const Mismatch& mismatch_;
  const Pattern& pattern_;
};

Kernels longest_kernels(const Result& row, const std::string& contestant) {
  const auto side = row.backends.find(contestant);
  if (side == row.backends.end() || !side->second.profile) return {};
  Kernels kernels = all_kernels(*side->second.profile);
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](auto* a, auto* b) { return a->device_ms > b->device_ms; });
  kernels.resize(std::min(kernels.size(), most_inspected_kernels));
  return kernels;
}

Both<Kernels> kernels_at(const Result& row, const Site& site) {
  Both<Kernels> kernels;
  for (const int side : {0, 1}) {
    const auto found = row.backends.find(row.programs->contestants[side]);
    if (found == row.backends.end() || !found->second.profile) continue;
    kernels[side] = kernels_named(*found->second.profile, {site.kernel[side]});
  }
  return kernels;
}

/// The culprits first, since they matter more than the rounding that came before them.
std::vector<const Site*> sites_of(const Result& row) {
  const Divergence& divergence = row.programs->divergence;
  std::vector<const Site*> sites;
  sites.reserve(divergence.culprits.size() + 1);
  for (const Site& culprit : divergence.culprits) sites.push_back(&culprit);
  if (divergence.first && (sites.empty() || sites[0]->launch != divergence.first->launch)) {
    sites.push_back(&*divergence.first);
  }
  return sites;
}

/// How a contestant differs from itself, or null.
const Mismatch* own_mismatch(const Result& row, const std::string& contestant) {
  const auto side = row.backends.find(contestant);
  if (side == row.backends.end() || !side->second.repeats) return nullptr;
  const Repeats& repeats = *side->second.repeats;
  const auto& found = repeats.scatter ? repeats.scatter : repeats.with_other_poison;
  return found && found->pattern ? &*found : nullptr;
}

double own_distance(const Result& row, const std::string& contestant) {
  const Mismatch* own = own_mismatch(row, contestant);
  if (own == nullptr) return 0;
  return own->pattern->large > 0 ? std::numeric_limits<double>::infinity() : own->pattern->distance;
}

std::vector<const Mismatch*> mismatches_of(const Result& row, const std::string& contestant) {
  std::vector<const Mismatch*> found;
  for (const Mismatch& mismatch : row.mismatches) {
    const bool between = (mismatch.left == row.baseline && mismatch.right == contestant) ||
                         (mismatch.left == contestant && mismatch.right == row.baseline);
    if (between && mismatch.pattern) found.push_back(&mismatch);
  }
  return found;
}

}  // namespace

Both<Kernels> kernels_behind_difference(const Result& row, const std::string& contestant) {
  Both<Kernels> kernels;
  if (row.programs) {
    for (const Site* site : sites_of(row)) {
      const Both<Kernels> more = kernels_at(row, *site);
      for (const int side : {0, 1}) {
        kernels[side].insert(kernels[side].end(), more[side].begin(), more[side].end());
      }
    }
    return kernels;
  }
  // Machine code says nothing about a difference that is too large for any rounding.
  const std::vector<const Mismatch*> found = mismatches_of(row, contestant);
  const bool small = std::any_of(found.begin(), found.end(), [](const Mismatch* mismatch) {
    return mismatch->pattern->digits > 0 &&
           (mismatch->pattern->distance <= rounding_limit(float_digits) ||
            mismatch->pattern->coarse == mismatch->pattern->large);
  });
  if (small) kernels = {longest_kernels(row, row.baseline), longest_kernels(row, contestant)};
  return kernels;
}

std::vector<Finding> why_unrepeatable(const Result& row, const std::string& contestant) {
  if (own_mismatch(row, contestant) == nullptr) return {};
  const Mismatch& mismatch = *own_mismatch(row, contestant);
  const Pattern& pattern = *mismatch.pattern;
  Finding finding{FindingKind::stray_read,
                  Effect::cause,
                  {{"side", contestant}, {"output", mismatch.output}},
                  {{"large", static_cast<double>(mismatch.count)},
                   {"compared", static_cast<double>(mismatch.compared)},
                   {"distance", pattern.distance}}};
  if (row.backends.at(contestant).repeats->scatter) {
    double atomics = 0;
    for (const KernelProfile* kernel : longest_kernels(row, contestant)) {
      atomics += count_in(kernel->code, {"atomic float"});
    }
    const bool small = pattern.distance <= doubtful_factor * rounding_limit(pattern.digits);
    finding.kind = !small        ? FindingKind::race
                   : atomics > 0 ? FindingKind::float_atomics
                                 : FindingKind::unknown_scatter;
    return {finding};
  }
  if (!pattern.place.empty()) {
    finding.names["place"] = pattern.place;
    finding.figures["dimension"] = pattern.dimension;
    finding.figures["width"] = static_cast<double>(pattern.width);
  }
  // Elements that were never written change with the poison too, and the check has counted those.
  // A few that it counts are just poison that a small addend left as it was.
  const std::map<std::string, std::string> names{{"contestant", contestant},
                                                 {"array", mismatch.output}};
  const bool unwritten =
      std::any_of(row.findings.begin(), row.findings.end(), [&](const Finding& one) {
        return one.kind == FindingKind::never_written && one.names == names &&
               one.figures.count("count") > 0 &&
               2 * one.figures.at("count") > static_cast<double>(mismatch.count);
      });
  if (unwritten)
    finding.kind = pattern.place.empty() ? FindingKind::skipped_elements : FindingKind::edge;
  return {finding};
}

std::vector<Finding> why_different(const Result& row, const std::string& contestant) {
  std::vector<Finding> findings;
  if (row.programs) {
    for (const Site* site : sites_of(row)) {
      if (!site->elements || !site->elements->pattern) continue;
      Finding finding =
          Diagnosis({row.baseline, contestant}, kernels_at(row, *site), *site->elements).find();
      finding.names["kernel"] = site->kernel[1];
      finding.names["output"] = site->array[1];
      findings.push_back(finding);
    }
    return findings;
  }
  const double own = std::max(own_distance(row, row.baseline), own_distance(row, contestant));
  const Both<Kernels> kernels{longest_kernels(row, row.baseline), longest_kernels(row, contestant)};
  for (const Mismatch* mismatch : mismatches_of(row, contestant)) {
    if (own > 0 && mismatch->pattern->distance <= beyond_scatter * own) continue;
    const int left = mismatch->left == row.baseline ? 0 : 1;
    const Finding finding =
        Diagnosis({mismatch->left, mismatch->right}, {kernels[left], kernels[1 - left]}, *mismatch)
            .find();
    const auto same = [&](const Finding& other) { return other.kind == finding.kind; };
    if (std::none_of(findings.begin(), findings.end(), same)) findings.push_back(finding);
  }
  // What is worked out from a wrong output is wrong too, in no pattern of its own.
  const auto vague = [](const Finding& one) {
    return one.kind == FindingKind::logic || one.kind == FindingKind::unknown_rounding ||
           one.kind == FindingKind::unknown_difference;
  };
  const bool placed = std::any_of(findings.begin(), findings.end(), [&](const Finding& one) {
    return !vague(one) && one.figures.at("large") > 0 && one.kind != FindingKind::precision;
  });
  if (placed)
    findings.erase(std::remove_if(findings.begin(), findings.end(), vague), findings.end());
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return a.figures.at("distance") > b.figures.at("distance");
  });
  findings.resize(std::min<std::size_t>(findings.size(), 3));
  return findings;
}

}  // namespace parity::causes
