// QAPLIB's .dat format: n, then two n x n matrices, with line breaks anywhere. Bounds or a known
// cost may stand beside n, or on lines of their own before or after the matrices.
#include <algorithm>
#include <limits>

#include "scenarios/input/text.hpp"
#include "scenarios/qap/host.hpp"

namespace parity::qap {
namespace {

constexpr std::size_t most_remarks = 2;  // a bound and a cost

struct Word {
  std::string_view text;
  std::size_t line;
};

std::int64_t whole_number(const TextFile& file, const Word& word, const char* what,
                          std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = parse_integer(word.text);
  if (!value || *value < least || *value > most) {
    refuse(file.place(word.line), ": ", what, " must be a whole number from ", least, " to ", most,
           ", not ", excerpt(word.text));
  }
  return *value;
}

/// A file's words from n on, without a title above them or lines of text below the matrices.
struct FileWords {
  explicit FileWords(const TextFile& file) {
    for (std::size_t line = 0; line < file.lines().size(); ++line) {
      const std::vector<std::string_view> texts = split(file.lines()[line], " \t,;\"");
      if (texts.empty()) continue;
      if (!parse_real(texts[0]) && (words.empty() || words.size() > entries())) {
        lines_left_out.push_back(line);
        continue;
      }
      if (words.empty()) n = whole_number(file, {texts[0], line}, "n", 1, most_genes);
      for (const std::string_view text : texts) words.push_back({text, line});
      if (words.size() > entries() + 1 + 2 * most_remarks) break;
    }
    if (words.empty()) refuse(file.path(), ": holds no numbers; expected n and two n x n matrices");
  }

  std::size_t entries() const { return 2 * n * n; }
  bool starts_line(std::size_t word) const {
    return word == words.size() || words[word].line != words[word - 1].line;
  }
  std::size_t line_length(std::size_t first) const {
    std::size_t end = first + 1;
    while (end < words.size() && !starts_line(end)) ++end;
    return end - first;
  }

  /// The numbers on n's line, unless the first matrix begins there.
  std::size_t beside_n() const {
    const std::size_t count = line_length(0) - 1;
    if (count > most_remarks || count + 1 == words.size()) return 0;
    const bool wraps = count == 2 && (n == 2 || (n != 3 && line_length(3) == 3));
    return wraps && words.size() == 1 + entries() ? 0 : count;
  }

  /// Whether the line breaks agree that the matrices begin at `first`. Otherwise a stray entry
  /// would shift all that follow it, and the last would pass for a cost.
  bool can_begin_at(std::size_t first) const {
    const auto rows_start_lines = [&](std::size_t matrix) {
      std::size_t row = 0;
      while (row < n && starts_line(matrix + row * n)) ++row;
      return row == n;
    };
    return starts_line(first) && starts_line(first + n * n) && starts_line(first + entries()) &&
           rows_start_lines(first) == rows_start_lines(first + n * n);
  }

  std::size_t n = 0;
  std::vector<Word> words;
  Indices lines_left_out;
};

std::size_t first_entry(const TextFile& file, const FileWords& found, const std::string& side) {
  const std::size_t first = 1 + found.beside_n();
  const std::size_t held = found.words.size() - first;
  if (held < found.entries()) {
    refuse(file.place(found.words.back().line), ": n=", found.n, " needs ", found.entries(),
           " matrix entries, but the file ends after ", held);
  }
  const std::size_t extra = held - found.entries();
  if (extra == 0) return first;
  // As many numbers as a row has are more likely a row.
  const bool few = extra <= most_remarks && (extra < found.n || extra == 1);
  const bool before = few && side != "after" && found.can_begin_at(first + extra);
  const bool after = few && side != "before" && found.can_begin_at(first);
  const Word& surplus = found.words[first + found.entries()];
  if (before == after) {
    refuse(
        file.place(surplus.line), ": ", excerpt(surplus.text), " follows the ", found.entries(),
        " matrix entries that n=", found.n, " needs",
        before ? "; if a cost stands before or after them, --set known_cost=before or after" : "");
  }
  return before ? first + extra : first;
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  const TextFile file(only_path(paths, "qap"));
  const FileWords found(file);
  const std::size_t first = first_entry(file, found, problem.parameters.text("known_cost"));
  const auto n = static_cast<std::int64_t>(found.n);

  std::size_t next = first;
  for (const char* name : {"flow", "distance"}) {
    auto* matrix = (problem.inputs[name] = Array::of<std::int32_t>({n, n})).data<std::int32_t>();
    for (std::int64_t k = 0; k < n * n; ++k) {
      matrix[k] = whole_number(file, found.words[next++], "a matrix entry", 0,
                               std::numeric_limits<std::int32_t>::max());
    }
  }
  std::vector<std::string> remarks;
  for (std::size_t index = 1; index < found.words.size(); ++index) {
    const Word& word = found.words[index];
    if (index >= first && index < next) continue;
    if (!parse_real(word.text)) {
      refuse(file.place(word.line), ": ", excerpt(word.text), " is not a bound or a cost");
    }
    remarks.push_back(abridged(word.text));
  }
  problem.notes.push_back(
      concat(file.path(), ": read two ", n, " x ", n, " matrices",
             remarks.empty() ? "" : "; left out " + join(remarks) + " as bounds or a known cost",
             file.left_out(found.lines_left_out)));
  problem.parameters.suggest("stage", "evolve");
  problem.parameters.dictate("n", n);
  generate(problem);
}

}  // namespace parity::qap
