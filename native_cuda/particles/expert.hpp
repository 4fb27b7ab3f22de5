#pragma once

#include "parity/workspace.hpp"

namespace parity::particles {

Launch cuda_expert(Workspace& workspace);

}  // namespace parity::particles
