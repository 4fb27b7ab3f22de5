// The shared suite's searches all end before the series begin.
#include "tests/scenarios/expert_test.hpp"

#include "scenarios/factor/wheel.hpp"
#include "scenarios/random.hpp"

namespace parity::factor {
namespace {

class FactorExpert : public testing::ExpertTest {
 protected:
  static Number next_prime(Number n) {
    while (smallest_prime_factor(n) != n) ++n;
    return n;
  }

  /// Gives each prime a multiple as near 2^64, where a series is least exact, as its root allows.
  static void expect_to_find(const std::vector<Number>& primes) {
    std::vector<Number> numbers;
    numbers.reserve(primes.size());
    for (const Number prime : primes) {
      numbers.push_back(prime * next_prime(std::max(prime, ~Number{0} / prime - 2000)));
    }
    const Problem problem =
        make_problem_from(testing::scenario("factor"), {{"number", Array::from(numbers)}});
    EXPECT_EQ(run_beside_tuned("factor", problem).at("factor").to_vector<Number>(), primes);
  }
};

TEST_F(FactorExpert, FindsFactorsOnEverySpokeAndTurn) {
  const Random random(5, 0);
  std::vector<Number> primes(4000);
  for (std::uint64_t k = 0; k < primes.size(); ++k) {
    primes[k] = next_prime(bands_end + random.below(3'000'000'000 >> k % 5, k, 0));
  }
  expect_to_find(primes);
}

TEST_F(FactorExpert, FindsFactorsBesideTheEndsOfBandsAndTheLargestRoot) {
  std::vector<Number> primes = {4294967291};
  for (Number band = 0; band < 9; ++band) {
    const Number end = (lead_turns + band * band_laps * lap_turns) * turn_length;
    primes.insert(primes.end(), {next_prime(end - 300), next_prime(end)});
  }
  expect_to_find(primes);
}

}  // namespace
}  // namespace parity::factor
