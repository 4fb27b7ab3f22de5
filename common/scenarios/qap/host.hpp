// The parts of the scenario that run on the host alone.
#pragma once

#include <string>
#include <vector>

#include "scenarios/qap/contract.hpp"

namespace parity::qap {

inline constexpr std::int64_t most_individuals = 0x7fffffff;

/// Bytes of the buffers of a generated problem.
double footprint(const Parameters& parameters);
/// Makes the inputs that the stage needs and the problem still lacks.
void generate(Problem& problem);
/// Reads the matrices from a QAPLIB file, and generates the rest.
void read(Problem& problem, const std::vector<std::string>& paths);
void define(Problem& problem);
/// Derives the copies of the matrices that the tuned kernels read.
void derive_layouts(Problem& problem, const std::int32_t* flow, const std::int32_t* distance,
                    int n);

Reference reference(const Problem& problem);
Reference audit(const Problem& problem, const Arrays& outputs);

}  // namespace parity::qap
