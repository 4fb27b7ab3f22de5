#include "pairs/device/gpu.hpp"

parity::Gpu& parity::built_in_gpu() {
  static auto* const absent = new Gpu;
  return *absent;
}
