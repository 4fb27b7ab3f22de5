#include <gmock/gmock.h>

#include <algorithm>

#include "scenarios/factor/wheel.hpp"
#include "scenarios/input/text.hpp"
#include "scenarios/random.hpp"
#include "tests/support.hpp"

namespace parity::factor {
namespace {

using Numbers = std::vector<std::uint64_t>;

std::uint64_t prime_from(std::uint64_t n) {
  while (smallest_prime_factor(n) != n) ++n;
  return n;
}

/// A number near 2^63 whose smallest factor is `prime`.
std::uint64_t huge_multiple(std::uint64_t prime) {
  return prime * prime_from(std::max(prime, (std::uint64_t{1} << 63) / prime));
}

class FactorKernels : public testing::KernelTest {
 protected:
  Numbers factors(const Numbers& numbers, const Settings& settings = {}) const {
    const Problem problem = make_problem_from(testing::scenario("factor"),
                                              {{"number", Array::from(numbers)}}, settings);
    return run("factor", problem).at("factor").to_vector<std::uint64_t>();
  }
};

TEST_P(FactorKernels, EveryLaunchShapeGivesTheSmallerFactor) {
  for (const auto& [blocks, threads] : {std::pair{1, 1}, {4, 4}, {2, 182}, {7, 1024}, {9000, 31}}) {
    EXPECT_EQ(factors({41003}, {{"blocks", concat(blocks)}, {"threads", concat(threads)}}),
              Numbers{131})
        << blocks << " x " << threads;
  }
}

TEST(FactorGrid, DirectTakesNoMoreThreadsThanAHostRunsAtOnce) {
  for (const auto& backend : testing::catalogue().backends()) {
    if (backend->on_gpu()) continue;
    if (const auto reason = testing::start_backend(backend->name())) {
      return testing::skip_without_gpu(*reason);
    }
    const Problem problem =
        make_problem(testing::scenario("factor"), {{"blocks", "5000"}, {"threads", "256"}});
    const Grid grid = direct_grid(Workspace(problem, *backend));
    EXPECT_EQ(grid.blocks * grid.threads, backend->threads());
  }
}

TEST_P(FactorKernels, KnownAnswers) {
  PARITY_SKIP_WITHOUT_DATA();
  constexpr std::uint64_t longest_host_search = 3'000'000;
  const TextFile file(*testing::data_file("factors.txt"));
  Numbers numbers;
  Numbers answers;
  for (const std::string_view line : file.lines()) {
    if (line.empty() || line.front() == '#') continue;
    const std::uint64_t n = parse_unsigned(split(line).at(0)).value();
    const std::uint64_t answer = parse_unsigned(split(line).at(1)).value();
    EXPECT_EQ(smallest_prime_factor(n), answer) << n;
    if (!on_gpu() && std::min<std::uint64_t>(answer, integer_root(n)) > longest_host_search) {
      continue;
    }
    numbers.push_back(n);
    answers.push_back(answer);
  }
  ASSERT_GE(numbers.size(), 30U);
  EXPECT_EQ(factors(numbers), answers);
}

TEST_P(FactorKernels, FindsFactorsAtTheEndsOfLapsAndBands) {
  constexpr std::uint64_t band_length = std::uint64_t{band_laps} * lap_length;
  constexpr std::uint64_t lead = std::uint64_t{lead_turns} * turn_length;
  Numbers primes = {prime_from(lead - 100), prime_from(lead), prime_from(lead + lap_length)};
  if (on_gpu() || GetParam().variant == "tuned") {
    primes.insert(primes.end(),
                  {prime_from(lead + band_length - lap_length), prime_from(lead + band_length),
                   prime_from(bands_end - 100), prime_from(bands_end),
                   prime_from(bands_end + chunk_series * series_length - 100)});
  }
  if (on_gpu()) {
    primes.insert(primes.end(),
                  {prime_from(lead + band_length - 100), prime_from(40 * band_length)});
  }
  Numbers numbers(primes.size());
  std::transform(primes.begin(), primes.end(), numbers.begin(), huge_multiple);
  EXPECT_EQ(factors(numbers), primes);
}

TEST_P(FactorKernels, RandomProductsOfTwoPrimes) {
  const Random random(7, 0);
  const std::uint32_t most_bits = on_gpu() ? 31 : 16;
  Numbers numbers;
  Numbers answers;
  for (std::uint64_t k = 0; k < 100; ++k) {
    const std::uint32_t limit = 2U << random.below(most_bits, k, 0);
    const std::uint64_t p = prime_from(2 + random.below(limit, k, 1));
    const std::uint64_t q = prime_from(p + random.below(1U << random.below(32, k, 2), k, 3));
    numbers.push_back(p * q);
    answers.push_back(p);
  }
  EXPECT_EQ(factors(numbers), answers);
}

INSTANTIATE_TEST_SUITE_P(All, FactorKernels, ::testing::ValuesIn(testing::all_targets()),
                         testing::name_of_target);

TEST(FactorArithmetic, RootIsExactBesideSquares) {
  const Random random(1, 0);
  for (std::uint64_t k = 0; k < 10000; ++k) {
    const Number root = k == 0 ? largest_root : random.words(k).v[0] | 1U;
    ASSERT_EQ(integer_root(root * root), root);
    ASSERT_EQ(integer_root(root * root - 1), root - 1);
    ASSERT_EQ(integer_root(root * root + 2 * root), root);
  }
}

TEST(FactorArithmetic, CandidateAgreesWithRemainderOnEveryLap) {
  const Random random(2, 0);
  for (std::uint64_t k = 0; k < 4000; ++k) {
    const Random::Words words = random.words(k);
    const std::uint32_t room = largest_root - band_laps * lap_length;
    const std::uint32_t first = (Random::scale(words.v[0], room) >> k % 30) | 3U;
    const Number divisor = first + words.v[1] % band_laps * lap_length;
    // Half the numbers lie just under 2^64, where the reduction has a 33rd bit.
    const Number near = k % 2 == 0 ? ~Number{words.v[2]} : Number{words.v[2]} * words.v[3];
    const Number n = std::max(near - near % divisor, divisor);

    Candidate candidate(first);
    ASSERT_TRUE(may_divide(n, candidate)) << n << " / " << divisor;
    for (std::uint32_t lap = 0; lap < band_laps; ++lap, candidate.next_lap()) {
      for (const Number tried : {n, near}) {
        ASSERT_EQ(candidate.divides(tried), tried % candidate.divisor() == 0)
            << tried << " / " << candidate.divisor();
      }
    }
  }
}

TEST(FactorArithmetic, FilterRejectsNearlyEverySpoke) {
  constexpr Number prime = 18446744073709551557ULL;
  int passed = 0;
  for (std::uint32_t first = 100'001; first < 120'000; first += 2) {
    passed += may_divide(prime, Candidate(first)) ? 1 : 0;
  }
  EXPECT_LT(passed, 20);
}

TEST(FactorArithmetic, WheelAndChunksCoverTheRange) {
  const std::vector<std::uint16_t> wheel = make_wheel();
  ASSERT_THAT(wheel, ::testing::SizeIs(wheel_entries));
  EXPECT_EQ(wheel.front(), 13);
  EXPECT_EQ(wheel[spokes - 1], 2311);

  constexpr Number nothing_found = ~Number{0};
  const auto chunk = [&](std::uint32_t index) {
    return chunk_at(index, largest_root, nothing_found);
  };
  constexpr std::uint32_t lead = lead_turns * turn_length;
  EXPECT_EQ(chunk(0).last, wheel[spokes - 1]);
  EXPECT_EQ(chunk(lead_turns - 1).last, lead + 1);
  EXPECT_EQ(chunk(lead_turns).start, lead);
  EXPECT_EQ(chunk(lead_turns).last, largest_root);
  EXPECT_EQ(chunk(lead_turns + lap_turns - 1).start, lead + lap_length - turn_length);
  EXPECT_EQ(chunk(lead_turns + lap_turns).start, lead + band_laps * lap_length);
  EXPECT_EQ(chunk(banded_chunks).start, bands_end);
  EXPECT_EQ(chunk(banded_chunks + 1).start, bands_end + chunk_series * series_length);
  const Chunk past_the_end = chunk(banded_chunks + largest_root / chunk_series / series_length);
  EXPECT_GE(past_the_end.start, past_the_end.last);
  EXPECT_EQ(chunk_at(0, largest_root, 131).last, 130U);
}

}  // namespace
}  // namespace parity::factor
