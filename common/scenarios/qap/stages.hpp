// The arguments of the six kernels, and the one host function that strings them into a stage.
#pragma once

#include <functional>

#include "scenarios/qap/contract.hpp"

namespace parity::qap {

struct Sizes {
  int n;
  int island;  ///< individuals on one island
  std::int64_t individuals;
};

struct Crossover : Sizes {
  int swaps;
  const Gene* population;
  const std::int32_t* mate;
  const std::int32_t* position;
  Gene* child;
};

struct Evaluation : Sizes {
  const std::int32_t* flow;
  const std::int32_t* distance;
  /// Both matrices again, in unsigned entries of `entry_bytes`, padded as `PackedShape` says.
  const void* packed_flow;
  const void* packed_distance;
  int entry_bytes;
  /// Or as `SlicedShape` says, if it takes them; else null.
  const void* sliced;
  /// Or as `PairedShape` says, likewise. The flows are in host memory: a launch takes them by
  /// value.
  const std::uint32_t* pair_distances;
  const std::uint32_t* pair_flows;
  Cost bias_excess;  ///< what `entry_bias` adds to a cost in those two layouts
  const Gene* population;
  Cost* cost;
};

struct Replacement : Sizes {
  const Gene* child;
  const Cost* child_cost;
  Gene* population;
  Cost* cost;
};

/// Which random numbers a generation uses.
struct Chance {
  std::uint64_t seed;
  std::uint32_t generation;
};

struct Draw : Sizes {
  int swaps;
  std::int32_t* mate;
  std::int32_t* position;
};

struct Improvement : Sizes {
  int mutations;
  int moves;
  Instance instance;
  Gene* child;
};

struct Selection : Sizes {
  const Gene* population;
  const Cost* cost;
  Gene* best_permutation;
  Cost* best_cost;
};

/// One variant on one back end. Each function enqueues a kernel, for one individual or more.
struct Kernels {
  std::function<void(const Crossover&)> crossover;
  std::function<void(const Evaluation&)> evaluate;
  std::function<void(const Replacement&)> replace;
  std::function<void(const Draw&, Chance)> draw;
  std::function<void(const Improvement&, Chance)> improve;
  std::function<void(const Selection&)> select;
  /// Whether `improve` gets transposed copies of the matrices, or reads the originals by column.
  bool transposed_copies = false;
};

/// Takes the buffers of the stage that the parameters name, and returns its launch.
Launch prepare_stage(Workspace& workspace, const Kernels& kernels);

/// The blocks or teams that cover all individuals, `tile` at a time.
inline int tiles_of(const Sizes& sizes, int tile) {
  return static_cast<int>(divide_up<std::int64_t>(sizes.individuals, tile));
}

/// How many individuals there are in the tile that starts at `first`.
PARITY_FUNCTION int rows_from(const Sizes& sizes, std::int64_t first, int tile) {
  return sizes.individuals - first < tile ? static_cast<int>(sizes.individuals - first) : tile;
}

}  // namespace parity::qap
