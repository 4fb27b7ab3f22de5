#include "report/text/explanation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "explain/causes/work.hpp"
#include "parity/error.hpp"
#include "report/text/explanation_phrases.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr std::size_t longest_kernel_name = 48;
constexpr std::size_t most_shown_pairs = 5;

std::string short_duration(double ms) {
  return ms >= 1 ? significant(ms, 3) + " ms" : significant(1000 * ms, 3) + " us";
}

std::string short_count(double count) {
  if (count >= 1e9) return significant(count / 1e9, 3) + " billion";
  return count >= 1e6 ? significant(count / 1e6, 3) + " million" : fixed(count, 0);
}

/// A finding from a file may lack any name or figure.
class CauseWords {
 public:
  explicit CauseWords(const Finding& finding) : finding_(finding) {}

  bool has(const std::string& key) const {
    return finding_.names.count(key) + finding_.figures.count(key) > 0;
  }
  std::string name(const std::string& key) const {
    if (key == "tile") return tile();
    if (key == "where") return where();
    if (key == "newer")
      return has("kokkos") && figure("kokkos") < 502
                 ? " Kokkos 5.2 and later choose a tile of that size themselves."
             : has("kokkos") ? " Or give none: this Kokkos chooses a tile of that size itself."
                             : "";
    const auto found = finding_.names.find(key);
    if (found == finding_.names.end()) return "";
    return key == "kernel" ? shortened(found->second, longest_kernel_name) : found->second;
  }
  double figure(const std::string& key) const {
    const auto found = finding_.figures.find(key);
    return found == finding_.figures.end() ? 0 : found->second;
  }

  std::string fill(const std::string& phrase) const {
    std::string text;
    std::size_t done = 0;
    for (std::size_t open = 0; (open = phrase.find('{', open)) != std::string::npos; ++open) {
      if (phrase[open + 1] == ' ') continue;  // a brace of C++
      const std::size_t close = phrase.find('}', open);
      text += phrase.substr(done, open - done) + value(phrase.substr(open + 1, close - open - 1));
      done = close + 1;
    }
    return text + phrase.substr(done);
  }

 private:
  std::string value(const std::string& key) const {
    const double number = figure(key.substr(1));
    switch (key.front()) {
      case '#': return short_count(number);
      case '~': return fmt::format("{:.3g}", number);
      case '%': return percent(number);
      case '@': return short_duration(number);
      default: return name(key);
    }
  }

  /// Long in the first index, which is the one that neighbouring threads take.
  std::string tile() const {
    std::string extents = figure("rank") > 2 ? "{32, 4, 2" : "{128, 2";
    for (int rank = 4; rank <= std::min(figure("rank"), 6.0); ++rank) extents += ", 1";
    return extents + '}';
  }

  std::string where() const {
    const std::string place = name("place");
    if (place == "start") return fill(" in the first {#width} of dimension {#dimension}");
    if (place == "end") return fill(" in the last {#width} of dimension {#dimension}");
    if (place == "seams") return fill(" beside multiples of {#width} in dimension {#dimension}");
    return place.empty() ? "" : " at its edges";
  }

  const Finding& finding_;
};

/// What is known of a kernel whose slowness has no known cause.
std::string leads(const Finding& finding, const CauseWords& words) {
  std::string text;
  if (words.has("stall"))
    text += words.fill(" Its warps spend {%stalled} of their time on {stall}.");
  std::vector<std::string> titles;
  for (const auto& [key, kind] : finding.names) {
    const CausePhrases* phrases =
        key.rfind("maybe ", 0) == 0 ? phrases_of(finding_kind_named(kind)) : nullptr;
    if (phrases != nullptr) titles.emplace_back(phrases->title);
  }
  if (titles.empty()) return text;
  return text + " It may be one of these, but only counters can tell: " + join(titles, "; ") + '.';
}

std::vector<std::string> kernel_cells(const std::string& side, const KernelProfile& kernel) {
  std::vector<std::string> cells{side,
                                 shortened(kernel.name, longest_kernel_name),
                                 concat(kernel.launches),
                                 join(kernel.grid, "x"),
                                 join(kernel.block, "x"),
                                 concat(kernel.registers),
                                 concat(kernel.local_bytes),
                                 concat(kernel.shared_bytes),
                                 percent(kernel.occupancy),
                                 significant(kernel.device_ms)};
  return cells;
}

/// Adds the pairs that differ most in time, and returns how many more there are.
std::size_t add_kernel_rows(const Result& result, const std::string& contestant, Grid& grid) {
  auto pairs = causes::paired_kernels(result, contestant);
  const auto gap = [](const Both<causes::Kernels>& pair) {
    return std::abs(causes::device_ms(pair[1]) - causes::device_ms(pair[0]));
  };
  std::stable_sort(pairs.begin(), pairs.end(),
                   [&](const auto& a, const auto& b) { return gap(a) > gap(b); });
  const std::size_t shown = std::min(pairs.size(), most_shown_pairs);
  for (std::size_t k = 0; k < shown; ++k) {
    for (const int side : {0, 1}) {
      if (pairs[k][side].empty()) continue;
      grid.rows.push_back(kernel_cells(side == 0 ? result.baseline : contestant,
                                       causes::Work(pairs[k][side]).longest));
    }
  }
  return pairs.size() - shown;
}

}  // namespace

std::string cause_sentence(const Finding& finding) {
  const CausePhrases* phrases = phrases_of(finding.kind);
  if (phrases == nullptr) return finding.kind_name();
  const CauseWords words(finding);
  std::string text = words.fill(phrases->title);
  if (words.has("kernel")) text += words.fill(", in {kernel}");
  if (words.figure("other_kernels") > 0) text += words.fill(" and {#other_kernels} more");
  if (words.has("share")) text += words.fill(": up to {%share} of the gap ({@ms})");
  if (!text.empty()) text += finding.kind == FindingKind::unseen ? ": " : ". ";
  text += words.fill(phrases->evidence) + leads(finding, words);
  const bool in_cuda = words.has("policy") && words.name("policy").empty();
  const std::string remedy = words.fill(
      in_cuda && phrases->cuda_remedy != nullptr ? phrases->cuda_remedy : phrases->remedy);
  return remedy.empty() || text.back() == ' ' ? text + remedy : text + ' ' + remedy;
}

Section explanation(const Result& result) {
  Section section{result.title() + (result.ratio ? ": ratio " + with_bounds(*result.ratio) : "")};
  section.grid.columns = {{"contestant"},     {"kernel"},         {"launches", true},
                          {"grid"},           {"block"},          {"registers", true},
                          {"local B", true},  {"shared B", true}, {"occupancy", true},
                          {"device ms", true}};
  std::size_t left_out = 0;
  for (const auto& [name, backend] : result.backends) {
    if (backend.median_ms == 0 || !backend.profile) continue;
    if (name != result.baseline) left_out += add_kernel_rows(result, name, section.grid);
    const Profile& profile = *backend.profile;
    section.lines.push_back(concat(name, ": launches ", profile.launches, ", copies ",
                                   profile.copies, ", allocations ", profile.allocations,
                                   ", synchronisations ", profile.synchronisations));
  }
  if (left_out > 0) {
    section.lines.insert(section.lines.begin(),
                         concat("and ", left_out, " more, which --json keeps"));
  }
  for (const std::string& cause : result.causes) section.lines.push_back("Why: " + cause);
  return section;
}

}  // namespace parity::report
