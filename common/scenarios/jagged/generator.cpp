// Random walks, each seen at its own random instants.
#include <algorithm>

#include "scenarios/jagged/contract.hpp"
#include "scenarios/random.hpp"

namespace parity::jagged {
namespace {

enum Stream : std::uint32_t { length_stream, start_stream, tick_stream };

/// The first row is the longest allowed and the second the shortest, so that both always occur.
std::vector<std::int64_t> draw_offsets(const Problem& problem) {
  const Parameters& parameters = problem.parameters;
  const std::int64_t least = parameters.integer("min_ticks");
  const std::int64_t most = parameters.integer("max_ticks");
  const std::int64_t skew = parameters.integer("skew");
  if (least > most) refuse("min_ticks=", least, " is above max_ticks=", most);

  const Random random(problem.seed, length_stream);
  std::vector<std::int64_t> offset(parameters.integer("rows") + 1, 0);
  for (std::size_t row = 0; row + 1 < offset.size(); ++row) {
    const double draw = random.uniform(row);
    double extra = most - least + 1;
    for (std::int64_t power = 0; power < skew && extra >= 1; ++power) extra *= draw;
    const std::int64_t drawn = std::min(most, least + static_cast<std::int64_t>(extra));
    offset[row + 1] = offset[row] + (row == 0 ? most : row == 1 ? least : drawn);
  }
  return offset;
}

}  // namespace

void generate(Problem& problem) {
  const std::vector<std::int64_t> offset = draw_offsets(problem);
  const std::int64_t rows = problem.parameters.integer("rows");
  const double instants = problem.parameters.integer("instants");
  const double span = instants * problem.parameters.real("coverage");
  const std::int64_t pause = problem.parameters.integer("pause");
  const Random starts(problem.seed, start_stream);
  const Random ticks(problem.seed, tick_stream);

  Arrays& inputs = problem.inputs;
  inputs["offset"] = Array::from(offset);
  auto* time = (inputs["time"] = Array::of<std::int64_t>({offset.back()})).data<std::int64_t>();
  auto* value = (inputs["value"] = Array::of<double>({offset.back()})).data<double>();
  auto* weight = (inputs["weight"] = Array::of<double>({offset.back()})).data<double>();

#pragma omp parallel for schedule(dynamic)
  for (std::int64_t row = 0; row < rows; ++row) {
    const double start = starts.uniform(row) * (instants - span);
    double level = 100;
    for (std::int64_t tick = offset[row]; tick < offset[row + 1]; ++tick) {
      const Random::Words words = ticks.words(tick);
      level += (words.v[0] * 0x1p-32 - 0.5) / 10;
      value[tick] = level;
      weight[tick] = 0.5 + words.v[1] / 4294967295.0;
      const double instant = start + ticks.uniform(tick, 1) * span;
      time[tick] = static_cast<std::int64_t>(instant) + (instant < instants / 2 ? 0 : pause);
    }
    // Sorted uniform draws have a Poisson process's gaps, and need no logarithm.
    std::sort(time + offset[row], time + offset[row + 1]);
  }
}

}  // namespace parity::jagged
