// The random choices of a generation. Each depends only on the seed, the generation and the
// individual, so no back end has a generator's state to keep.
#pragma once

#include "scenarios/qap/stages.hpp"
#include "scenarios/random.hpp"

namespace parity::qap {

PARITY_FUNCTION Random::Words random_words(Chance chance, Stream stream, std::int64_t individual,
                                           int draw) {
  const std::uint64_t counter = std::uint64_t{chance.generation} << 32 | individual;
  return Random(chance.seed, stream).words(counter, draw);
}

/// Draws one individual's mate and positions.
PARITY_FUNCTION void draw_for(const Draw& job, Chance chance, std::int64_t individual) {
  const Random::Words mate = random_words(chance, mate_stream, individual, 0);
  job.mate[individual] = Random::scale(mate.v[0], job.island);
  for (int swap = 0; swap < job.swaps; ++swap) {
    const Random::Words place = random_words(chance, position_stream, individual, swap);
    job.position[swap * job.individuals + individual] = Random::scale(place.v[0], job.n);
  }
}

/// Makes a child's random exchanges.
PARITY_FUNCTION void mutate(const Improvement& job, Chance chance, std::int64_t individual,
                            Gene* genes) {
  for (int mutation = 0; mutation < job.mutations; ++mutation) {
    const Random::Words places = random_words(chance, mutation_stream, individual, mutation);
    exchange(genes, Random::scale(places.v[0], job.n), Random::scale(places.v[1], job.n));
  }
}

/// The instance, for a kernel that is given the transposes as copies. Steps that the compiler knows
/// leave it nothing to multiply by in the search's loop.
PARITY_FUNCTION Instance row_major(const Improvement& job) {
  const auto& [a, b, at, bt] = job.instance;
  return {{a.entry, job.n, 1}, {b.entry, job.n, 1}, {at.entry, job.n, 1}, {bt.entry, job.n, 1}};
}

/// The place at which a child's local search starts.
PARITY_FUNCTION int search_start(const Improvement& job, Chance chance, std::int64_t individual) {
  return Random::scale(random_words(chance, search_stream, individual, 0).v[0], job.n);
}

}  // namespace parity::qap
