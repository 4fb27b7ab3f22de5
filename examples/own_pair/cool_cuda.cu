#include <stdexcept>

#include "cool.hpp"

namespace {

constexpr int block_size = 256;
constexpr int blocks = 1024;

__global__ void cool(float* plate, const float* ambient, int cells, int columns, int* hot_cells) {
  int count = 0;
  for (int cell = blockIdx.x * block_size + threadIdx.x; cell < cells;
       cell += blocks * block_size) {
    plate[cell] += cooling_rate * (ambient[cell / columns] - plate[cell]);
    if (plate[cell] > hot) ++count;
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) count += __shfl_down_sync(~0U, count, lanes);
  if (threadIdx.x % 32 == 0 && count > 0) atomicAdd(hot_cells, count);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

void cool_cuda(float* plate, const float* ambient, int rows, int columns, int* hot_cells,
               cudaStream_t stream) {
  check(cudaMemsetAsync(hot_cells, 0, sizeof(int), stream));
  cool<<<blocks, block_size, 0, stream>>>(plate, ambient, rows * columns, columns, hot_cells);
  check(cudaGetLastError());
}
