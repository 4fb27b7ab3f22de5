// The tables and remarks of a report on two whole programs.
#include <algorithm>
#include <cmath>

#include "core/model/add_once.hpp"
#include "parity/error.hpp"
#include "parity/statistics.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/lead.hpp"
#include "report/programs/views.hpp"
#include "report/text/findings.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr std::size_t kernels_on_screen = 5;
constexpr std::size_t arrays_on_screen = 4;
constexpr std::size_t remarks_of_a_kind = 3;

/// The first few, and a count of the rest.
std::string first_few(std::vector<std::string> items) {
  if (items.size() <= arrays_on_screen + 1) return join(items);
  const std::size_t rest = items.size() - arrays_on_screen;
  items.resize(arrays_on_screen);
  return concat(join(items), " and ", rest, " more");
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

void add_site(Grid& grid, const ProgramComparison& programs, const char* role, const Site& site,
              Length length) {
  const auto name = [&](const std::string& text) {
    return or_dash(length == Length::full ? text : brief_name(text));
  };
  for (const std::size_t side : {0, 1}) {
    grid.rows.push_back({side == 0 ? role : "",
                         side == 0 && programs.ranks > 1 ? concat(site.rank) : "",
                         programs.contestants[side], name(site.kernel[side]),
                         site.launch[side] < 0 ? "-" : concat(site.launch[side]),
                         name(site.array[side]), side == 0 ? distance_text(site.distance) : ""});
  }
}

std::string ending_of(const ArrayHistory& array) {
  if (array.ignored) return "ignored";
  if (!array.is_result) return "no result";
  if (array.names[0].empty()) return "holds a result of another's";
  if (array.in_doubt && !array.differs) return name_of(Verdict::cannot_tell);
  if (array.differs) return name_of(Verdict::differs);
  return name_of(ends_apart(&array) ? Verdict::within_tolerance : Verdict::identical);
}

Grid every_array(const ProgramComparison& programs) {
  Grid grid;
  grid.columns = {{"in " + programs.contestants[0]},
                  {"in " + programs.contestants[1]},
                  {"distance at the end", true},
                  {"verdict"},
                  {"what it is in " + programs.contestants[0]},
                  {"in " + programs.contestants[1]}};
  std::vector<const ArrayHistory*> arrays = judged_arrays(programs);
  for (const ArrayHistory& array : programs.arrays) {
    if (!array.is_result || array.names[0].empty()) arrays.push_back(&array);
  }
  for (const ArrayHistory* array : arrays) {
    grid.rows.push_back({or_dash(array->names[0]), or_dash(array->names[1]),
                         array->is_result ? distance_text(array->last_distance) : "",
                         ending_of(*array), about_array(*array, 0), about_array(*array, 1)});
  }
  grid.drop_empty_columns();
  return grid;
}

std::vector<std::string> array_summary(const ProgramComparison& programs) {
  std::vector<std::string> apart;
  for (const ArrayHistory* array : judged_arrays(programs)) {
    if (!ends_apart(array)) continue;
    const double distance = array->last_distance;
    // A buffer with two uses is in two pairs.
    const auto is_namesake = [&](const ArrayHistory& other) {
      return &other != array && other.names[1] == array->names[1];
    };
    const bool shared = std::any_of(programs.arrays.begin(), programs.arrays.end(), is_namesake);
    apart.push_back(
        (shared ? paired_name(programs, array->names) : brief_name(array_name(array->names))) +
        (distance == 0 ? "" : " " + distance_text(distance)));
  }
  std::vector<std::string> alone;
  std::vector<std::string> ignored;
  for (const ArrayHistory& array : programs.arrays) {
    if (array.ignored) {
      ignored.push_back(brief_name(array_name(array.names)));
    } else if (array.names[0].empty() && !array.is_result) {
      alone.push_back(brief_name(array.names[1]));
    }
  }
  std::vector<std::string> lines;
  if (apart.size() > 1) lines.push_back("Apart at the end: " + first_few(apart));
  if (!alone.empty())
    lines.push_back(concat("Only in ", programs.contestants[1], ": ", first_few(alone)));
  if (!ignored.empty()) lines.push_back("Ignored: " + first_few(ignored));
  return lines;
}

std::vector<std::string> time_row(const TimeAccount& account, const TimeLine& line, int decimals) {
  const auto launches = [&](std::size_t side) { return concat(line.launches[side]); };
  const bool counted = line.launches[0] > 0 || line.launches[1] > 0;
  const bool same = line.names[0] == line.names[1];
  return {line.outside ? "outside kernels: " + line.names[1] : or_dash(line.names[1]),
          same ? "" : or_dash(line.names[0]),
          counted ? launches(0) : "",
          counted ? launches(1) : "",
          fixed(line.ms[0], decimals),
          fixed(line.ms[1], decimals),
          (line.lost() > 0 ? "+" : "") + fixed(line.lost(), decimals),
          account.share_of_gap(line)};
}

}  // namespace

Section program_commands(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  Section section;
  for (const std::size_t side : {0, 1}) {
    std::vector<std::string> about;
    if (!programs.kinds[side].empty()) about.push_back(programs.kinds[side]);
    if (programs.ranks > 1) about.push_back(count_of(programs.ranks, "rank"));
    if (programs.runs[side] > 0) about.push_back(count_of(programs.runs[side], "run"));
    section.lines.push_back(concat(programs.contestants[side],
                                   about.empty() ? "" : " (" + join(about) + ")", ": ",
                                   programs.commands[side]));
  }
  return section;
}

Document program_remarks(const Result& result) {
  Section faults{"Faults"};
  Section doubts{"Not shown"};
  Section notes{"Notes"};
  // Another version's findings can be told only in the words that it stored.
  if (result.find(FindingKind::unrecognised) != nullptr) {
    for (const std::string& words : result.faults) faults.verbatim += words + "\n";
    notes.lines = result.notes;
    return {faults, notes};
  }
  for (const auto& same : group_by(result.findings, [](const Finding& f) { return f.kind; })) {
    // The account of time has the causes.
    if (same[0].effect == Effect::cause) continue;
    const Finding* told = finding_in_lead(result);
    for (std::size_t i = told != nullptr && told->kind == same[0].kind ? 1 : 0; i < same.size();
         ++i) {
      const std::string words =
          i < remarks_of_a_kind
              ? sentence(same[i])
              : concat("and ", same.size() - i, " more like that, which --json keeps");
      if (same[i].effect == Effect::fault) {
        faults.verbatim += words + "\n";
      } else {
        (same[i].effect == Effect::doubt ? doubts : notes).lines.push_back(words);
      }
      if (i >= remarks_of_a_kind) break;
    }
  }
  return {faults, doubts, notes};
}

std::vector<std::string> three_sentences(const Result& result) {
  std::vector<std::string> sentences{on_verdict(result), on_blame(result), on_time(result)};
  sentences.erase(std::remove(sentences.begin(), sentences.end(), ""), sentences.end());
  return sentences;
}

Document program_sites(const Result& result, Length length) {
  const ProgramComparison& programs = *result.programs;
  const Divergence& divergence = programs.divergence;
  Document document(1);
  Grid grid;
  grid.columns = {{"where"}, {"rank", true},    {"in"}, {"kernel"}, {"launch", true},
                  {"array"}, {"distance", true}};
  std::vector<std::pair<const char*, const Site*>> sites;
  sites.reserve(divergence.culprits.size());
  for (const Site& culprit : divergence.culprits)
    sites.emplace_back(culprit.confirmed ? "culprit" : "suspect", &culprit);
  if (sites.empty() && divergence.furthest && !passes(result.verdict) &&
      divergence.rounding_only != true) {
    sites.emplace_back("furthest result", &*divergence.furthest);
  }
  if (divergence.first) sites.emplace_back("first difference", &*divergence.first);
  if (divergence.first_nan) sites.emplace_back("first NaN", &*divergence.first_nan);
  if (!divergence.culprits.empty() && !divergence.culprits[0].elements && divergence.furthest &&
      divergence.furthest->elements) {
    sites.emplace_back("furthest result", &*divergence.furthest);
  }
  for (const auto& [role, site] : sites) {
    add_site(grid, programs, role, *site, length);
    // A screen has room for the elements of one site.
    if (site->elements && (length == Length::full || document.size() == 1)) {
      document.push_back({concat("Elements at the ", role), {}, {}, describe(*site->elements)});
    }
  }
  grid.drop_empty_columns();
  document[0].grid = grid;
  return document;
}

Section program_places(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const Divergence& divergence = programs.divergence;
  Section section{"Where to find them"};
  const auto add_kernel = [&](std::size_t side, const std::string& names) {
    for (const auto& [kernel, callers] : programs.launch_places[side]) {
      if (concat(" + ", names, " + ").find(concat(" + ", kernel, " + ")) == std::string::npos)
        continue;
      add_once(section.lines, concat(programs.contestants[side], "'s ", kernel, " is launched in ",
                                     place_text(callers)));
    }
  };
  std::vector<Site> sites = divergence.culprits;
  if (sites.empty() && !passes(result.verdict) && divergence.rounding_only != true &&
      divergence.furthest)
    sites.push_back(*divergence.furthest);
  sites.resize(std::min(sites.size(), remarks_of_a_kind));
  for (const Site& site : sites) {
    for (const std::size_t side : {0, 1}) {
      add_kernel(side, site.kernel[side]);
      const auto is_it = [&](const ArrayHistory& array) {
        return array.names[side] == site.array[side] && !array.types[side].empty();
      };
      const auto array = std::find_if(programs.arrays.begin(), programs.arrays.end(), is_it);
      if (array == programs.arrays.end()) continue;
      add_once(section.lines, concat(programs.contestants[side], "'s ", site.array[side], " is ",
                                     about_array(*array, side)));
    }
  }
  const TimeAccount account = account_of(result, 1);
  if (!programs.kernels.empty() && account.loop.lost() > 0 && !account.level &&
      !account.within_noise)
    add_kernel(1, join(programs.kernels[0].names[1], " + "));
  return section;
}

Section program_arrays(const Result& result, Length length) {
  Section section;
  if (length == Length::full) {
    section.grid = every_array(*result.programs);
  } else {
    section.title = "Arrays";
    section.lines = array_summary(*result.programs);
  }
  return section;
}

Section program_times(const Record& record, const Result& result, Length length) {
  const ProgramComparison& programs = *result.programs;
  const auto& [a, b] = programs.contestants;
  const TimeAccount account = account_of(
      result, length == Length::full ? programs.kernels.size() : kernels_on_screen, length);
  const double longer = std::max(account.loop.ms[0], account.loop.ms[1]);
  Section section;
  if (longer > 0) {
    section.grid.columns = {{"kernel in " + b},      {"in " + a},       {a + " launches", true},
                            {b + " launches", true}, {a + " ms", true}, {b + " ms", true},
                            {"lost", true},          {"of gap", true}};
    // The same decimals in every line, so that they can be seen to add up.
    const int decimals = static_cast<int>(std::clamp(3 - std::floor(std::log10(longer)), 0.0, 6.0));
    std::vector<TimeLine> lines = account.parts;
    const auto in_kernels = [](const TimeLine& line) { return !line.outside; };
    lines.insert(std::partition_point(lines.begin(), lines.end(), in_kernels), account.kernels);
    if (programs.main_loop) lines.push_back({account.loop.names, {}, account.loop.ms});
    for (const TimeLine& line : lines)
      section.grid.rows.push_back(time_row(account, line, decimals));
    lines = account.phases;
    if (!programs.outside.empty()) lines.push_back(account.whole);
    for (const TimeLine& line : lines) {
      section.grid.rows.push_back(time_row(account, {line.names, {}, line.ms}, decimals));
      if (programs.main_loop) section.grid.rows.back().back().clear();
    }
    section.grid.drop_empty_columns();
  }
  const BackendResult* timed = timed_backend(result, b);
  const std::optional<Interval> loop_ratio =
      programs.main_loop ? programs.main_loop->ratio : std::nullopt;
  if (timed != nullptr && result.ratio) {
    section.lines.push_back(concat(
        b, "'s time over ", a, "'s, in ", count_of(timed->samples_ms.size(), "run"),
        " of each: ", loop_ratio ? concat(with_bounds(*loop_ratio), " in the main loop, and ") : "",
        with_bounds(*result.ratio), loop_ratio ? " in the whole run" : ""));
  }
  if (result.gate == Gate::passed) {
    section.lines.push_back(
        "Speed gate" + (record.max_ratio ? " at " + exact(*record.max_ratio) : "") + ": passed");
  } else if (result.gate != Gate::none && result.ratio) {
    const double limit = record.max_ratio.value_or(0);
    const bool is_by_loop = loop_ratio && judge(*loop_ratio, limit) == result.gate;
    section.lines.push_back(
        concat("Speed gate", is_by_loop ? ", on the main loop: " : ": ",
               gate_finding(is_by_loop ? *loop_ratio : *result.ratio, result.gate, limit)));
  } else if (record.max_ratio) {
    section.lines.emplace_back("Speed gate: not applied");
  }
  for (const std::string& cause : result.causes) section.lines.push_back("Why: " + cause);
  return section;
}

Section every_kernel(const Record& record, const Result& result) {
  if (result.programs->kernels.size() <= kernels_on_screen + 1) return {};
  return {"", program_times(record, result, Length::full).grid};
}

Document program_report(const Record& record, const Result& result) {
  Document document{{record.results.size() > 1 ? result.title() : "", {}, three_sentences(result)}};
  append(document, program_sites(result, Length::screen));
  document.push_back(program_times(record, result, Length::screen));
  document.push_back(program_places(result));
  document.push_back(program_arrays(result, Length::screen));
  append(document, program_remarks(result));
  document.push_back(program_commands(result));
  return document;
}

}  // namespace parity::report
