#pragma once

#include "scenarios/qap/stages.hpp"

namespace parity::qap {

Kernels tuned_kernels(const Workspace& workspace);

}  // namespace parity::qap
