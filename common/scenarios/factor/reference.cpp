// Factors by other means than the kernels' search, which would take seconds for one number.
#include <algorithm>
#include <array>
#include <numeric>

#include "scenarios/factor/contract.hpp"

namespace parity::factor {
namespace {

using std::uint64_t;

/// As Miller-Rabin bases, the first twelve primes decide every number below 2^64.
constexpr std::array<uint64_t, 12> small_primes = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

/// (a * b + c) mod n.
uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t n) {
  return static_cast<uint64_t>((__uint128_t{a} * b + c) % n);
}

uint64_t power(uint64_t base, uint64_t exponent, uint64_t n) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply_add(result, base, 0, n);
    base = multiply_add(base, base, 0, n);
  }
  return result;
}

bool is_strong_probable_prime(uint64_t n, uint64_t base) {
  for (uint64_t exponent = (n - 1) / 2;; exponent /= 2) {
    const uint64_t residue = power(base, exponent, n);
    if (residue == n - 1) return true;
    if (residue != 1) return false;
    if (exponent % 2 == 1) return true;
  }
}

/// A divisor of the composite n, other than 1 and n, by Pollard's rho.
uint64_t proper_divisor(uint64_t n) {
  // A gcd costs as much as many steps, so one serves a batch of them. A batch that catches every
  // prime at once fails, and the next attempt takes shorter ones.
  for (uint64_t shift = 1, batch = 64;; ++shift, batch = std::max<uint64_t>(1, batch / 8)) {
    uint64_t slow = 2;
    uint64_t fast = 2;
    uint64_t divisor = 1;
    while (divisor == 1) {
      uint64_t product = 1;
      for (uint64_t step = 0; step < batch; ++step) {
        slow = multiply_add(slow, slow, shift, n);
        fast = multiply_add(fast, fast, shift, n);
        fast = multiply_add(fast, fast, shift, n);
        product = multiply_add(product, std::max(slow, fast) - std::min(slow, fast), 0, n);
      }
      divisor = std::gcd(product, n);
    }
    if (divisor != n) return divisor;
  }
}

}  // namespace

uint64_t smallest_prime_factor(uint64_t n) {
  for (const uint64_t prime : small_primes) {
    if (n % prime == 0) return prime;
  }
  const auto passes = [n](uint64_t base) { return is_strong_probable_prime(n, base); };
  if (std::all_of(small_primes.begin(), small_primes.end(), passes)) return n;
  const uint64_t divisor = proper_divisor(n);
  return std::min(smallest_prime_factor(divisor), smallest_prime_factor(n / divisor));
}

Reference reference(const Problem& problem) {
  constexpr std::int64_t most_checked = 4096;
  const Array& number = problem.array("number");
  const auto* numbers = number.data<uint64_t>();
  const std::vector<std::int64_t> indices =
      sample_indices(number.size(), most_checked, problem.seed);

  std::vector<Expected> factor(indices.size());
#pragma omp parallel for schedule(dynamic, 16) if (indices.size() > 256)
  for (std::size_t k = 0; k < indices.size(); ++k) {
    factor[k] = {indices[k], static_cast<long double>(smallest_prime_factor(numbers[indices[k]]))};
  }
  return {{"factor", factor}};
}

}  // namespace parity::factor
