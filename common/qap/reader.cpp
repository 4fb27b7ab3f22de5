// QAPLIB's .dat format: n, then two n x n matrices, with line breaks anywhere.
#include <limits>

#include "qap/host.hpp"
#include "support/text.hpp"

namespace parity::qap {
namespace {

struct Word {
  std::string_view text;
  std::size_t line;
};

/// The file's words from its first line of numbers on, so that a title above it is passed over.
/// Stops once there are more than any instance has.
std::vector<Word> words_of(const TextFile& file) {
  constexpr std::size_t most_words = 2 * most_genes * most_genes + 2;
  std::vector<Word> words;
  for (std::size_t line = 0; line < file.lines().size(); ++line) {
    for (const std::string_view text : split(file.lines()[line], " \t,;\"")) {
      if (words.empty() && !parse_real(text)) break;
      words.push_back({text, line});
      if (words.size() > most_words) return words;
    }
  }
  return words;
}

std::int64_t whole_number(const TextFile& file, const Word& word, const char* what,
                          std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = parse_integer(word.text);
  if (!value || *value < least || *value > most) {
    refuse(file.place(word.line), ": ", what, " must be a whole number from ", least, " to ", most,
           ", not ", excerpt(word.text));
  }
  return *value;
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  const TextFile file(only_path(paths, "qap"));
  const std::vector<Word> words = words_of(file);
  if (words.empty()) refuse(file.path(), ": holds no numbers; expected n and two n x n matrices");
  const std::int64_t n = whole_number(file, words[0], "n", 1, most_genes);
  const std::size_t entries = 2 * n * n;

  // Some files put the best known cost beside n, on a line that holds nothing else.
  const bool has_cost =
      words.size() > 2 && words[1].line == words[0].line && words[2].line != words[0].line;
  const std::size_t first = has_cost ? 2 : 1;
  if (words.size() - first < entries) {
    refuse(file.place(words.back().line), ": n=", n, " needs ", entries,
           " matrix entries, but the file ends after ", words.size() - first);
  }
  if (words.size() - first > entries) {
    const Word& extra = words[first + entries];
    refuse(file.place(extra.line), ": ", excerpt(extra.text), " follows the ", entries,
           " matrix entries that n=", n, " needs");
  }
  if (has_cost) {
    const Cost cost = whole_number(file, words[1], "a cost", 0, std::numeric_limits<Cost>::max());
    problem.notes.push_back(concat(file.path(), ": took ", cost, ", beside n, for a known cost"));
  }

  std::size_t next = first;
  for (const char* name : {"flow", "distance"}) {
    auto* matrix = (problem.inputs[name] = Array::of<std::int32_t>({n, n})).data<std::int32_t>();
    for (std::int64_t k = 0; k < n * n; ++k) {
      matrix[k] = whole_number(file, words[next++], "a matrix entry", 0,
                               std::numeric_limits<std::int32_t>::max());
    }
  }
  problem.parameters.suggest("stage", "evolve");
  problem.parameters.dictate("n", n);
  generate(problem);
}

}  // namespace parity::qap
