// Your code, which knows nothing of Parity: one step of Newtonian cooling on a plate. It updates
// the plate in place, and counts the cells that are still hot.
#pragma once

struct CUstream_st;

inline constexpr float cooling_rate = 0.125F;
inline constexpr float hot = 50;

/// Row-major raw pointers; `hot_cells` is on the device too.
void cool_cuda(float* plate, const float* ambient, int rows, int columns, int* hot_cells,
               CUstream_st* stream);
