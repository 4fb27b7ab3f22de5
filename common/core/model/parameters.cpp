#include "parity/parameters.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace parity {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string shortest(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

/// Accepts "1e6" too, where a double holds the number exactly.
std::optional<std::uint64_t> parse_whole(const std::string& text) {
  if (const auto whole = parse<std::uint64_t>(text)) return whole;
  const auto real = parse<double>(text);
  if (!real || !(*real >= 0 && *real < 0x1p53) || std::floor(*real) != *real) return std::nullopt;
  return static_cast<std::uint64_t>(*real);
}

std::optional<std::vector<double>> parse_list(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream items(text + ',');
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const auto number = parse<double>(item);
    if (!number || !std::isfinite(*number)) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<std::string> spelling(const Parameter& parameter, std::string text) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::text) return text;
  if (parameter.default_value == "auto" && text == "auto") return text;
  const auto in_range = [&](long double number) {
    return number >= parameter.least && number <= parameter.most;
  };
  if (parameter.kind == Kind::integer) {
    const auto number = parse_whole(text);
    if (number && in_range(*number)) return concat(*number);
  } else if (parameter.kind == Kind::real) {
    const auto number = parse<double>(text);
    if (number && in_range(*number)) return shortest(*number);
  } else if (parameter.kind == Kind::reals) {
    const auto numbers = parse_list(text);
    if (numbers && in_range(numbers->size())) {
      std::vector<std::string> items(numbers->size());
      std::transform(numbers->begin(), numbers->end(), items.begin(), shortest);
      return join(items, ",");
    }
  } else {
    for (const std::string& choice : parameter.choices) {
      const auto same_letter = [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
      };
      if (std::equal(text.begin(), text.end(), choice.begin(), choice.end(), same_letter)) {
        return choice;
      }
    }
  }
  return std::nullopt;
}

std::string requirement(const Parameter& parameter) {
  switch (parameter.kind) {
    case Parameter::Kind::integer:
      return concat("a whole number from ", static_cast<std::uint64_t>(parameter.least), " to ",
                    static_cast<std::uint64_t>(parameter.most));
    case Parameter::Kind::real:
      return concat("a number from ", parameter.least, " to ", parameter.most);
    case Parameter::Kind::reals: return concat(parameter.most, " numbers with commas between");
    default: return concat("one of ", join(parameter.choices));
  }
}

template <class Value>
Value required(const std::optional<Value>& value, const std::string& name, const char* kind) {
  if (!value) refuse("the parameter ", name, " does not hold ", kind);
  return *value;
}

}  // namespace

Parameter Parameter::integer(std::string name, std::string default_value, std::uint64_t least,
                             std::uint64_t most, std::string help) {
  Parameter parameter = text(std::move(name), std::move(default_value), std::move(help));
  parameter.kind = Kind::integer;
  parameter.least = least;
  parameter.most = most;
  return parameter;
}

Parameter Parameter::real(std::string name, std::string default_value, double least, double most,
                          std::string help) {
  return {std::move(name), Kind::real, std::move(default_value), std::move(help), least, most, {}};
}

Parameter Parameter::reals(std::string name, std::string default_value, int count,
                           std::string help) {
  Parameter list =
      integer(std::move(name), std::move(default_value), count, count, std::move(help));
  list.kind = Kind::reals;
  return list;
}

Parameter Parameter::choice(std::string name, std::vector<std::string> choices, std::string help) {
  return {std::move(name), Kind::choice, choices.at(0), std::move(help), 0, 0, std::move(choices)};
}

Parameter Parameter::flag(std::string name, bool default_value, std::string help) {
  return {std::move(name),  Kind::flag, default_value ? "true" : "false", std::move(help), 0, 0,
          {"true", "false"}};
}

Parameter Parameter::text(std::string name, std::string default_value, std::string help) {
  return {std::move(name), Kind::text, std::move(default_value), std::move(help), 0, 0, {}};
}

Parameter Parameter::precision() { return choice("precision", {"f32", "f64"}, "the float type"); }

Parameter Parameter::reading() const {
  Parameter marked = *this;
  marked.only_reads = true;
  return marked;
}

Parameter Parameter::launch_shape() const {
  Parameter marked = *this;
  marked.shapes_launch = true;
  return marked;
}

Parameters::Parameters(std::vector<Parameter> declared) : declared_(std::move(declared)) {
  for (const Parameter& parameter : declared_) {
    values_[parameter.name] = canonical(parameter.name, parameter.default_value);
  }
}

void Parameters::set(const std::string& name, const std::string& value) {
  values_[name] = canonical(name, value);
  if (!is_auto(name)) chosen_.insert(name);
}

void Parameters::suggest(const std::string& name, const std::string& value) {
  if (!chosen_by_user(name)) values_[name] = canonical(name, value);
}

void Parameters::dictate(const std::string& name, const std::string& value) {
  const std::string dictated = canonical(name, value);
  if (chosen_by_user(name) && text(name) != dictated) {
    refuse(name, '=', text(name), " was asked for, but the input has ", name, '=', dictated);
  }
  values_[name] = dictated;
}

bool Parameters::declares(const std::string& name) const { return values_.count(name) != 0; }

const std::string& Parameters::text(const std::string& name) const {
  return values_.at(declaration(name).name);
}

std::int64_t Parameters::integer(const std::string& name) const {
  return required(parse<std::int64_t>(text(name)), name, "a whole number");
}

std::uint64_t Parameters::unsigned_integer(const std::string& name) const {
  return required(parse<std::uint64_t>(text(name)), name, "a whole number");
}

double Parameters::real(const std::string& name) const {
  return required(parse<double>(text(name)), name, "a number");
}

std::vector<double> Parameters::reals(const std::string& name) const {
  return required(parse_list(text(name)), name, "a list of numbers");
}

std::string Parameters::canonical(const std::string& name, const std::string& value) const {
  const Parameter& parameter = declaration(name);
  const auto text = spelling(parameter, value);
  if (!text) refuse(name, '=', value, ": ", name, " must be ", requirement(parameter));
  return *text;
}

const Parameter& Parameters::declaration(const std::string& name) const {
  std::vector<std::string> known;
  for (const Parameter& parameter : declared_) {
    if (parameter.name == name) return parameter;
    known.push_back(parameter.name);
  }
  refuse("unknown parameter '", name, "'; the known ones are ", join(known));
}

}  // namespace parity
