#pragma once

#include "parity/workspace.hpp"

namespace parity::fcm {

Launch cuda_expert(Workspace& workspace);

}  // namespace parity::fcm
