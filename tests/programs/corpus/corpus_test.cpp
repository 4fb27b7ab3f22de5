// Each row of cases.tsv is a comparison of two tiny programs, and a test. It gives the exit code,
// words that the report's verdict and blame must hold and, unless that is empty, all the confirmed
// culprits.
#include <cctype>
#include <fstream>
#include <sstream>

#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

struct CorpusCase {
  std::string group, a, b, options, exit, named, confirmed, kind;
};

void PrintTo(const CorpusCase& given, std::ostream* stream) { *stream << given.kind; }

std::vector<CorpusCase> read_corpus() {
  std::ifstream file(beside_tests("corpus.tsv"));
  std::string line;
  std::getline(file, line);
  std::vector<CorpusCase> cases;
  while (std::getline(file, line)) {
    std::istringstream cells(line);
    CorpusCase& next = cases.emplace_back();
    for (std::string* cell : {&next.group, &next.a, &next.b, &next.options, &next.exit, &next.named,
                              &next.confirmed, &next.kind}) {
      std::getline(cells, *cell, '\t');
    }
  }
  return cases;
}

std::string name_of_case(const ::testing::TestParamInfo<CorpusCase>& info) {
  std::string name;
  for (const unsigned char letter : info.param.group + ' ' + info.param.kind) {
    if (std::isalnum(letter) != 0) name += static_cast<char>(letter);
    if (letter == ' ') name += '_';
  }
  return name;
}

class Corpus : public HostPrograms, public ::testing::WithParamInterface<CorpusCase> {
 protected:
  /// The report's first paragraph. Its line on the time names kernels too, whoever is to blame.
  std::string lead(bool with_time) const {
    const std::string whole = out.substr(0, out.find("\n\n"));
    return with_time || !row.programs->main_loop ? whole : whole.substr(0, whole.rfind('\n'));
  }
};

TEST_P(Corpus, Holds) {
  const CorpusCase& given = GetParam();
#ifdef __SANITIZE_ADDRESS__
  if (given.a.find("type=vector") != std::string::npos)
    GTEST_SKIP() << "AddressSanitizer has a malloc of its own";
#endif
  // A gate takes the runs that it needs, however busy the machine is.
  const bool is_timed = given.group == "time";
  const int exit =
      compare(concat("programs --max-seconds ", is_timed ? 300 : 0, ' ', shell_word(given.a), ' ',
                     shell_word(given.b), ' ', given.options));
  SCOPED_TRACE(out + err);
  EXPECT_EQ(exit, std::stoi(given.exit));
  std::istringstream words(given.named);
  for (std::string word; words >> word;) EXPECT_THAT(lead(is_timed), HasSubstr(word));
  if (given.exit != "1" || !given.confirmed.empty()) {
    EXPECT_EQ(confirmed_culprits(), given.confirmed);
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, Corpus, ::testing::ValuesIn(read_corpus()), name_of_case);

}  // namespace
}  // namespace parity::testing
