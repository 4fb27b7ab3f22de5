#include <algorithm>
#include <limits>

#include "scenarios/factor/wheel.hpp"
#include "scenarios/input/table.hpp"

namespace parity::factor {
namespace {

constexpr std::uint64_t largest_number = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t most_numbers = 1 << 28;
constexpr std::int64_t most_blocks = 1 << 20;
constexpr std::int64_t most_blocks_in_all = 1 << 30;

std::vector<Settings> edges() {
  std::vector<Settings> edges = {
      {{"count", "0"}},
      {{"n", "41003"}, {"blocks", "4"}, {"threads", "4"}},
      {{"n", "41003"}, {"blocks", "1"}, {"threads", "1"}},
      {{"n", "4293001441"}, {"blocks", "3"}, {"threads", "1024"}},
      // 65537^2, on a grid larger than any GPU.
      {{"n", "4295098369"}, {"blocks", "5000"}, {"threads", "33"}},
      // Squares, whose last candidate is the one that counts, across the end of the first turn.
      {{"n", "2"}, {"count", "64"}, {"power", "2"}, {"blocks", "2"}, {"threads", "7"}},
      {{"n", "2290"}, {"count", "50"}, {"power", "2"}, {"blocks", "3"}, {"threads", "32"}},
      {{"n", "1000"}, {"count", "40"}, {"power", "3"}, {"blocks", "2"}, {"threads", "5"}},
      {{"n", "1000000"}, {"count", "65"}}};
  for (const int count : {255, 256, 257}) {
    edges.push_back({{"n", "2"}, {"count", concat(count)}, {"blocks", "1"}, {"threads", "64"}});
  }
  for (const int threads : {groups - 1, groups, groups + 1}) {
    edges.push_back({{"n", "2311"}, {"power", "2"}, {"blocks", "2"}, {"threads", concat(threads)}});
  }
  for (const char* n : {
           "2", "3", "4", "169",
           "4294967291",            // the largest prime below 2^32
           "4294967297",            // 641 x 6700417
           "9007199254740993",      // 2^53 + 1, which is not a double
           "9223372036854775808",   // 2^63
           "18446744073709551615",  // 2^64 - 1, whose root as a double is 2^32
           "18429861372428076481",  // 65521^4
           "576460752303423487",    // 179951 x 3203431780337
           "9223372037033522003",   // 7101329 x 1298823366307: on a band's second lap
           "9223372036856919787",   // 131 x 313 x 224943834276929: both are found
       }) {
    edges.push_back({{"n", n}});
  }
  return edges;
}

void generate(Problem& problem) {
  const std::uint64_t first = problem.parameters.unsigned_integer("n");
  const std::int64_t count = problem.parameters.integer("count");
  const std::int64_t power = problem.parameters.integer("power");
  const auto number_at = [&](std::int64_t i) {
    __uint128_t number = 1;
    for (std::int64_t k = 0; k < power && number <= largest_number; ++k) {
      number *= __uint128_t{first} + i;
    }
    return number;
  };
  if (count > 0 && number_at(count - 1) > largest_number) {
    refuse("n=", first, ", count=", count, " and power=", power, " give numbers past 2^64 - 1");
  }

  Array number = Array::of<std::uint64_t>({count});
  auto* numbers = number.data<std::uint64_t>();
  for (std::int64_t i = 0; i < count; ++i) numbers[i] = static_cast<std::uint64_t>(number_at(i));
  problem.inputs["number"] = number;
}

void read(Problem& problem, const std::vector<std::string>& paths) {
  problem.inputs["number"] = read_numbers(only_path(paths, "factor"), problem);
}

/// The wheel's candidates up to each number's answer or root, scaled up from a sample.
double candidates_to_try(const Array& number, std::uint64_t seed) {
  constexpr std::int64_t most_sampled = 64;
  const std::vector<std::int64_t> indices = sample_indices(number.size(), most_sampled, seed);
  double candidates = 0;
  for (const std::int64_t i : indices) {
    const std::uint64_t n = number.data<std::uint64_t>()[i];
    const double span = std::min<std::uint64_t>(smallest_prime_factor(n), integer_root(n));
    candidates += span * spokes / turn_length * number.size() / indices.size();
  }
  return candidates;
}

void define(Problem& problem) {
  Parameters& parameters = problem.parameters;
  const Array& number = problem.require_input("number", Type::u64, 1);
  parameters.dictate("count", number.size());
  const auto* numbers = number.data<std::uint64_t>();
  for (std::int64_t i = 0; i < number.size(); ++i) {
    if (numbers[i] < 2) {
      refuse("number[", i, "] is ", numbers[i], ", which has no smallest prime factor");
    }
  }
  if (!parameters.is_auto("blocks") &&
      parameters.integer("blocks") * number.size() > most_blocks_in_all) {
    refuse("blocks=", parameters.integer("blocks"), " for each of ", number.size(),
           " numbers is more than ", most_blocks_in_all, " blocks in all");
  }

  constexpr double operations_per_candidate = 6;  // three multiplications and three additions
  problem.outputs["factor"] = {Type::u64, number.shape()};
  problem.work = {2.0 * number.size_bytes(),
                  operations_per_candidate * candidates_to_try(number, problem.seed), Type::u32};
}

std::string summarise(const Problem& problem, const Arrays& outputs) {
  constexpr std::int64_t most_shown = 50;
  const Array& factor = outputs.at("factor");
  std::string text;
  for (std::int64_t i = 0; i < std::min(factor.size(), most_shown); ++i) {
    const std::uint64_t n = problem.array("number").data<std::uint64_t>()[i];
    const std::uint64_t divisor = factor.data<std::uint64_t>()[i];
    text +=
        divisor == n ? concat(n, " is prime\n") : concat(n, ": smallest factor ", divisor, '\n');
  }
  if (factor.size() > most_shown) text += concat("and ", factor.size() - most_shown, " more\n");
  return text;
}

}  // namespace

Scenario scenario() {
  Scenario factor;
  factor.name = "factor";
  factor.summary = "a search that stops early: the smallest prime factor of 64-bit numbers";
  factor.parameters = with_table_options(
      {Parameter::integer("n", "41003", 0, largest_number, "the number, or the first of `count`"),
       Parameter::integer("count", "1", 0, most_numbers, "generates n, n + 1, and so on"),
       Parameter::integer("power", "1", 1, 4, "raises each generated number to this power"),
       Parameter::integer("blocks", "auto", 1, most_blocks, "blocks that search one number")
           .launch_shape(),
       Parameter::integer("threads", "auto", 1, most_threads, "threads of a block").launch_shape(),
       Parameter::text("column", "", "of a CSV file; by default the first, after any row numbers")
           .reading()});
  // 4999999 x 5000011, and 4294966909 x 4294967291.
  factor.cases = {{"semiprime", {}, {{"n", "25000049999989"}}, {{"n", "18446742390082373519"}}}};
  factor.edges = edges();
  factor.footprint = [](const Parameters& parameters) {
    return (2.0 * sizeof(Number) + sizeof(std::uint32_t)) * parameters.integer("count");
  };
  factor.generate = generate;
  factor.read = read;
  factor.define = define;
  factor.reference = reference;
  factor.summarise = summarise;
  return factor;
}

}  // namespace parity::factor
