#pragma once

#include "pairs/device/gpu.hpp"
#include "parity/engine.hpp"

namespace parity {

/// Profiles a second launch: what only a first does, such as loading code, is not timed either.
inline std::optional<Profile> profile_warm(Run& run, std::string& why_not) {
  run.reset();
  run.launch();
  run.reset();
  return gpu().profile([&] { run.launch(); }, why_not);
}

}  // namespace parity
