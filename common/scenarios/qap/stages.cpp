#include "scenarios/qap/stages.hpp"

namespace parity::qap {
namespace {

int setting(const Workspace& workspace, const std::string& name) {
  return static_cast<int>(workspace.parameters().integer(name));
}

Evaluation evaluation_of(Workspace& workspace, const Sizes& sizes, const Gene* population,
                         Cost* cost) {
  const Array& packed = workspace.problem().array("packed_flow");
  const Arrays& derived = workspace.problem().derived;
  const bool is_sliced = derived.count("sliced") != 0;
  const bool is_paired = derived.count("pair_flows") != 0;
  return {sizes,
          workspace.input<std::int32_t>("flow"),
          workspace.input<std::int32_t>("distance"),
          workspace.input<std::uint8_t>("packed_flow").data,
          workspace.input<std::uint8_t>("packed_distance").data,
          static_cast<int>(packed.extent(2)),
          is_sliced ? workspace.input<std::uint8_t>("sliced").data : nullptr,
          is_paired ? workspace.input<std::uint32_t>("pair_distances").data : nullptr,
          is_paired ? derived.at("pair_flows").data<std::uint32_t>() : nullptr,
          is_sliced || is_paired ? *derived.at("bias_excess").data<Cost>() : 0,
          population,
          cost};
}

Instance instance_of(Workspace& workspace, const Evaluation& matrices, bool transposed_copies) {
  const int n = matrices.n;
  const auto transposed = [&](const std::int32_t* original, const std::string& copy) {
    return transposed_copies ? Matrix{workspace.input<std::int32_t>(copy), n, 1}
                             : Matrix{original, 1, n};
  };
  return {{matrices.flow, n, 1},
          {matrices.distance, n, 1},
          transposed(matrices.flow, "flow_transposed"),
          transposed(matrices.distance, "distance_transposed")};
}

Launch prepare_evolve(Workspace& workspace, const Sizes& sizes, const Kernels& kernels) {
  const int swaps = setting(workspace, "swaps");
  Gene* population = workspace.in_place<Gene>("population");
  Cost* cost = workspace.output<Cost>("cost");
  Gene* child = workspace.temporary<Gene>("child", sizes.individuals * sizes.n);
  Cost* child_cost = workspace.temporary<Cost>("child_cost", sizes.individuals);
  std::int32_t* mate = workspace.temporary<std::int32_t>("mate", sizes.individuals);
  std::int32_t* position = workspace.temporary<std::int32_t>("position", swaps * sizes.individuals);

  const Evaluation parents = evaluation_of(workspace, sizes, population, cost);
  Evaluation children = parents;
  children.population = child;
  children.cost = child_cost;
  const Improvement improvement{sizes, setting(workspace, "mutations"), setting(workspace, "moves"),
                                instance_of(workspace, parents, kernels.transposed_copies), child};
  const Selection selection{sizes, population, cost, workspace.output<Gene>("best_permutation"),
                            workspace.output<Cost>("best_cost")};
  const std::uint32_t generations = setting(workspace, "generations");

  return [=, seed = workspace.problem().seed] {
    kernels.evaluate(parents);
    for (Chance chance{seed, 0}; chance.generation < generations; ++chance.generation) {
      kernels.draw({sizes, swaps, mate, position}, chance);
      kernels.crossover({sizes, swaps, population, mate, position, child});
      kernels.improve(improvement, chance);
      kernels.evaluate(children);
      kernels.replace({sizes, child, child_cost, population, cost});
    }
    kernels.select(selection);
  };
}

template <class Job>
Launch launch_once(const std::function<void(const Job&)>& kernel, const Job& job) {
  return [=] {
    if (job.individuals > 0) kernel(job);
  };
}

}  // namespace

Launch prepare_stage(Workspace& workspace, const Kernels& kernels) {
  const std::string& stage = workspace.parameters().text("stage");
  const Sizes sizes{setting(workspace, "n"), setting(workspace, "population"),
                    workspace.problem().array("population").extent(0)};
  if (stage == "crossover") {
    return launch_once(
        kernels.crossover,
        {sizes, setting(workspace, "swaps"), workspace.input<Gene>("population"),
         workspace.input<std::int32_t>("mate"), workspace.input<std::int32_t>("position"),
         workspace.output<Gene>("child")});
  }
  if (stage == "evaluate") {
    const Gene* population = workspace.input<Gene>("population");
    return launch_once(kernels.evaluate,
                       evaluation_of(workspace, sizes, population, workspace.output<Cost>("cost")));
  }
  if (stage == "replace") {
    return launch_once(kernels.replace,
                       {sizes, workspace.input<Gene>("child"), workspace.input<Cost>("child_cost"),
                        workspace.in_place<Gene>("population"), workspace.in_place<Cost>("cost")});
  }
  return prepare_evolve(workspace, sizes, kernels);
}

}  // namespace parity::qap
