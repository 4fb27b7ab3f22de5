#include "scenarios/input/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "parity/system.hpp"

namespace parity {

std::vector<Parameter> with_table_options(std::vector<Parameter> parameters) {
  for (const Parameter& option :
       {Parameter::choice("header", {"auto", "yes", "no"}, "whether a CSV file has a header"),
        Parameter::choice("comments", {"auto", "yes", "no"}, "whether #, % and // start comments"),
        Parameter::choice("separator", {"auto", "tab", "semicolon", "space", "comma", "bar"},
                          "between its cells"),
        Parameter::choice("decimal", {"auto", "point", "comma"}, "its decimal mark")}) {
    parameters.push_back(option.reading());
  }
  return parameters;
}

Table::Table(TextFile file, const Parameters& options)
    : file_(std::move(file)),
      records_(file_, options.text("separator"), options.text("decimal") == "comma") {
  if (records_.size() == 0) refuse(path(), ": the file is empty");
  measure();
  take_rows(find_header(options), options.text("comments"));
  if (!header_ && rows() > 0) refuse_doubtful_first_row(options);
  name_columns();
  find_decimal_mark(options.text("decimal"));
}

bool Table::is_marked(std::size_t record) const {
  const std::string_view text = line(record);
  return (text[0] == '#' || text[0] == '%' || starts_with(text, "//")) &&
         kind_of_cell(records_.cell(record, 0)) != CellKind::error;
}

bool Table::fits(std::size_t record) const {
  return records_.width(record) >= width_ && records_.filled_width(record) <= width_;
}

CellCounts Table::tally(std::size_t record, std::size_t shift) const {
  CellCounts cells;
  for (const std::size_t column : value_columns_) {
    if (column >= records_.width(record) + shift) break;
    cells.add(records_.cell(record, column - shift));
  }
  return cells;
}

// The width is the commonest, without the columns that trailing separators leave empty.
void Table::measure() {
  std::map<std::size_t, std::size_t> votes;
  std::size_t last = 0;
  for (std::size_t record = 0; record < records_.size(); ++record) {
    const std::string_view end = records_.cell(record, records_.width(record) - 1);
    if (is_marked(record) && !CellCounts().add(end).is_data()) continue;
    const std::size_t count = ++votes[records_.width(record)];
    if (count >= votes[records_.width(last)]) last = record;
  }
  for (std::size_t record = 0; record <= last; ++record) {
    if (records_.width(record) != records_.width(last)) continue;
    width_ = std::max(width_, records_.filled_width(record));
  }
  require_host_memory(static_cast<double>(width_) * 4 * sizeof(std::string), path());
  for (std::size_t column = 0; column < width_; ++column) {
    if (CellCounts().add(records_.cell(last, column)).is_data()) value_columns_.push_back(column);
  }
}

// Gives the record at which the rows begin.
std::size_t Table::find_header(const Parameters& options) {
  const std::string& option = options.text("header");
  std::size_t first = 0;
  while (first < records_.size() && !is_row(first)) ++first;
  if (first == records_.size()) return option == "no" ? 0 : *(header_ = 0) + 1;
  if (records_.cell(first, 0).empty() && counts_up(first, true)) return *(header_ = first) + 1;
  // R writes no name above its row names, and either quotes names or has no spaces in them.
  const std::string_view label = records_.cell(first, 0);
  const std::string_view top = first > 0 ? line(first - 1) : " ";
  const bool spaces = top.find(' ') != std::string_view::npos && options.is_auto("separator");
  const bool labelled =
      (line(first)[0] == '"' && top[0] == '"') ||
      (width_ > 2 && !spaces && (label == "1" || kind_of_cell(label) == CellKind::text));
  // Damaged rows stay in the table, to be refused by line instead of passing for a title.
  for (; first > 0; --first) {
    const std::size_t above = first - 1;
    // A comment names the columns only from directly above the rows, and its mark is no name.
    const bool lone_mark = records_.separator() == ' ' && records_.cell(above, 0).size() == 1;
    if (is_marked(above) && (lone_mark || !is_row(first))) continue;
    const bool names = fits(above) && tally(above).is_names();
    // A spreadsheet pads a title with separators to the table's width.
    if (names ? width_ == 1 || records_.filled_width(above) > 1
              : labelled && records_.width(above) + 1 == width_ && !is_marked(above) &&
                    tally(above, 1).is_names()) {
      if (option != "no") header_ = option == "yes" ? above : header_at_or_above(above);
      return header_ || !names ? first : above;
    }
    if (names || !(fits(above) || tally(above).is_data() || is_marked(above))) break;
  }
  while (option == "yes" && !is_row(first) && (!fits(first) || is_marked(first))) ++first;
  return option == "yes" ? *(header_ = first) + 1 : first;
}

// Words that fill the line above are a title, unless this line is units or a bad row under them.
std::size_t Table::header_at_or_above(std::size_t record) const {
  if (record == 0 || !fits(record - 1) || is_marked(record - 1) || is_marked(record)) return record;
  const std::size_t words = split(records_.cell(record - 1, width_ - 1)).size();
  const std::size_t opening = line(record).find_first_not_of(",;|\t \"-");
  if (words > 0 && opening == line(record).find_first_of("([")) return record - 1;
  const bool unnamed = records_.cell(record, 0).empty() && !records_.cell(record - 1, 0).empty();
  if (words != 1 || !(unnamed || (record > 1 && fits(record - 2)))) return record;
  refuse(file_.place(records_.line(record)), ": this could be units or a row under the header;",
         " remove it, or if it is the header, --set header=yes");
}

void Table::take_rows(std::size_t first, const std::string& comments) {
  for (std::size_t record = 0; record < records_.size(); ++record) {
    const bool comment =
        is_marked(record) && (comments == "auto" ? !is_row(record) : comments == "yes");
    if (record >= first && !comment) {
      rows_.push_back(record);
    } else if (record != header_) {
      lines_left_out_.push_back(records_.line(record));
    }
  }
  for (std::size_t row = 0; row < rows(); ++row) {
    if (!fits(rows_[row])) {
      refuse(place(row), ": this row has ", records_.width(rows_[row]),
             " cells, but the table has ", width_);
    }
    if (comments == "auto" && is_marked(rows_[row]) != is_marked(rows_[0])) {
      refuse(place(is_marked(rows_[0]) ? 0 : row),
             ": this could be a comment or a row; --set comments=yes or comments=no");
    }
  }
  const std::string label = rows() == 0 ? "" : lower_case(text(rows() - 1, 0));
  if (label == "total" || label == "totals" || label == "total:") {
    refuse(place(rows() - 1), ": the last row looks like a total, not data; remove it");
  }
}

// As names do: 0, 1, 2 from pandas; or else a label and three or more wavelengths.
bool Table::counts_up(std::size_t record, bool from_zero) const {
  std::vector<double> at;
  for (const std::size_t column : value_columns_) {
    if (column == 0 && records_.cell(record, 0).empty()) continue;
    const auto number = parse_integer(records_.cell(record, column));
    if (!number || (!at.empty() && *number <= at.back())) return false;
    at.push_back(*number);
  }
  if (at.empty() || width_ == 1) return false;
  if (from_zero) return at[0] == 0 && at.back() == at.size() - 1.0 && at.size() + 1 >= width_;
  return value_columns_[0] > 0 && at.size() > 2 &&
         at.back() - at[0] == (at[1] - at[0]) * (at.size() - 1.0);
}

void Table::refuse_doubtful_first_row(const Parameters& options) const {
  const std::size_t first = rows_[0];
  const auto every_row = [&](auto test) { return std::all_of(rows_.begin(), rows_.end(), test); };
  const auto holds_integers = [&](std::size_t record) {
    std::size_t column = 0;
    while (column < width_ && parse_integer(records_.cell(record, column))) ++column;
    return column >= records_.filled_width(record);
  };
  // "1,234.5" and "1.234,5" look like one number only under what may be its column's name.
  const auto could_be_one_number = [&](std::size_t record) {
    const std::string both = concat(records_.cell(record, 0), ',', records_.cell(record, 1));
    return holds_integers(record) ||
           (first > 0 && could_group_thousands(both.substr(0, both.find_last_of(".,"))));
  };
  const auto holds_years = [&](std::size_t record) {
    return width_ > 1 && std::all_of(value_columns_.begin(), value_columns_.end(), [&](auto at) {
             const auto year = parse_integer(records_.cell(record, at));
             return year >= 1900 && year <= 2100;
           });
  };
  const auto years_alone = [&](std::size_t row) { return holds_years(row) == (row == first); };
  const auto steps_alone = [&](std::size_t row) { return counts_up(row, false) == (row == first); };
  const char found = options.is_auto("separator") ? records_.separator() : '\0';
  const std::string start = concat(place(0), ": ", excerpt(line(first)));
  if (found == ',' && width_ == 2 && every_row(could_be_one_number)) {
    refuse(start, " could be two numbers or one; --set separator=comma or decimal=comma");
  }
  if (found == ' ' && first > 0 && !is_marked(first - 1)) {
    refuse(place(0), ": spaces could separate cells or lie within them, as the line above has a",
           " different number of words; if they separate, --set separator=space");
  }
  if (!options.is_auto("header") || rows() < 2) return;
  if (every_row(years_alone) || every_row(steps_alone) ||
      (counts_up(first, true) && !every_row(holds_integers)) ||
      (value_columns_[0] == 0 && kind_of_cell(text(0, 0)) == CellKind::text)) {
    refuse(start, " could be column names or data; --set header=yes or header=no");
  }
}

void Table::name_columns() {
  const std::size_t shift = header_ && records_.width(*header_) + 1 == width_ ? 1 : 0;
  for (std::size_t column = 0; column < width_; ++column) {
    std::string_view name = header_ ? records_.cell(*header_, column - shift) : "";
    if (column == 0 && starts_with(name, "# ")) name = trim(name.substr(2));  // NumPy's savetxt
    names_.push_back(name.empty() ? "column " + std::to_string(column + 1) : abridged(name));
    CellCounts cells;
    for (std::size_t row = 0; row < rows(); ++row) cells.add(text(row, column));
    const bool unnamed = name.empty() || starts_with(name, "Unnamed: ");
    const bool leads = header_ && (column == 0 || holds_.back() == Holds::row_names);
    const std::size_t others = cells.times + cells.words;
    holds_.push_back(unnamed && leads && column + 1 < width_ ? Holds::row_names
                     : cells.numbers + cells.errors > 0 && cells.numbers >= others ? Holds::numbers
                     : others == 0 && !unnamed                                     ? Holds::nothing
                     : cells.times > cells.words                                   ? Holds::times
                                                                                   : Holds::words);
  }
}

void Table::find_decimal_mark(const std::string& option) {
  has_decimal_points_ = option == "point";
  has_decimal_commas_ = option == "comma";
  for (std::size_t at = 0; option == "auto" && at < rows() * columns(); ++at) {
    const std::string_view cell = text(at / columns(), at % columns());
    const bool comma = cell.find(',') != std::string_view::npos;
    bool& seen = comma ? has_decimal_commas_ : has_decimal_points_;
    if (seen || (!comma && cell.find('.') == std::string_view::npos)) continue;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    seen = parse_real(with_decimal_point(cell)) &&
           (!could_group_thousands(cell) || (comma && records_.separator() == ';'));
  }
}

std::size_t Table::column(std::string_view name_or_number) const {
  if (const auto named = find({name_or_number})) return *named;
  const auto number = parse_unsigned(trim(name_or_number));
  if (number && *number >= 1 && *number <= columns()) return *number - 1;
  refuse(path(), ": there is no column ", excerpt(name_or_number), "; the columns are ",
         join(names_));
}

std::optional<std::size_t> Table::find(std::initializer_list<std::string_view> names) const {
  std::optional<std::size_t> found;
  for (const auto* name = names.begin(); !found && name != names.end(); ++name) {
    const std::string wanted = lower_case(abridged(trim(*name)));
    for (std::size_t column = 0; column < columns(); ++column) {
      if (lower_case(names_[column]) != wanted) continue;
      if (found) {
        refuse(file_.place(records_.line(*header_)), ": columns ", *found + 1, " and ", column + 1,
               " are both named ", excerpt(*name), "; choose one by its number");
      }
      found = column;
    }
  }
  return found;
}

std::string Table::decimal_text(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) refuse(place(row), ": ", name(column), " is empty");
  const bool mark_is_known = cell.find(',') == std::string_view::npos
                                 ? !has_decimal_commas_
                                 : has_decimal_commas_ && !has_decimal_points_;
  if (!mark_is_known && could_group_thousands(cell)) {
    refuse_cell(row, column,
                "whose mark could be a decimal mark or a thousands separator; name the first with"
                " --set decimal=point or comma, and remove the second");
  }
  return with_decimal_point(cell);
}

double Table::number(std::size_t row, std::size_t column) const {
  const auto value = parse_real(decimal_text(row, column));
  if (!value || !std::isfinite(*value)) refuse_cell(row, column, "which is not a finite number");
  return *value;
}

void Table::refuse_cell(std::size_t row, std::size_t column, const std::string& why) const {
  refuse(place(row), ": ", name(column), " is ", excerpt(text(row, column)), ", ", why);
}

std::string Table::left_out(const Indices& used_columns) const {
  std::vector<std::string> unused = names_;
  for (const std::size_t column : used_columns) unused[column].clear();
  unused.erase(std::remove(unused.begin(), unused.end(), ""), unused.end());
  return concat(
      unused.empty() ? "" : "; left out ", first_few(unused), file_.left_out(lines_left_out_),
      has_header() ? "" : "; found no header (if the first row is one, --set header=yes)");
}

}  // namespace parity
