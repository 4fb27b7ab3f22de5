// Each of these enters one kind of A's results in the judgement.
#pragma once

#include "programs/verdict/evidence.hpp"

namespace parity::programs {

/// What kernels left in each array before it was freed or cleared.
void judge_arrays(Evidence& evidence);

/// Earlier states that only the host can have read, and that a kernel then overwrote.
void judge_passing_states(Evidence& evidence);

/// Each copy to the host, and each reduction's value. Call it after `judge_arrays`.
void judge_handovers(Evidence& evidence);

/// Notes the kernels that run more often on one side, and the writes that only one side makes.
void note_launches(Evidence& evidence);

}  // namespace parity::programs
