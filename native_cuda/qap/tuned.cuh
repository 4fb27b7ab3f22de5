#pragma once

#include "qap/stages.hpp"

namespace parity::qap {

Kernels tuned_kernels(CUstream_st* stream);

}  // namespace parity::qap
