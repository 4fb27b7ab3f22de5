// The library's `new` has a heap of its own. The program's heap is then as it would be untraced,
// and a change in it is the program's.
#pragma once

#include <cstdint>

namespace parity::trace {

bool is_in_own_heap(std::uintptr_t address);

}  // namespace parity::trace
