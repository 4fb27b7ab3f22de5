#include "parity/formats.hpp"
#include "report/html/answer.hpp"
#include "report/html/plots.hpp"
#include "report/markup.hpp"
#include "report/portability.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr const char* page_template = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Parity: {{subject}} compared</title>
<style>
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 900px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1rem; color: #595959; margin: 0; }
#answer { font-size: 1.35rem; line-height: 1.35; margin: .5rem 0 1rem; white-space: pre-line; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; border-bottom: 2px solid; }
h3 { font-size: 1.05rem; margin: 1.4rem 0 .4rem; }
h4 { font-size: .9rem; margin: 1.2rem 0 .3rem; }
h2, h3, h4 { break-after: avoid; }
h3, h4, li, #answer { overflow-wrap: anywhere; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 13px;
        font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .2em .9em .2em 0; }
th { border-bottom: 1px solid; vertical-align: bottom; }
td { border-bottom: 1px solid #dedede; }
td.short { white-space: nowrap; }
td.long { overflow-wrap: anywhere; min-width: 11em; }
.number { text-align: right; }
td.alarm { font-weight: bold; color: #a32a00; }
td.alarm::before { content: "\d7\a0"; }
ul { font-size: 13px; margin: .4rem 0; padding-left: 1.2em; }
pre { font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; background: #f4f5f6;
      border-left: 3px solid #595959; padding: .6em .8em; }
figure { margin: .6rem 0; }
figcaption { font-size: 13px; color: #595959; }
svg { display: block; max-width: 100%; height: auto; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(310px, 1fr)); gap: 0 20px; }
tr, figure, pre, .part { break-inside: avoid; }
@page { margin: 14mm; }
@media print {
  body { margin: 0; padding: 0; max-width: none; }
  #answer { font-size: 1.15rem; }
  table, ul, pre, figcaption { font-size: 10px; }
  .table { overflow: visible; }
  svg { max-height: 235mm; }
}
</style>
</head>
<body>
<h1>Parity: {{subject}} compared</h1>
<p id="answer">{{answer}}</p>
{{{body}}}</body>
</html>
)";

constexpr const char* chapter_template = R"(<section id="{{id}}">
<h2>{{title}}</h2>
{{{body}}}</section>
)";

constexpr const char* section_template = R"(<div{{#whole}} class="part"{{/whole}}>
{{#title}}
<h4>{{title}}</h4>
{{/title}}
{{#rows}}
<div class="table"><table>
<thead><tr>{{{headings}}}</tr></thead>
<tbody>
{{{rows}}}</tbody>
</table></div>
{{/rows}}
{{#lines}}
<ul>{{{lines}}}</ul>
{{/lines}}
{{#verbatim}}
<pre>{{verbatim}}</pre>
{{/verbatim}}
</div>
)";

constexpr const char* figure_template = R"(<figure>
{{{svg}}}{{#caption}}<figcaption>{{caption}}</figcaption>{{/caption}}</figure>
)";

/// Longer cells may wrap, and longer tables may run over a page.
constexpr std::size_t longest_unbroken_cell = 22;
constexpr std::size_t longest_unbroken_table = 14;

std::string cell_class(const Column& column, const std::string& cell) {
  if (column.numeric) return "number short";
  for (const Verdict verdict :
       {Verdict::differs, Verdict::not_repeatable, Verdict::cannot_tell, Verdict::failed}) {
    if (cell == name_of(verdict)) return "alarm short";
  }
  return width_of(cell) <= longest_unbroken_cell ? "short" : "long";
}

std::string render(const Section& section) {
  if (section.empty()) return "";
  const Grid& grid = section.grid;
  std::string headings;
  for (const Column& column : grid.columns) {
    headings += fill(R"(<th scope="col"{{#number}} class="number"{{/number}}>{{text}}</th>)",
                     {{"number", column.numeric ? "yes" : ""}, {"text", column.heading}});
  }
  std::string rows;
  for (const auto& row : grid.rows) {
    rows += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      rows += fill(R"(<td class="{{class}}">{{text}}</td>)",
                   {{"class", cell_class(grid.columns[i], row[i])}, {"text", row[i]}});
    }
    rows += "</tr>\n";
  }
  std::string lines;
  for (const std::string& line : section.lines)
    lines += fill("<li>{{text}}</li>", {{"text", line}});
  return fill(section_template, {{"whole", grid.rows.size() <= longest_unbroken_table ? "yes" : ""},
                                 {"title", section.title},
                                 {"headings", headings},
                                 {"rows", rows},
                                 {"lines", lines},
                                 {"verbatim", section.verbatim}});
}

std::string render(const Figure& figure) {
  if (figure.svg.empty()) return "";
  return fill(figure_template, {{"svg", figure.svg}, {"caption", figure.caption}});
}

template <class Part>
std::string render(const std::vector<Part>& parts) {
  std::string html;
  for (const Part& part : parts) html += render(part);
  return html;
}

std::string chapter(const char* id, const char* title, const std::string& body) {
  return body.empty() ? "" : fill(chapter_template, {{"id", id}, {"title", title}, {"body", body}});
}

/// What `part` makes of each setup, under the setup's name if there are several.
std::string for_each_setup(const std::vector<Setup>& setups, std::string (*part)(const Record&)) {
  std::string html;
  for (const Setup& setup : setups) {
    const std::string body = part(setup.record);
    if (body.empty()) continue;
    if (setups.size() > 1) html += fill("<h3>{{label}}</h3>\n", {{"label", setup.label}});
    html += body;
  }
  return html;
}

std::string times_part(const Record& record) {
  return render(result_tables(record)) +
         render(Document{gate(record), dispatch_times(record), notes(record)});
}

std::string sweeps_part(const std::vector<Setup>& setups) {
  return fill(R"({{#plots}}<div class="plots">{{{plots}}}</div>{{/plots}})",
              {{"plots", render(sweep_plots(setups))}});
}

/// The chapters on each row of two whole programs. Adds their leading sentences to `answers`.
std::string program_chapters(const std::vector<Setup>& setups, std::vector<std::string>& answers) {
  std::string commands;
  std::string parting;
  std::string time;
  std::string arrays;
  std::string kernels;
  for (const Setup& setup : setups) {
    for (const Result& result : setup.record.results) {
      if (!result.programs) continue;
      const bool alone = setups.size() == 1 && setup.record.results.size() == 1;
      const std::string title = alone ? "" : case_of(result) + " on " + setup.label;
      const auto titled = [&](const std::string& body) {
        return alone || body.empty() ? body
                                     : fill("<h3>{{title}}</h3>\n", {{"title", title}}) + body;
      };
      answers.push_back((alone ? "" : title + ":\n") + join(three_sentences(result), "\n"));
      commands += titled(render(program_commands(result)) + render(program_remarks(result)));
      parting +=
          titled(render(own_error_plot(result)) + render(distance_plot(result)) +
                 render(program_sites(result, Length::full)) + render(program_places(result)));
      time += titled(render(gap_plot(result)) +
                     render(program_times(setup.record, result, Length::screen)));
      kernels += titled(render(every_kernel(setup.record, result)));
      arrays +=
          titled(render(distance_panels(result)) + render(program_arrays(result, Length::full)));
    }
  }
  return commands + chapter("parting", "Where they part", parting) +
         chapter("time", "Where the time goes", time) + chapter("arrays", "Arrays", arrays) +
         chapter("kernels", "Every kernel", kernels);
}

std::string command_part(const Record& record) {
  const std::string& command = record.environment.command;
  return command.empty() ? "" : render(Section{"", {}, {}, command + "\n"});
}

/// A column for each setup.
Section environments(const std::vector<Setup>& setups) {
  Section section;
  section.grid.columns = {{"property"}};
  auto& rows = section.grid.rows;
  for (const Setup& setup : setups) {
    const Environment& environment = setup.record.environment;
    Facts facts = setup_of(environment);
    for (const auto& [name, value] : ceilings_of(environment)) {
      facts.emplace_back(name + " ceiling", value);
    }
    facts.emplace_back("date", environment.date);
    section.grid.columns.push_back({setup.label});
    for (std::size_t i = 0; i < facts.size(); ++i) {
      if (i == rows.size()) rows.push_back({facts[i].first});
      rows[i].push_back(facts[i].second);
    }
  }
  const auto is_blank = [](const std::vector<std::string>& row) {
    return std::all_of(row.begin() + 1, row.end(), [](const auto& cell) { return cell.empty(); });
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_blank), rows.end());
  return section;
}

}  // namespace
}  // namespace parity::report

std::string parity::to_html(const std::vector<Record>& records) {
  using namespace report;
  const std::vector<Setup> all = by_setup(records);
  std::vector<std::string> answers;
  const std::string programs = program_chapters(all, answers);
  std::vector<Setup> setups;
  for (const Setup& setup : all) {
    Record rest = without_programs(setup.record);
    if (!rest.results.empty() || setup.record.results.empty()) {
      setups.push_back({setup.label, std::move(rest)});
    }
  }
  const bool only_programs = setups.empty() && !answers.empty();
  if (!only_programs) answers.push_back(answer(setups));
  const std::string body =
      programs + render(summary(setups)) + chapter("ratios", "Ratios", render(ratio_plot(setups))) +
      chapter("results", "Results",
              render(times_side_by_side(setups)) + for_each_setup(setups, times_part)) +
      chapter("portability", "Performance portability", render(portability(setups))) +
      chapter("roofline", "Roofline",
              for_each_setup(setups, [](const Record& r) { return render(roofline(r)); })) +
      chapter("sweeps", "Time against size", sweeps_part(setups)) +
      chapter("causes", "Causes",
              for_each_setup(setups, [](const Record& r) { return render(explanations(r)); })) +
      chapter("mismatches", "Mismatches",
              for_each_setup(setups, [](const Record& r) { return render(mismatches(r)); })) +
      chapter("environment", "Environment", render(environments(all))) +
      chapter("commands", "To repeat it", for_each_setup(all, command_part));
  return printable(
      fill(page_template, {{"subject", only_programs ? "two programs" : "CUDA and Kokkos"},
                           {"answer", join(answers, "\n\n")},
                           {"body", body}}));
}
