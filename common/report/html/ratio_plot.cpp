#include <cmath>

#include "parity/formats.hpp"
#include "report/facts.hpp"
#include "report/html/canvas.hpp"
#include "report/html/plots.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr double margin = 12;
constexpr double line_height = 15;
constexpr double row_padding = 4;
constexpr double marker_radius = 4.5;
constexpr double value_width = 58;
constexpr std::size_t longest_case_name = 44;

struct Entry {
  std::size_t setup;
  const Result* result;
  Interval ratio;
  std::string contestant;
  std::string panel;  ///< the variant, and the contestant if there are several
};
using Entries = std::vector<Entry>;

/// One case, with a line for each setup that has it.
struct Row {
  std::string name;
  std::vector<std::size_t> setups;
  Entries entries;
  double top = 0;

  double bottom() const { return middle_of_line(setups.size()) - line_height / 2 + row_padding; }
  double middle_of_line(std::size_t line) const {
    return top + row_padding + (static_cast<double>(line) + 0.5) * line_height;
  }
};

std::string row_name(const Entry& entry) {
  std::vector<std::string> marks = caveats(*entry.result);
  if (entry.result->vacuous) marks.emplace_back("vacuous");
  return shortened(case_of(*entry.result), longest_case_name) +
         (marks.empty() ? "" : " (" + shortened(join(marks), longest_case_name) + ")");
}

std::vector<Row> lay_out_rows(const Entries& entries, double top) {
  std::vector<Row> rows;
  for (Entries& same : group_by(entries, [](const Entry& entry) {
         return std::pair(case_of(*entry.result), row_name(entry));
       })) {
    Row row{row_name(same[0]), {}, std::move(same), top};
    for (const Entry& entry : row.entries) add_once(row.setups, entry.setup);
    top = row.bottom();
    rows.push_back(std::move(row));
  }
  return rows;
}

void draw_panel(Canvas& canvas, const Box& box, const std::vector<Row>& rows,
                const Entries& of_variant) {
  const std::string& panel = of_variant[0].panel;
  const std::string who = shortened(in_prose(of_variant[0].contestant), 12);
  std::vector<double> extent{1 - 1.5 * level_margin, 1 + 1.5 * level_margin};
  for (const Entry& entry : of_variant)
    extent.insert(extent.end(), {entry.ratio.low, entry.ratio.high});
  const LogAxis x(extent, box.left, box.right);

  canvas.text({(box.left + box.right) / 2, box.top - 12}, panel, {Anchor::middle, ink, true});
  canvas.rectangle({x(1 - level_margin), box.top, x(1 + level_margin), box.bottom}, "#eef1f4");
  canvas.x_ticks(box, x);
  canvas.line({{x(1), box.top}, {x(1), box.bottom}}, {soft_ink});
  canvas.text({box.left, box.bottom + 29}, "\u2190 " + who + " faster", {Anchor::start, soft_ink});
  canvas.text({box.right, box.bottom + 29}, who + " slower \u2192", {Anchor::end, soft_ink});

  for (const Row& row : rows) {
    for (const auto& [setup, result, ratio, contestant, its_panel] : row.entries) {
      if (its_panel != panel) continue;
      const double y = row.middle_of_line(std::find(row.setups.begin(), row.setups.end(), setup) -
                                          row.setups.begin());
      const Marker marker{setup};
      const Stroke stroke{marker.colour(), 1.3};
      canvas.line({{x(ratio.low), y}, {x(ratio.high), y}}, stroke);
      for (const double end : {x(ratio.low), x(ratio.high)}) {
        if (std::abs(end - x(ratio.median)) < marker_radius) continue;  // it would blur the shape
        canvas.line({{end, y - 5}, {end, y + 5}}, stroke);
      }
      canvas.marker({x(ratio.median), y}, marker, result->title() + ": " + with_bounds(ratio));
      canvas.text({box.right + value_width - 14, y}, fixed(ratio.median, 3),
                  {Anchor::end, ink, ratio.low > 1 + level_margin});
    }
  }
}

/// Draws one or two variants side by side, and returns where the drawing ends.
double draw_panels(Canvas& canvas, const std::vector<Entries>& variants, double top) {
  Entries entries;
  for (const Entries& some : variants) entries.insert(entries.end(), some.begin(), some.end());
  const std::vector<Row> rows = lay_out_rows(entries, top + 26);
  double left = 0;
  for (const Row& row : rows) {
    left = std::max(left, 2 * margin + Canvas::text_width(row.name));
    canvas.text({margin, (row.top + row.bottom()) / 2}, row.name);
  }
  const double width = (page_width - left) / static_cast<double>(variants.size());
  for (const Entries& of_variant : variants) {
    draw_panel(canvas, {left, rows[0].top, left + width - value_width, rows.back().bottom()}, rows,
               of_variant);
    left += width;
  }
  for (const Row& row : rows) {
    canvas.line({{margin, row.top}, {page_width - margin, row.top}}, {faint_ink, 0.6});
  }
  return rows.back().bottom() + 44;
}

double draw_variants(Canvas& canvas, const Entries& entries, double top) {
  auto variants = group_by(entries, [](const Entry& entry) { return entry.panel; });
  // Whatever else there is, direct comes first and has tuned beside it.
  const auto rank = [](const Entries& some) {
    const std::string& variant = some[0].result->variant;
    return variant == "direct" ? 0 : (variant == "tuned" ? 1 : 2);
  };
  std::stable_sort(variants.begin(), variants.end(),
                   [&](const Entries& a, const Entries& b) { return rank(a) < rank(b); });
  for (auto first = variants.begin(); first != variants.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(2, variants.end() - first);
    top = draw_panels(canvas, {first, last}, top);
    first = last;
  }
  return top;
}

}  // namespace

Figure ratio_plot(const std::vector<Setup>& setups) {
  Canvas canvas;
  std::vector<Race> races;
  for (const Setup& setup : setups) {
    for (Race& race : all_races(results_of(setup.record))) races.push_back(std::move(race));
  }
  const auto rivals = [](const Race& race) { return race.contestant + " / " + race.row->baseline; };
  const bool several = group_by(races, rivals).size() > 1;
  const std::string title = ratio_meaning(races) + ", with its 95% interval";
  canvas.text({margin, 16}, title, {Anchor::start, ink, true});
  canvas.text({page_width - margin, 16}, "shaded: within " + percent(level_margin),
              {Anchor::end, soft_ink});
  double top = 36;
  Entries entries;
  for (std::size_t i = 0; i < setups.size(); ++i) {
    const std::size_t before = entries.size();
    for (const Race& race : all_races(results_of(setups[i].record))) {
      entries.push_back({i, race.row, race.ratio, race.contestant,
                         race.row->variant + (several ? ": " + rivals(race) : "")});
    }
    if (entries.size() == before) continue;
    canvas.marker({margin + 5, top}, {i});
    canvas.text({margin + 16, top}, setups[i].label);
    top += line_height + 2;
  }
  if (entries.empty()) return {};

  for (const Role role : {Role::main, Role::fixed_cost, Role::sweep}) {
    Entries of_role;
    std::copy_if(entries.begin(), entries.end(), std::back_inserter(of_role),
                 [&](const Entry& entry) { return role_of(*entry.result) == role; });
    top = draw_variants(canvas, of_role, top);
  }
  return {canvas.finish(page_width, top, title),
          "Each panel has its own logarithmic scale, and a narrow interval hides behind its "
          "marker. A ratio is in bold if its whole interval lies "
          "above " +
              exact(1 + level_margin) + "."};
}

}  // namespace parity::report

std::string parity::to_ratio_svg(const std::vector<Record>& records) {
  using namespace report;
  const Figure figure = ratio_plot(by_setup(records));
  if (!figure.svg.empty()) return printable(figure.svg);
  const std::string words = "No ratio to show: no result has times from two contestants.";
  Canvas canvas;
  canvas.text({margin, 20}, words);
  return canvas.finish(page_width, 40, words);
}
