// The columns and lines that two whole programs add to a CSV file.
#include "parity/error.hpp"
#include "report/files/csv.hpp"
#include "report/programs/views.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

void add_sides(Facts& cells, const std::string& name, const std::string& a, const std::string& b) {
  cells.insert(cells.end(), {{name + "_a", a}, {name + "_b", b}});
}

Facts line_cells(const char* part, const TimeShare* share, const Divergence& divergence) {
  const TimeShare none;
  const TimeShare& time = share != nullptr ? *share : none;
  const auto figure = [&](double value) { return share != nullptr ? exact(value) : ""; };
  const auto count = [&](std::int64_t value) { return share != nullptr ? concat(value) : ""; };
  Facts cells{{"part", part}};
  add_sides(cells, "name", text_cell(join(time.names[0], " + ")),
            text_cell(join(time.names[1], " + ")));
  add_sides(cells, "launches", count(time.launches[0]), count(time.launches[1]));
  add_sides(cells, "part_ms", figure(time.ms[0]), figure(time.ms[1]));
  for (const auto& [role, found] :
       {std::pair<std::string, const std::optional<Site>*>("first", &divergence.first),
        {"suspect", &divergence.suspect},
        {"first_nan", &divergence.first_nan}}) {
    const Site site = found->value_or(Site{});
    const auto launch = [&, found = found](std::size_t side) {
      return !*found || site.launch[side] < 0 ? "" : concat(site.launch[side]);
    };
    add_sides(cells, role + "_kernel", text_cell(site.kernel[0]), text_cell(site.kernel[1]));
    add_sides(cells, role + "_launch", launch(0), launch(1));
    add_sides(cells, role + "_array", text_cell(site.array[0]), text_cell(site.array[1]));
    cells.emplace_back(role + "_distance", *found ? exact(site.distance) : "");
    cells.emplace_back(role + "_rank", *found ? concat(site.rank) : "");
  }
  return cells;
}

}  // namespace

std::vector<Facts> program_cells(const Result& result) {
  if (!result.programs) return {line_cells("", nullptr, {})};
  std::vector<Facts> lines{line_cells("whole", nullptr, result.programs->divergence)};
  for (const TimeShare& share : result.programs->kernels) {
    lines.push_back(line_cells("kernel", &share, {}));
  }
  for (const TimeShare& share : result.programs->outside) {
    lines.push_back(line_cells("outside kernels", &share, {}));
  }
  return lines;
}

}  // namespace parity::report
