// A report's content, apart from its look: the terminal, Markdown and HTML draw the same sections.
#pragma once

#include <string>
#include <vector>

namespace parity::report {

struct Column {
  std::string heading;
  bool numeric = false;  ///< aligned on the right
};

struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;

  /// Leaves out the columns in which no row has anything to say.
  void drop_empty_columns();
};

/// Any part may be empty. They are drawn in this order.
struct Section {
  std::string title;
  Grid grid = {};
  // NOLINTBEGIN(readability-redundant-member-init): lets callers leave these out.
  std::vector<std::string> lines = {};
  std::string verbatim = {};  ///< text whose layout matters, ending in a newline
  // NOLINTEND(readability-redundant-member-init)

  bool empty() const { return grid.rows.empty() && lines.empty() && verbatim.empty(); }
};

using Document = std::vector<Section>;

void append(Document& document, const Document& more);

/// Both leave out empty sections.
std::string render_text(const Document& document);
std::string render_markdown(const Document& document);

}  // namespace parity::report
