// Machine code by class of instruction. The opcodes are those of Volta and later.
#pragma once

#include <initializer_list>
#include <string>

#include "explain/profiler/instruction.hpp"

namespace parity::causes {

/// Such as "f32 fma" or "load 16".
std::string class_of(const std::string& instruction);

Tally tally_code(const Listing& listing);
Counters tally_counters(const Listing& listing);

/// The sum over the classes that begin with any of `starts`.
double count_in(const Tally& tally, std::initializer_list<const char*> starts = {""});

}  // namespace parity::causes
