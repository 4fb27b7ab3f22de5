#include "report/files/csv.hpp"

#include <iomanip>

#include "parity/formats.hpp"
#include "report/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {

/// A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe.
std::string text_cell(const std::string& text) {
  std::string cell = printable(one_line(text));
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && first == cell.find_first_of("=+-@")) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return concat(std::quoted(cell, '"', '"'));
}

namespace {

std::string number_cell(double value) { return value > 0 ? exact(value) : ""; }

void add_interval(Facts& cells, const std::string& name, const std::optional<Interval>& interval) {
  const Interval values = interval.value_or(Interval{});
  cells.insert(cells.end(), {{name, number_cell(values.median)},
                             {name + "_low", number_cell(values.low)},
                             {name + "_high", number_cell(values.high)}});
}

/// One result's cells, each with its column's name.
Facts cells_of(const Record& record, const Result& result,
               const std::vector<std::string>& backends) {
  const Environment& environment = record.environment;
  const auto backend_of = [&](const std::string& name) {
    const auto found = result.backends.find(name);
    return found == result.backends.end() ? BackendResult{} : found->second;
  };
  Facts cells{{"case", text_cell(result.name)},
              {"variant", text_cell(result.variant)},
              {"label", text_cell(result.label)},
              {"verdict", name_of(result.verdict)}};
  for (const std::string& name : backends) {
    cells.emplace_back(name + "_ms", number_cell(backend_of(name).median_ms));
  }
  add_interval(cells, "ratio", result.ratio);
  add_interval(cells, "control", result.control);
  cells.emplace_back("gate", result.gate == Gate::none ? "" : name_of(result.gate));
  for (const std::string& name : backends) {
    const BackendResult backend = backend_of(name);
    cells.insert(
        cells.end(),
        {{name + "_ceiling_share", number_cell(backend.ceiling_share.value_or(0))},
         {name + "_ceiling", text_cell(backend.ceiling)},
         {name + "_dispatch_ms", number_cell(backend.dispatch_ms)},
         {name + "_timer", text_cell(backend.timer)},
         {name + "_memory_bytes", backend.digest.empty() ? "" : concat(backend.memory_bytes)},
         {name + "_digest", text_cell(backend.digest)}});
  }
  cells.insert(cells.end(), {{"parameters", text_cell(describe(result.parameters))},
                             {"seed", concat(result.seed)},
                             {"bytes", number_cell(result.bytes)},
                             {"operations", number_cell(result.operations)},
                             {"gpu", text_cell(environment.gpu)},
                             {"kokkos_version", text_cell(environment.kokkos)},
                             {"commit", text_cell(environment.commit)},
                             {"fast_math", environment.fast_math ? "true" : "false"},
                             {"baseline", text_cell(result.baseline)},
                             {"vacuous", result.vacuous ? "true" : "false"},
                             {"incomplete", record.incomplete ? "true" : "false"},
                             {"beware", text_cell(join(caveats(result)))}});
  for (const std::string& name : backends) {
    const BackendResult backend = backend_of(name);
    add_interval(cells, name + "_ratio", backend.ratio);
    cells.emplace_back(name + "_gate", backend.gate == Gate::none ? "" : name_of(backend.gate));
  }
  return cells;
}

}  // namespace
}  // namespace parity::report

std::string parity::to_csv(const Record& record) {
  using namespace report;
  // Always both, so that a script finds the same columns with a GPU and without.
  std::vector<std::string> backends{"cuda", "kokkos"};
  for (const Result& result : record.results) {
    for (const auto& [name, backend] : result.backends) add_once(backends, name);
  }
  const bool has_programs =
      !select(record, [](const Result& r) { return r.programs.has_value(); }).empty();
  const auto lines_of = [&](const Result& result) {
    const Facts own = cells_of(record, result, backends);
    std::vector<Facts> lines = has_programs ? program_cells(result) : std::vector<Facts>(1);
    for (Facts& line : lines) {
      line.insert(line.begin(), own.begin(), own.end());
      // A share of the time repeats only what names its result.
      constexpr std::size_t naming_cells = 3;
      if (&line == lines.data()) continue;
      for (std::size_t i = naming_cells; i < own.size(); ++i) line[i].second.clear();
    }
    return lines;
  };
  const std::vector<Facts> blank = lines_of({});
  std::vector<std::string> cells;
  for (const auto& [name, cell] : blank[0]) cells.push_back(text_cell(name));
  std::string text = join(cells, ",") + "\n";
  for (const Result& result : record.results) {
    for (const Facts& line : lines_of(result)) {
      cells.clear();
      for (const auto& [name, cell] : line) cells.push_back(cell);
      text += join(cells, ",") + "\n";
    }
  }
  return text;
}
