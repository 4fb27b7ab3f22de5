// Host-side helpers for generators, readers and references.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "parity/array.hpp"

namespace parity {

/// The bound on the relative error of `roundings` successive roundings in `type`:
/// n u / (1 - n u), with u half the machine epsilon. Infinite once n u reaches 1.
long double rounding_bound(Type type, long double roundings);

/// The smallest positive number of `type`, which bounds the error of an underflow.
long double smallest_subnormal(Type type);

/// Rounds `values` to the float type `type`. Throws InputError, naming `what`, on an overflow.
Array rounded_array(const std::vector<double>& values, Shape shape, Type type,
                    const std::string& what);

/// An array of floats drawn evenly from [low, high), in parallel.
Array uniform_array(Type type, Shape shape, double low, double high, std::uint64_t seed,
                    std::uint32_t stream);

/// Throws InputError, naming `what` and the first index, if a float is infinite or NaN.
void require_finite(const Array& array, const std::string& what);

}  // namespace parity
