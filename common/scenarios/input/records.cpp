#include "scenarios/input/records.hpp"

#include <csv.h>

#include <algorithm>

#include "parity/error.hpp"
#include "parity/system.hpp"
#include "scenarios/input/cell.hpp"

namespace parity {

/// Drives libcsv a line at a time, so that every record knows its line.
struct Records::Parser {
  explicit Parser(Records& target) : records(target) {
    csv_init(&csv, 0);
    csv_set_delim(&csv, records.separator_);
    csv_set_blk_size(&csv, std::size_t{1} << 16);
  }
  ~Parser() { csv_free(&csv); }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// Splits each of the first lines on its own, so that a broken quote cannot hide the rest.
  void sample(const TextFile& file) {
    const std::size_t count = std::min<std::size_t>(1000, file.lines().size());
    reserve(file, count);
    csv_set_opts(&csv, CSV_EMPTY_IS_NULL);
    for (std::size_t index = 0; index < count; ++index) {
      if (feed(file.lines()[index])) csv_fini(&csv, end_cell, end_record, this);
    }
  }

  /// False if the record at `first_line` has a broken quote.
  bool parse(const TextFile& file) {
    reserve(file, file.lines().size());
    for (std::size_t index = 0; index < file.lines().size(); ++index) {
      const std::string_view line = file.lines()[index];
      if (!inside_record) {
        if (trim(line).empty()) continue;
        first_line = index;
      }
      // A stray quote is harmless within a line, but past its end it would swallow rows.
      csv_set_opts(&csv, CSV_EMPTY_IS_NULL | (inside_record ? CSV_STRICT : 0));
      inside_record = true;
      if (!feed(line) || !feed("\n")) return false;
    }
    return !inside_record;
  }

  // With room for the worst case, the callbacks never throw through C code.
  void reserve(const TextFile& file, std::size_t count) {
    std::size_t bytes = count;
    std::size_t cells = count + 1;
    for (std::size_t index = 0; index < count; ++index) {
      const std::string_view line = file.lines()[index];
      bytes += line.size();
      cells += std::count(line.begin(), line.end(), records.separator_);
    }
    const std::size_t needed = bytes + (cells + 2 * count) * sizeof(std::size_t);
    require_host_memory(static_cast<double>(needed), file.path());
    records.text_.reserve(bytes);
    records.starts_.reserve(cells);
    records.firsts_.reserve(count + 1);
    records.lines_.reserve(count);
  }

  bool feed(std::string_view text) {
    return csv_parse(&csv, text.data(), text.size(), end_cell, end_record, this) == text.size();
  }

  static void end_cell(void* text, std::size_t size, void* parser) {
    Records& records = static_cast<Parser*>(parser)->records;
    if (text == nullptr && records.separator_ == ' ') return;  // a run of spaces is one separator
    if (text != nullptr) records.text_ += trim({static_cast<const char*>(text), size});
    records.starts_.push_back(records.text_.size());
  }

  static void end_record(int /*terminator*/, void* parser) {
    Parser& self = *static_cast<Parser*>(parser);
    Records& records = self.records;
    const std::size_t first = records.firsts_.back();
    const std::size_t end = records.starts_.size() - 1;
    self.inside_record = false;
    // Separators alone are a spreadsheet's empty row, but a lone "" is a missing value.
    if (records.starts_[first] == records.starts_[end] && end - first != 1) {
      records.starts_.resize(first + 1);
      return;
    }
    records.firsts_.push_back(end);
    records.lines_.push_back(self.first_line);
  }

  Records& records;
  csv_parser csv{};
  std::size_t first_line = 0;
  bool inside_record = false;
};

Records::Records(const TextFile& file, std::string_view wanted, bool decimal_commas) {
  std::optional<std::pair<std::size_t, std::size_t>> best;
  // A tie goes to the earlier one, which lets "1,5;2,5" be two numbers.
  for (const auto& [name, separator] :
       {std::pair("tab", '\t'), {"semicolon", ';'}, {"space", ' '}, {"comma", ','}, {"bar", '|'}}) {
    if (wanted == "auto" ? separator == ',' && decimal_commas : wanted != name) continue;
    Records sample(separator);
    Parser(sample).sample(file);
    const std::size_t numbers = sample.count_numbers();
    // With no numbers to go by, as in a header alone, the most cells decide.
    const bool by_cells = numbers == 0 && separator != ' ';
    const std::pair score(numbers, by_cells ? sample.starts_.size() : 0);
    if (score > best) {
      best = score;
      separator_ = separator;
    }
  }
  Parser parser(*this);
  if (!parser.parse(file)) {
    refuse(file.place(parser.first_line), ": a quoted cell is not closed");
  }
}

std::size_t Records::count_numbers() const {
  std::size_t total = 0;
  for (std::size_t record = 0; record < size(); ++record) {
    std::size_t numbers = 0;
    for (std::size_t column = 0; column < width(record); ++column) {
      const std::string_view text = cell(record, column);
      // Spaces also occur inside cells, so they count only where nothing else could separate.
      if (separator_ == ' ' && text.find_first_of("\t;,|") != std::string_view::npos &&
          !parse_real(with_decimal_point(text))) {
        numbers = 0;
        break;
      }
      numbers += kind_of_cell(text) == CellKind::number && text.back() != ',' &&
                 text.find(' ') == std::string_view::npos;
    }
    total += numbers;
  }
  return total;
}

std::size_t Records::filled_width(std::size_t record) const {
  std::size_t filled = width(record);
  while (filled > 0 && cell(record, filled - 1).empty()) --filled;
  return filled;
}

std::string_view Records::cell(std::size_t record, std::size_t column) const {
  if (column >= width(record)) return {};
  const std::size_t index = firsts_[record] + column;
  return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
}

}  // namespace parity
