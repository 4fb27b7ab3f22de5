#include "pitfalls/experiment.hpp"

#include <iomanip>
#include <numeric>

#include "scenarios/input/numbers.hpp"
#include "scenarios/random.hpp"

namespace parity::pitfalls {
namespace {

std::string element_text(const Array& array, std::int64_t index) {
  if (array.type() == Type::u32 && array.value(index) == unwritten) return "never written";
  return concat(std::setprecision(is_float(array.type()) ? 9 : 10), array.value(index));
}

}  // namespace

std::vector<Word> random_words(int count) {
  const Random random(1, 0);
  std::vector<Word> words(count);
  for (int i = 0; i < count; ++i) words[i] = 1 + random.below(1000, i);
  return words;
}

std::vector<float> random_floats(int count) {
  return uniform_array(Type::f32, {count}, 1, 2, 1, 0).to_vector<float>();
}

Observation judge(const Array& results, const Array& expected) {
  std::int64_t wrong = 0;
  std::int64_t first = 0;
  for (std::int64_t i = 0; i < expected.size(); ++i) {
    if (results.value(i) != expected.value(i) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return {false, concat("all ", expected.size(), " results are right")};
  return {true,
          concat(wrong, " of ", expected.size(), " results are wrong; [", first, "] is ",
                 element_text(results, first), " but should be ", element_text(expected, first))};
}

Cells::Cells(const std::vector<int>& populations) : input(populations.size() + 1) {
  std::partial_sum(populations.begin(), populations.end(), input.begin() + 1);
  const std::vector<Word> values = random_words(static_cast<int>(input.back()));
  for (std::size_t cell = 0; cell < populations.size(); ++cell) {
    const Word* first = values.data() + input[cell];
    const Word total = std::accumulate(first, first + populations[cell], Word{0});
    for (int i = 0; i < populations[cell]; ++i) sums.push_back(total - first[i]);
  }
  input.insert(input.end(), values.begin(), values.end());
}

}  // namespace parity::pitfalls
