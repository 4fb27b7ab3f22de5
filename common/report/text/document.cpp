#include "report/text/document.hpp"

#include <string_view>

#include "report/text/words.hpp"

namespace parity::report {
namespace {

std::vector<std::string> headings_of(const Grid& grid) {
  std::vector<std::string> headings;
  headings.reserve(grid.columns.size());
  for (const Column& column : grid.columns) headings.push_back(column.heading);
  return headings;
}

std::string aligned(const Grid& grid) {
  std::vector<std::vector<std::string>> rows = grid.rows;
  rows.insert(rows.begin(), headings_of(grid));
  std::vector<std::size_t> widths(grid.columns.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += grid.columns[i].numeric ? padding + one_line(row[i]) : one_line(row[i]) + padding;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string markdown_text(const std::string& text) {
  constexpr std::string_view markup = "\\`*_[]|#~$!";
  std::string escaped;
  for (const char c : one_line(text)) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += " " + markdown_text(cell) + " |";
  return row + "\n";
}

std::string markdown_table(const Grid& grid) {
  std::string text = markdown_row(headings_of(grid)) + "|";
  for (const Column& column : grid.columns) text += column.numeric ? " ---: |" : " --- |";
  text += "\n";
  for (const auto& row : grid.rows) text += markdown_row(row);
  return text;
}

/// The fence is longer than any run of backticks inside, so that the text cannot close it.
std::string fenced(const std::string& text) {
  std::size_t run = 0;
  std::size_t longest = 2;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fence + "text\n" + text + fence + "\n";
}

}  // namespace

void Grid::drop_empty_columns() {
  for (auto i = static_cast<std::ptrdiff_t>(columns.size()) - 1; i >= 0; --i) {
    if (std::all_of(rows.begin(), rows.end(), [&](const auto& row) { return row[i].empty(); })) {
      columns.erase(columns.begin() + i);
      for (auto& row : rows) row.erase(row.begin() + i);
    }
  }
}

void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

std::string render_text(const Document& document) {
  std::string text;
  for (const Section& section : document) {
    if (section.empty()) continue;
    if (!text.empty()) text += "\n";
    if (!section.title.empty()) text += one_line(section.title) + "\n";
    if (!section.grid.rows.empty()) text += aligned(section.grid);
    const bool indented = !section.title.empty() || !section.grid.rows.empty();
    for (const std::string& line : section.lines) {
      text += (indented ? "  " : "") + one_line(line) + "\n";
    }
    text += section.verbatim;
  }
  return printable(text);
}

std::string render_markdown(const Document& document) {
  std::vector<std::string> blocks;
  for (const Section& section : document) {
    if (section.empty()) continue;
    if (!section.title.empty()) blocks.push_back("### " + markdown_text(section.title) + "\n");
    if (!section.grid.rows.empty()) blocks.push_back(markdown_table(section.grid));
    const char* bullet = section.lines.size() > 1 ? "- " : "";
    if (!section.lines.empty()) blocks.emplace_back();
    for (const std::string& line : section.lines) {
      blocks.back() += bullet + markdown_text(line) + "\n";
    }
    if (!section.verbatim.empty()) blocks.push_back(fenced(section.verbatim));
  }
  return printable(join(blocks, "\n"));
}

}  // namespace parity::report
