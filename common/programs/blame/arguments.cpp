// Two ports pass their arguments in different places, so the numbers are matched by value.
#include "programs/blame/arguments.hpp"

#include <map>

namespace parity::programs {
namespace {

struct Number {
  double now = 0;
  double previous = 0;  ///< at the kernel's launch before
  bool varies = false;  ///< at any time in the run
};

std::map<Index, Number> numbers_of(const Trace& trace, Index recorded, Element element) {
  std::map<Index, Number> numbers;
  const auto found =
      std::find_if(trace.steps.begin(), trace.steps.end(), [&](const trace::Step& step) {
        return step.recorded == recorded && trace.kernels[step.kernel].is_launch();
      });
  if (found == trace.steps.end()) return numbers;
  const trace::Step& launch = *found;
  auto owner = trace.steps.begin();
  for (const trace::Argument& argument : trace.arguments) {
    while (owner != trace.steps.end() && (owner->recorded < argument.recorded_step ||
                                          !trace.kernels[owner->kernel].is_launch())) {
      ++owner;
    }
    if (owner == trace.steps.end()) break;
    if (owner->kernel != launch.kernel) continue;
    const auto note = [&](Index place, double value) {
      const auto [entry, is_new] = numbers.try_emplace(place);
      Number& number = entry->second;
      number.varies = number.varies || (!is_new && value != number.now);
      if (owner->recorded < launch.recorded) number.previous = value;
      if (owner->recorded <= launch.recorded) number.now = value;
    };
    if (element == Element::f32) {
      const auto halves = trace::same_bits<Both<float>>(argument.bits);
      for (const int half : {0, 1}) note(2 * argument.word + half, halves[half]);
    } else {
      note(argument.word, trace::same_bits<double>(argument.bits));
    }
  }
  return numbers;
}

double apart(double a, double b) {
  const bool usable = std::isnormal(a) && std::isnormal(b);
  return usable ? std::abs(a - b) / std::max(std::abs(a), std::abs(b)) : infinity;
}

}  // namespace

std::optional<Both<double>> differing_argument(const Both<const Trace*>& traces,
                                               const Both<Index>& steps, Element element,
                                               double distance, const Trace* again) {
  if (element == Element::integer) return std::nullopt;
  const Both<std::map<Index, Number>> numbers = {numbers_of(*traces[0], steps[0], element),
                                                 numbers_of(*traces[1], steps[1], element)};
  // A smaller change in an argument would be rounding, or could not explain the array's.
  const double least = std::max(rounding_limit(digits_of(element)), std::min(distance, 1.0) / 1000);
  const auto has_twin = [&](int side, double value) {
    return std::any_of(numbers[1 - side].begin(), numbers[1 - side].end(),
                       [&](const auto& other) { return apart(other.second.now, value) < least; });
  };
  std::map<Index, Number> steady =
      again != nullptr && !traces[0]->on_gpu() ? numbers_of(*again, steps[0], element) : numbers[0];
  for (const auto& [left, a] : numbers[0]) {
    if (steady[left].now != a.now) continue;
    for (const auto& [right, b] : numbers[1]) {
      const bool first_launch = a.previous == 0 && b.previous == 0;
      const bool correspond =
          a.varies && b.varies &&
          (first_launch ? apart(a.now, b.now) < 0.75 : apart(a.previous, b.previous) < least);
      if (correspond && !has_twin(0, a.now) && !has_twin(1, b.now))
        return Both<double>{a.now, b.now};
    }
  }
  return std::nullopt;
}

}  // namespace parity::programs
