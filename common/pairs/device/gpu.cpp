#include "pairs/device/gpu.hpp"

#include "core/system/stopwatch.hpp"
#include "explain/profiler/profiler.hpp"

namespace parity {
namespace {

Gpu* stand_in = nullptr;

}  // namespace

double Gpu::wall_clock_ms() {
  static const Stopwatch clock;
  return clock.milliseconds();
}

std::optional<Profile> Gpu::profile(const Launch& launch, std::string& why_not) {
  return parity::profile(launch, why_not);
}

Gpu& gpu() { return stand_in != nullptr ? *stand_in : built_in_gpu(); }

StandIn::StandIn(Gpu& fake) { stand_in = &fake; }
StandIn::~StandIn() { stand_in = nullptr; }

bool gpu_is_lost() noexcept { return gpu().is_lost(); }

}  // namespace parity
