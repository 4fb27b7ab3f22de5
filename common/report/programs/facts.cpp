#include "report/programs/facts.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>

#include "parity/error.hpp"
#include "report/facts.hpp"
#include "report/html/plots.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr std::size_t longest_name = 40;

/// Its start can be searched for, and its number tells it from others.
std::string start_of(const std::string& name, std::size_t most) {
  if (name.size() <= most) return name;
  const std::size_t mark = name.rfind('#');
  const std::string end =
      "..." + (name.size() - mark <= 6 && mark != std::string::npos ? name.substr(mark) : "");
  std::size_t kept = most - end.size();
  while (kept > 0 && (name[kept] & 0xc0) == 0x80) --kept;
  return name.substr(0, kept) + end;
}

std::string group_name(const std::vector<std::string>& names, Length length) {
  std::string all = join(names, " + ");
  if (length == Length::full) return all;
  if (names.size() < 2 || all.size() <= longest_name) return brief_name(all);
  const std::string rest = concat(" + ", names.size() - 1, " more");
  return start_of(names[0], longest_name - rest.size()) + rest;
}

TimeLine line_of(const TimeShare& share, bool outside, Length length) {
  return {{group_name(share.names[0], length), group_name(share.names[1], length)},
          share.launches,
          share.ms,
          outside};
}

void add_to(TimeLine& sum, const TimeLine& line) {
  for (const std::size_t side : {0, 1}) {
    if (!line.outside) sum.launches[side] += line.launches[side];
    sum.ms[side] += line.ms[side];
  }
}

/// With too few runs for an interval, it is enough that the two sides' times overlap.
bool is_within_noise(const Result& result) {
  const std::optional<MainLoop>& loop = result.programs->main_loop;
  if (const std::optional<Interval>& ratio = loop ? loop->ratio : result.ratio)
    return ratio->low <= 1 && 1 <= ratio->high;
  Both<double> fastest{};
  Both<double> slowest{};
  for (const std::size_t side : {0, 1}) {
    const BackendResult* timed = timed_backend(result, result.programs->contestants[side]);
    if (timed == nullptr) return false;
    const std::vector<double>& samples = loop ? loop->samples_ms[side] : timed->samples_ms;
    if (samples.empty()) return false;
    fastest[side] = *std::min_element(samples.begin(), samples.end());
    slowest[side] = *std::max_element(samples.begin(), samples.end());
  }
  return fastest[0] <= slowest[1] && fastest[1] <= slowest[0];
}

}  // namespace

Record without_programs(const Record& record) {
  Record rest = record;
  const auto whole = [](const Result& result) { return result.programs.has_value(); };
  rest.results.erase(std::remove_if(rest.results.begin(), rest.results.end(), whole),
                     rest.results.end());
  return rest;
}

std::string distance_text(double distance) {
  if (!std::isfinite(distance)) return "NaN";
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(2);
  if (distance != 0 && distance < 0.01) text << std::scientific << std::setprecision(1);
  text << distance;
  return text.str();
}

std::string brief_name(const std::string& name) {
  const std::string joint = " + ";
  const std::size_t split = name.find(joint);
  if (split != std::string::npos)
    return brief_name(name.substr(0, split)) + joint +
           brief_name(name.substr(split + joint.size()));
  // A functor's type may be followed by a tag, which says more.
  const std::size_t scope = name.rfind("::", name.find('<', name.rfind('/')));
  if (name.size() > longest_name && scope != std::string::npos && scope > name.rfind('/'))
    return start_of(name.substr(scope + 2), longest_name);
  // Kokkos's own kernels have long labels, whose end names the View.
  const std::string own = "Kokkos::";
  return name.rfind(own, 0) == 0 ? shortened(name.substr(own.size()), longest_name)
                                 : start_of(name, longest_name);
}

std::string place_text(const std::string& callers) {
  std::vector<std::string> lines;
  std::istringstream all(callers);
  for (std::string line; std::getline(all, line);) lines.push_back(line);
  return join(lines, " from ");
}

std::string about_array(const ArrayHistory& array, std::size_t side) {
  const std::string& type = array.types[side];
  if (type.empty()) return "";
  const std::int64_t bits = type.size() <= 4 ? std::strtol(type.c_str() + 1, nullptr, 10) : 0;
  return concat(
      bits >= 8 ? concat(array.bytes[side] / (bits / 8), ' ', type)
                : concat(array.bytes[side], " bytes (", type, ')'),
      array.places[side].empty() ? "" : ", allocated in " + place_text(array.places[side]));
}

std::string paired_name(const ProgramComparison& programs, const Both<std::string>& names) {
  if (names[0].empty() || names[0] == names[1]) return brief_name(names[1]);
  const std::string baselines = concat(brief_name(names[0]), " in ", programs.contestants[0]);
  return names[1].empty() ? baselines : concat(brief_name(names[1]), " (", baselines, ")");
}

bool ends_apart(const ArrayHistory* array) { return array->differs || array->last_distance != 0; }

std::vector<const ArrayHistory*> judged_arrays(const ProgramComparison& programs) {
  std::vector<const ArrayHistory*> arrays;
  for (const ArrayHistory& array : programs.arrays) {
    if (array.is_result && !array.names[0].empty()) arrays.push_back(&array);
  }
  const auto order = [](const ArrayHistory* array) {
    return std::pair(std::isnan(array->last_distance) ? HUGE_VAL : array->last_distance,
                     array->differs);
  };
  std::stable_sort(arrays.begin(), arrays.end(),
                   [&](const auto* a, const auto* b) { return order(a) > order(b); });
  return arrays;
}

std::string TimeAccount::share_of_gap(const TimeLine& line) const {
  if (level || within_noise) return "";
  // Adding zero turns -0 into 0.
  return fixed(std::round(100 * line.lost() / loop.lost()) + 0.0, 0) + "%";
}

TimeAccount account_of(const Result& result, std::size_t most_kernels, Length names) {
  const ProgramComparison& programs = *result.programs;
  TimeAccount account;
  std::vector<TimeLine>& parts = account.parts;
  for (const TimeShare& share : programs.kernels) parts.push_back(line_of(share, false, names));

  // A line for the rest would take the room of the one kernel that it hid.
  const bool cut = parts.size() - std::min(parts.size(), most_kernels) > 1;
  TimeLine rest;
  if (cut) {
    std::stable_sort(parts.begin(), parts.end(), [](const TimeLine& a, const TimeLine& b) {
      return std::abs(a.lost()) > std::abs(b.lost());
    });
    rest.names.fill(concat("the other ", parts.size() - most_kernels));
    for (std::size_t i = most_kernels; i < parts.size(); ++i) add_to(rest, parts[i]);
    parts.resize(most_kernels);
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [](const TimeLine& a, const TimeLine& b) { return a.lost() > b.lost(); });
  if (cut) parts.push_back(rest);
  account.kernels.names.fill("all kernels");
  for (const TimeLine& line : parts) add_to(account.kernels, line);

  for (const TimeShare& share : programs.outside) {
    const TimeLine line = line_of(share, true, names);
    const bool is_phase = line.names[0] == set_up_name || line.names[0] == wind_down_name;
    if (share.ms[0] != 0 || share.ms[1] != 0) (is_phase ? account.phases : parts).push_back(line);
  }
  for (const TimeLine& line : parts) add_to(account.loop, line);
  account.whole = account.loop;
  for (const TimeLine& line : account.phases) add_to(account.whole, line);
  account.loop.names.fill("the main loop");
  account.whole.names.fill("the whole run");
  account.level = std::abs(account.loop.lost()) <= level_margin * account.loop.ms[0];
  account.within_noise = is_within_noise(result);
  return account;
}

}  // namespace parity::report
