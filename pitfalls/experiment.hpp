// What the demonstrations share: running a kernel on two arrays, and judging its results.
#pragma once

#include <cstdint>
#include <vector>

#include "pitfalls/pitfalls.hpp"

namespace parity::pitfalls {

// In cuda/original.cu.
Outcome barrier_in_branch(Backend& backend);
Outcome plain_stop_flag(Backend& backend);
Outcome uncoalesced_rows(Backend& backend);
Outcome half_texel(Backend& backend);
// In kokkos/original.cpp.
Outcome overfull_cell(Backend& backend);
Outcome last_writer(Backend& backend);
Outcome overlapping_islands(Backend& backend);
Outcome unloaded_halo(Backend& backend);
Outcome one_past_the_end(Backend& backend);
Outcome divergent_reload(Backend& backend);
// In kokkos/porting.cpp.
Outcome no_barrier_after_nested(Backend& backend);
Outcome float_reduce(Backend& backend);
Outcome one_sided_fma(Backend& backend);
Outcome scratch_layout(Backend& backend);
Outcome narrow_indices(Backend& backend);

/// Unsigned, so that a sum of whatever unloaded scratch held is still defined.
using Word = std::uint32_t;
/// What an output holds before the kernel runs.
inline constexpr Word unwritten = ~Word{0};

/// The arguments of every kernel. One source holds both versions, so they differ in nothing else.
template <class T>
struct Arguments {
  const T* input;
  T* output;
  bool repaired;
};

/// 1 to 1,000, the same in every run.
std::vector<Word> random_words(int count);
/// In [1, 2), with every bit in use.
std::vector<float> random_floats(int count);

/// Uploads both arrays, calls `launch`, and returns what became of `output`.
template <class T, class Function>
std::vector<T> run_kernel(Backend& backend, const std::vector<T>& input,
                          const std::vector<T>& output, bool repaired, const Function& launch) {
  Problem problem;
  problem.inputs = {{"input", Array::from(input)}, {"output", Array::from(output)}};
  problem.outputs["output"] = {type_of<T>(), problem.inputs.at("output").shape()};
  Workspace workspace(problem, backend);
  const Arguments<T> arguments{workspace.input<T>("input"), workspace.in_place<T>("output"),
                               repaired};
  workspace.reset();
  launch(workspace, arguments);
  const Arrays outputs = workspace.download();
  for (const std::string& damage : workspace.damaged_guards()) throw BackendError(damage);
  return outputs.at("output").to_vector<T>();
}

/// How many results are wrong, and the first of them.
Observation judge(const Array& results, const Array& expected);

/// Judges `results_of(false)`, the mistake, and `results_of(true)`, the repair.
template <class T, class Function>
Outcome judge_both(const std::vector<T>& expected, const Function& results_of) {
  const Array wanted = Array::from(expected);
  return {judge(Array::from(results_of(false)), wanted),
          judge(Array::from(results_of(true)), wanted)};
}

/// Particles sorted by cell.
struct Cells {
  explicit Cells(const std::vector<int>& populations);

  /// Each cell's first index and one past the last cell, then a value for each particle.
  std::vector<Word> input;
  /// For each particle, the sum of the other values in its cell.
  std::vector<Word> sums;
};

}  // namespace parity::pitfalls
