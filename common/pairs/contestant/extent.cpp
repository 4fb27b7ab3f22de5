#include "pairs/contestant/extent.hpp"

#include <cctype>
#include <cmath>
#include <functional>

namespace parity {
namespace {

using ValueOf = std::function<long double(const std::string& size)>;

constexpr long double largest_extent = 0x1p62L;

class Formula {
 public:
  Formula(const std::string& text, const Parameters& sizes, ValueOf value_of)
      : text_(text), sizes_(sizes), value_of_(std::move(value_of)) {}

  long double value() {
    // A size's own name may hold any character.
    if (sizes_.declares(text_)) return value_of_(text_);
    const long double whole = sum();
    if (next() != '\0') fail("an operator is missing");
    return whole;
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    refuse("cannot work out the extent '", text_, "': ", why);
  }
  char next() {
    while (text_[place_] == ' ') ++place_;
    return text_[place_];
  }
  bool take(char symbol) {
    if (next() != symbol) return false;
    ++place_;
    return true;
  }

  long double sum() {
    long double total = product();
    while (next() == '+' || next() == '-') {
      const bool adds = text_[place_++] == '+';
      total += adds ? product() : -product();
    }
    return total;
  }
  long double product() {
    long double total = term();
    while (next() == '*' || next() == '/') {
      const bool multiplies = text_[place_++] == '*';
      total = multiplies ? total * term() : std::trunc(total / term());
    }
    return total;
  }
  long double term() {
    if (take('(')) {
      const long double inner = sum();
      if (!take(')')) fail("a bracket is not closed");
      return inner;
    }
    const std::size_t first = place_;
    while (std::isalnum(static_cast<unsigned char>(text_[place_])) != 0 || text_[place_] == '_') {
      ++place_;
    }
    const std::string word = text_.substr(first, place_ - first);
    if (word.empty()) fail("a size or a number is missing");
    if (word.find_first_not_of("0123456789") == std::string::npos) return std::stold(word);
    if (!sizes_.declares(word)) fail("there is no size '" + word + "'");
    return value_of_(word);
  }

  const std::string& text_;
  const Parameters& sizes_;
  ValueOf value_of_;
  std::size_t place_ = 0;
};

}  // namespace

std::int64_t extent_of(const std::string& formula, const Parameters& sizes) {
  const long double value =
      Formula(formula, sizes, [&](const std::string& size) { return sizes.integer(size); }).value();
  if (!(std::abs(value) < largest_extent)) {
    refuse("the extent '", formula, "' is too large, or divides by zero");
  }
  return static_cast<std::int64_t>(value);
}

Shape shape_of(const std::vector<std::string>& formulas, const Parameters& sizes) {
  Shape shape;
  // Such as the n - 2 inner points of a line of one.
  for (const std::string& formula : formulas) {
    shape.push_back(std::max<std::int64_t>(extent_of(formula, sizes), 0));
  }
  return shape;
}

std::set<std::string> sizes_in(const std::string& formula, const Parameters& sizes) {
  std::set<std::string> names;
  Formula(formula, sizes, [&](const std::string& size) {
    names.insert(size);
    return 1;
  }).value();
  return names;
}

std::optional<std::int64_t> solve_for(const std::string& size, const std::string& formula,
                                      std::int64_t extent, const Parameters& sizes) {
  const auto value_at = [&](std::int64_t guess) {
    return Formula(
               formula, sizes,
               [&](const std::string& name) { return name == size ? guess : sizes.integer(name); })
        .value();
  };
  std::int64_t low = 0;
  auto high = static_cast<std::int64_t>(largest_extent);
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    if (value_at(middle) < extent) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return value_at(low) == extent ? std::optional(low) : std::nullopt;
}

}  // namespace parity
