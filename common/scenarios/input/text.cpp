#include "scenarios/input/text.hpp"

#include <utf8.h>

#include <algorithm>
#include <charconv>

#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

// A reader keeps the text, its lines and what it parses from them.
constexpr double least_expansion = 3;

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

TextFile::TextFile(const std::string& path)
    : path_(path), text_(std::make_unique<std::string>(read_file(path, least_expansion))) {
  std::string_view rest = *text_;
  if (starts_with(rest, "\xEF\xBB\xBF")) rest.remove_prefix(3);
  const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
  const std::size_t most_lines = std::count_if(rest.begin(), rest.end(), ends_line) + 1;
  require_host_memory(static_cast<double>(most_lines) * sizeof(std::string_view), path);
  lines_.reserve(most_lines);

  while (!rest.empty()) {
    const std::size_t length = std::find_if(rest.begin(), rest.end(), ends_line) - rest.begin();
    const std::string_view line = rest.substr(0, length);
    if (line.find('\0') != std::string_view::npos || !utf8::is_valid(line)) {
      refuse(place(lines_.size()), ": this is not UTF-8 text; save a table as CSV in UTF-8,",
             " and unpack any archive but .gz");
    }
    lines_.push_back(line);
    rest.remove_prefix(length);
    if (!rest.empty()) rest.remove_prefix(starts_with(rest, "\r\n") ? 2 : 1);
  }
}

std::string TextFile::place(std::size_t line) const { return concat(path_, ':', line + 1); }

std::string TextFile::left_out(const Indices& lines) const {
  if (lines.empty()) return "";
  std::vector<std::string> runs;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t first = lines[i];
    while (i + 1 < lines.size() && lines[i + 1] == lines[i] + 1) ++i;
    runs.push_back(std::to_string(first + 1) + (lines[i] > first ? concat('-', lines[i] + 1) : ""));
  }
  return concat("; left out ", lines.size() == 1 ? "line " : "lines ", first_few(runs), " (",
                excerpt(trim(lines_[lines[0]])), lines.size() == 1 ? ")" : ", ...)");
}

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  std::size_t begin = text.find_first_not_of(separators);
  while (begin != std::string_view::npos) {
    const std::size_t end = text.find_first_of(separators, begin);
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string abridged(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  for (std::string_view rest = text.substr(0, longest); !rest.empty();) {
    const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7F; };
    const std::size_t plain = std::find_if(rest.begin(), rest.end(), is_control) - rest.begin();
    const std::size_t whole = std::min(plain, utf8::find_invalid(rest));
    shown += rest.substr(0, whole);
    if (whole == rest.size()) break;
    const auto byte = static_cast<unsigned char>(rest[whole]);
    shown += {'\\', 'x', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    rest.remove_prefix(whole + 1);
  }
  return text.size() > longest ? shown + "..." : shown;
}

std::string excerpt(std::string_view text) { return '"' + abridged(text) + '"'; }

std::string first_few(const std::vector<std::string>& items) {
  constexpr std::size_t most = 16;
  if (items.size() <= most) return join(items);
  return concat(join(std::vector(items.begin(), items.begin() + most)), " and ",
                items.size() - most, " more");
}

std::optional<double> parse_real(std::string_view text) {
  if (const auto value = parse_whole<double>(text)) return value;
  const std::size_t exponent = std::min(text.find("D+"), text.find("D-"));
  if (exponent == std::string_view::npos) return std::nullopt;
  return parse_whole<double>(std::string(text).replace(exponent, 1, 1, 'e'));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(text);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  return parse_whole<std::uint64_t>(text);
}

const std::string& only_path(const std::vector<std::string>& paths, std::string_view scenario) {
  if (paths.size() != 1) refuse(scenario, " reads one file, but ", paths.size(), " were given");
  return paths.front();
}

}  // namespace parity
