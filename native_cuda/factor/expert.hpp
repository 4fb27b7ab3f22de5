#pragma once

#include "parity/workspace.hpp"

namespace parity::factor {

Launch cuda_expert(Workspace& workspace);

}  // namespace parity::factor
