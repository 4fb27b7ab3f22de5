#include "cli/programs/fetched_elements.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <utility>

#include "parity/difference.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"
#include "programs/lineup/elements.hpp"

namespace parity::cli {
namespace {

using programs::Blame;
using programs::Moment;

std::string dump_of(const Blame& blame, const Moment& moment) {
  return trace::dump_name(blame.site.rank, moment.allocation, moment.step, moment.before);
}

std::optional<Array> read_dump(const std::string& path, trace::Element element) {
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(path, absent);
  if (absent) return std::nullopt;
  const Type type = element == trace::Element::f64   ? Type::f64
                    : element == trace::Element::f32 ? Type::f32
                                                     : Type::i32;
  require_host_memory(2.0 * static_cast<double>(bytes), "a blamed array");
  Array array(type, {static_cast<std::int64_t>(bytes / size_of(type))});
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(array.bytes()),
            static_cast<std::streamsize>(array.size_bytes()));
  return file ? std::optional(array) : std::nullopt;
}

/// By "after" and "before", where both sides have them.
using Moments = std::map<std::string, Both<Array>>;

Moments read_moments(const Blame& blame, const Both<std::string>& folders) {
  Moments moments;
  for (const auto& [when, sides] : {std::pair("after", blame.after), {"before", blame.before}}) {
    Both<std::optional<Array>> arrays;
    for (const int side : programs::both_sides) {
      if (!sides[side]) continue;
      arrays[side] =
          read_dump(folders[side] + '/' + dump_of(blame, *sides[side]), blame.elements[side]);
    }
    if (!arrays[0] || !arrays[1]) continue;
    for (const int side : programs::both_sides) {
      moments[when][side] = blame.elements[0] == blame.elements[1]
                                ? *arrays[side]
                                : arrays[side]->converted(Type::f64, blame.site.array[side]);
    }
  }
  return moments;
}

/// Gives both sides one shape, if their layouts can be told.
bool overlay_moments(const Blame& blame, Moments& moments) {
  if (moments.count("after") == 0) return false;
  std::vector<Both<Array>> all;
  for (const auto& [when, arrays] : moments) {
    for (const int side : programs::both_sides) {
      if (arrays[side].size() != moments["after"][side].size()) return false;
    }
    all.push_back(arrays);
  }
  const bool alike = all[0][0].size() == all[0][1].size();
  if (alike && blame.by_position) return true;
  const std::optional<programs::Overlay> overlay = programs::find_overlay(all);
  if (!overlay) return false;
  for (auto& [when, arrays] : moments) {
    for (const int side : programs::both_sides) arrays[side] = overlay->gather(side, arrays[side]);
  }
  return true;
}

/// Among many that differ by rounding, the element to show is the first that stands out.
std::optional<Mismatch> mismatch_of(const Both<Array>& arrays) {
  std::optional<Mismatch> mismatch = find_mismatch(arrays[0], arrays[1]);
  if (!mismatch || is_rounding(*mismatch)) return mismatch;
  const double outstanding = std::min(mismatch->max_absolute / 1000, 1e300);
  mismatch = find_mismatch(arrays[0], arrays[1], Tolerance{0, outstanding, 0});
  if (mismatch) mismatch->beyond_tolerance = mismatch->count;
  return mismatch;
}

std::int64_t large_differences(const std::optional<Mismatch>& mismatch) {
  return mismatch && mismatch->pattern ? mismatch->pattern->large : 0;
}

/// The norm of the first array, and that of the difference.
std::pair<double, double> norms_of(const Both<Array>& arrays) {
  long double own = 0;
  long double apart = 0;
  for (std::int64_t index = 0; index < arrays[0].size(); ++index) {
    const long double value = arrays[0].value(index);
    const long double difference = value - arrays[1].value(index);
    own += value * value;
    apart += difference * difference;
  }
  return {std::sqrt(own), std::sqrt(apart)};
}

/// The distance, if the launch parted elements that had agreed, by far more than the sums showed.
std::optional<double> distance_by_moving(const Blame& blame, const Both<std::string>& folders) {
  constexpr double far_more = 1000;
  Moments moments = read_moments(blame, folders);
  if (!overlay_moments(blame, moments) || moments.count("before") == 0) return std::nullopt;
  const Both<Array>& before = moments["before"];
  const Both<Array>& after = moments["after"];
  const std::int64_t moved = large_differences(find_mismatch(after[0], after[1]));
  if (moved == 0 || large_differences(find_mismatch(before[0], before[1])) > 0) return std::nullopt;
  // Zeros fit any overlay, so then most of the new values must vouch for it.
  if (norms_of(before).first == 0 && 2 * moved > after[0].size()) return std::nullopt;
  const auto [norm, apart] = norms_of(after);
  if (apart > far_more * blame.site.distance * norm) return apart / norm;
  return std::nullopt;
}

template <class Test>
void drop_findings(std::vector<Finding>& findings, const Test& test) {
  findings.erase(std::remove_if(findings.begin(), findings.end(), test), findings.end());
}

/// The suspect may only be the first kernel whose sums show that another moved values.
void blame_mover(programs::RankComparison& found, const Both<std::string>& folders) {
  for (const Blame& mover : found.movers) {
    const std::optional<double> distance = distance_by_moving(mover, folders);
    if (!distance) continue;
    found.suspect.emplace(mover).site.distance = *distance;
    if (!found.first || found.first->progress > mover.progress) found.first = found.suspect;
    return drop_findings(found.findings, programs::is_about_suspect);
  }
}

/// Elements that a launch leaves further apart than rounding would.
struct Apart {
  std::int64_t all = 0;
  std::int64_t in_margin = 0;  ///< where one side has zero
};

std::optional<Apart> count_apart(const Blame& blame, const Both<std::string>& folders) {
  Moments moments = read_moments(blame, folders);
  if (!overlay_moments(blame, moments)) return std::nullopt;
  const auto& [a, b] = moments["after"];
  const double typical = norms_of({a, a}).first / std::sqrt(static_cast<double>(a.size()));
  const double rounding = 1000 * std::max(programs::epsilon_of(blame.elements[0]),
                                          programs::epsilon_of(blame.elements[1]));
  Apart apart;
  for (std::int64_t index = 0; index < a.size(); ++index) {
    const long double left = a.value(index);
    const long double right = b.value(index);
    if (std::abs(left - right) <= rounding * (std::abs(left) + typical)) continue;
    ++apart.all;
    apart.in_margin += left == 0 || right == 0 ? 1 : 0;
  }
  return apart;
}

/// The writer is wrong if more than its margin differs, and the reader if far more of its elements
/// differ than the margin could reach.
void choose_origin(programs::RankComparison& found, const Both<std::string>& folders) {
  constexpr std::int64_t widest_stencil = 27;
  if (found.suspect || found.origins.empty()) return;
  const std::optional<Apart> written = count_apart(found.origins[0], folders);
  const std::optional<Apart> read = count_apart(found.origins[1], folders);
  if (!written || written->all == 0) return;
  if (written->all > written->in_margin) {
    found.suspect = found.origins[0];
  } else if (read && read->all > widest_stencil * written->all) {
    found.suspect = found.origins[1];
  } else {
    return;
  }
  drop_findings(found.findings,
                [](const Finding& one) { return one.kind == FindingKind::two_origins; });
}

int write_moments(const Moments& moments, const std::string& folder) {
  int files = 0;
  for (const auto& [when, arrays] : moments) {
    for (const int side : programs::both_sides) {
      write_npy(concat(folder, '/', programs::program_names[side], '-', when, ".npy"),
                arrays[side]);
      ++files;
    }
  }
  return files;
}

}  // namespace

std::string dumps_wanted(const programs::RankComparison& found, int side) {
  std::vector<std::optional<Blame>> blames = {found.suspect, found.first, found.first_nan};
  blames.insert(blames.end(), found.movers.begin(), found.movers.end());
  blames.insert(blames.end(), found.origins.begin(), found.origins.end());
  std::vector<std::string> names;
  for (const std::optional<Blame>& blame : blames) {
    if (!blame) continue;
    for (const std::optional<Moment>& moment : {blame->before[side], blame->after[side]}) {
      if (moment) names.push_back(dump_of(*blame, *moment));
    }
  }
  return join(names, " ");
}

void add_elements(TracedRow& traced, const Both<std::string>& folders,
                  const std::string& npy_folder) {
  blame_mover(traced.found, folders);
  choose_origin(traced.found, folders);
  bool is_chief = true;
  for (auto* blame : {&traced.found.suspect, &traced.found.first, &traced.found.first_nan}) {
    if (!*blame) continue;
    Site& site = (*blame)->site;
    Moments moments = read_moments(**blame, folders);
    if (overlay_moments(**blame, moments)) site.elements = mismatch_of(moments["after"]);
    if (site.elements) {
      site.elements->output = site.array[1];
      site.elements->left = programs::program_names[0];
      site.elements->right = programs::program_names[1];
    }
    if (!std::exchange(is_chief, false)) continue;
    std::vector<Finding>& findings = traced.row.findings;
    if (!site.elements) {
      findings.push_back(
          {FindingKind::elements_not_compared, Effect::note, {{"array", site.array[1]}}});
    }
    // A wrong number from a reduction would reach most elements.
    if (site.elements && 2 * site.elements->count < site.elements->compared) {
      drop_findings(traced.found.findings,
                    [](const Finding& one) { return one.kind == FindingKind::after_reduction; });
    }
    if (npy_folder.empty()) continue;
    const int files = write_moments(moments, npy_folder);
    findings.push_back({FindingKind::dumped,
                        files > 0 ? Effect::note : Effect::doubt,
                        {{"folder", npy_folder}},
                        {{"files", files}}});
  }
}

}  // namespace parity::cli
