// NVIDIA's disassembler and its reader of hardware counters. Both are programs of their own.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/system/child.hpp"
#include "explain/profiler/instruction.hpp"

namespace parity {

/// The machine code of `symbols` for a compute capability such as 90, by cuobjdump. If some are
/// missing from the result, `why_not` says why.
Listings disassemble(const std::vector<std::string>& binaries, const std::set<std::string>& symbols,
                     int capability, std::string& why_not, int seconds);

/// Runs a shell command under Nsight Compute, and gives the first launch of each of `symbols`.
/// CUPTI can count by instruction too, but in CUDA 13.0 it does so for one kernel in a process.
Listings count_instructions(const std::string& command, const std::set<std::string>& symbols,
                            std::string& why_not, int seconds, SharedInput* input = nullptr);

/// This program and the libraries that it has loaded.
std::vector<std::string> own_binaries();

/// What the two tools print.
Listings read_disassembly(const std::string& text, int capability);
Listings read_source_page(const std::string& text);

}  // namespace parity
