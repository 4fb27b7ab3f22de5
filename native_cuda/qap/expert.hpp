#pragma once

#include "parity/workspace.hpp"

namespace parity::qap {

Launch cuda_expert(Workspace& workspace);

}  // namespace parity::qap
