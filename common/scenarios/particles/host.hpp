// The parts of the scenario that run on the host, untimed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/particles/contract.hpp"

namespace parity::particles {

/// Kernels number particles and cells with an int.
inline constexpr std::int64_t most_particles = 2'000'000'000;
inline constexpr std::int64_t most_cells = std::int64_t{1} << 28;
inline constexpr double shortest_length = 1e-3;

/// The bytes of one back end's buffers.
inline double buffer_bytes(double particles, double cells, Type type) {
  return particles * (8 * size_of(type) + 4 * sizeof(int)) + cells * sizeof(int);
}

double footprint(const Parameters& parameters);
void generate(Problem& problem);
void read(Problem& problem, const std::vector<std::string>& paths);

/// Checks `box`, and derives the system that the kernels see:
///   placed  (N x 3)  the input's particles, then any images of them
///   sides   (3)      of their periodic orthogonal box
void place(Problem& problem);

/// Wraps the placed particles, sorts them stably by cell, and returns the number of ordered pairs
/// that share a cell or, for range=neighbours, lie in adjacent ones. It derives these arrays:
///   cells   (3)          along each axis
///   start   (cells + 1)  each cell's first sorted particle
///   sorted  (N x 3)      wrapped positions
///   origin  (N)          each sorted particle's index in `placed`
///   cell    (N)          each sorted particle's cell
///   tile    (tiles x 2)  the sorted particles, from and to, that one tuned block owns
double bin(Problem& problem);

}  // namespace parity::particles
