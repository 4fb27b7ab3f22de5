#include "programs/verdict/printed_lines.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <set>
#include <sstream>
#include <string_view>

namespace parity::programs {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 ||
         static_cast<unsigned char>(letter) >= 0x80;
}

bool is_unit(const std::string& word) {
  static const std::set<std::string> units = {
      "s",   "sec",  "secs",      "second", "seconds", "secondes",     "ms",          "msec",
      "us",  "usec", "\xc2\xb5s", "ns",     "kb",      "mb",           "gb",          "kib",
      "mib", "gib",  "mhz",       "ghz",    "bytes",   "milliseconds", "microseconds"};
  return units.count(word) > 0;
}

bool is_about_run(const std::string& word) {
  for (const std::string_view stem :
       {"time",       "wall", "clock", "elapsed", "took",     "duration", "flop",  "bandwidth",
        "throughput", "perf", "grind", "speedup", "overhead", "thread",   "block", "device",
        "gpu",        "cpu",  "cuda",  "kokkos",  "version",  "memory"}) {
    const std::size_t place = word.find(stem);
    if (place != std::string::npos && word.find("step", place) == std::string::npos) return true;
  }
  return is_unit(word) || word == "pid" || word == "fom";
}

/// As 2026-12-31, 13:53:48 and 4.7.01 do.
bool goes_on_as_date(std::string_view token, std::string_view rest) {
  if (rest.size() < 2 || !is_digit(rest[1])) return false;
  const std::size_t next = rest.find_first_not_of("0123456789", 1);
  const bool is_twice = next != std::string_view::npos && rest[next] == rest[0] &&
                        next + 1 < rest.size() && is_digit(rest[next + 1]);
  if (rest[0] == '.') return true;
  return token.find('.') == std::string_view::npos && is_twice &&
         (rest[0] == ':' || rest[0] == '-' || rest[0] == '/');
}

PrintedNumber number_of(std::string text) {
  PrintedNumber number{text};
  const bool is_hex = text.find_first_of("xX") != std::string::npos;
  if (!is_hex)
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  number.value = std::strtod(text.c_str(), nullptr);
  const std::size_t exponent = std::min(text.find_first_of(is_hex ? "pP" : "eE"), text.size());
  const std::size_t point = std::min(text.find('.'), exponent);
  const std::size_t first = std::min(text.find_first_not_of("+-0.xX"), exponent);
  number.is_whole = point == text.size() && std::isfinite(number.value);
  number.digits = static_cast<int>(exponent - first) - (first < point && point < exponent ? 1 : 0);
  if (is_hex || number.is_whole) return number;
  const double power =
      exponent < text.size() ? std::strtod(text.c_str() + exponent + 1, nullptr) : 0;
  number.last_digit =
      std::pow(10, power - (point < exponent ? static_cast<double>(exponent - point - 1) : 0));
  return number;
}

/// How many letters at the start of `text` are a number.
std::size_t length_of_number(const std::string& text, std::size_t start) {
  const std::size_t body = start + (text[start] == '-' || text[start] == '+' ? 1 : 0);
  const char* begin = text.c_str() + start;
  char* end = nullptr;
  std::strtod(begin, &end);
  if (end == begin) return 0;
  if (is_letter(text[body])) return is_letter(*end) || *end == '_' ? 0 : end - begin;
  // Fortran writes a double's exponent with a D.
  if ((*end == 'D' || *end == 'd') && (end[1] == '+' || end[1] == '-') && is_digit(end[2])) {
    std::strtol(end + 1, &end, 10);
  }
  return end[-1] == '.' && !is_digit(*end) ? end - begin - 1 : end - begin;
}

PrintedLine line_of(const std::string& text) {
  PrintedLine line{text, {}, {}};
  std::vector<std::size_t> words_before;
  for (std::size_t at = 0; at < text.size();) {
    const bool follows_number =
        at > 0 && is_digit(text[at - 1]) && text[at] == '-' && text.find('.') > at;
    const bool may_start =
        std::isspace(static_cast<unsigned char>(text[at])) == 0 && !follows_number;
    if (const std::size_t length = may_start ? length_of_number(text, at) : 0; length > 0) {
      const std::string token = text.substr(at, length);
      at += length;
      if (goes_on_as_date(token, std::string_view(text).substr(at))) {
        at = std::min(text.find_first_not_of("0123456789.:-/", at), text.size());
        continue;
      }
      line.numbers.push_back(number_of(token));
      const std::size_t next = text.find_first_not_of(' ', at);
      line.numbers.back().is_share = next != std::string::npos && text[next] == '%';
      words_before.push_back(line.words.size());
    } else if (is_letter(text[at])) {
      std::string& word = line.words.emplace_back();
      for (; at < text.size() && (is_letter(text[at]) || is_digit(text[at]) || text[at] == '_');
           ++at) {
        word += static_cast<char>(std::tolower(static_cast<unsigned char>(text[at])));
      }
    } else {
      ++at;
    }
  }
  // A number is described by the words since the last one that had any, and by a unit after it.
  std::size_t label_start = 0;
  for (std::size_t number = 0; number < line.numbers.size(); ++number) {
    const std::size_t end = line.numbers[number].words_before = words_before[number];
    if (number > 0 && end > words_before[number - 1]) {
      label_start = words_before[number - 1];
      if (is_unit(line.words[label_start]) && label_start + 1 < end) ++label_start;
    }
    const bool has_word_after =
        number + 1 < line.numbers.size() ? words_before[number + 1] > end : end < line.words.size();
    const bool is_last = number + 1 == line.numbers.size();
    line.numbers[number].describes_run =
        std::any_of(line.words.begin() + label_start, line.words.begin() + end, is_about_run) ||
        (has_word_after && (is_last ? is_about_run(line.words[end]) : is_unit(line.words[end])));
  }
  // Steady for seconds on end, so two runs do not give it away.
  const bool is_load = line.words == std::vector<std::string>{"load", "average"};
  for (PrintedNumber& number : line.numbers) number.describes_run |= is_load;
  const bool is_row =
      line.words.empty() ||
      std::adjacent_find(words_before.begin(), words_before.end()) != words_before.end();
  line.may_hold_times = is_row || std::any_of(line.words.begin(), line.words.end(), is_about_run);
  return line;
}

}  // namespace

std::vector<PrintedLine> printed_lines(const std::string& output,
                                       const std::vector<std::string>& ignored) {
  std::vector<PrintedLine> lines;
  std::istringstream all(output);
  for (std::string text; std::getline(all, text);) {
    const auto is_in_text = [&](const std::string& part) {
      return text.find(part) != std::string::npos;
    };
    if (std::any_of(ignored.begin(), ignored.end(), is_in_text)) continue;
    PrintedLine line = line_of(text);
    if (!line.words.empty() || !line.numbers.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace parity::programs
