// The original, in CUDA.
#include <algorithm>
#include <vector>

#include "original.hpp"
#include "settings.hpp"

constexpr int block = 128;

__device__ int column() { return 1 + blockIdx.x * block + threadIdx.x; }
__device__ int row() { return 1 + blockIdx.y; }

__global__ void init(Plate p) {
  if (column() <= p.n) init_cell(p, column(), row());
}

__global__ void boundary(Plate p) {
  if (column() <= p.n) boundary_cells(p, column());
}

__global__ void diffuse(Plate p, double dt) {
  if (column() <= p.n) diffuse_cell(p, column(), row(), dt);
}

__global__ void burn(Plate p, double dt) {
  if (column() <= p.n) burn_cell(p, column(), row(), dt);
}

/// A block for each row. The host finishes the reduction.
__global__ void row_max(Plate p, double* maxima) {
  __shared__ double most[block];
  double mine = 0;
  for (int x = column(); x <= p.n; x += block) mine = fmax(mine, p.temp[p.at(x, row())]);
  most[threadIdx.x] = mine;
  for (unsigned half = block / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) most[threadIdx.x] = fmax(most[threadIdx.x], most[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) maxima[blockIdx.y] = most[0];
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

double* zeros(int count) {
  double* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(double)));
  check(cudaMemset(array, 0, count * sizeof(double)));
  return array;
}

int main(int argc, char** argv) {
  const Settings settings = read_settings(argc, argv);
  Plate p{settings.cells};
  p.temp = zeros(p.size());
  p.temp_new = zeros(p.size());
  p.fuel = zeros(p.size());
  double* maxima = zeros(p.n);
  std::vector<double> host_maxima(p.n);

  const dim3 grid((p.n + block - 1) / block, p.n);
  init<<<grid, block>>>(p);
  double hottest = 1;
  for (int step = 0; step < settings.steps; ++step) {
    const double dt = time_step(hottest);
    boundary<<<grid.x, block>>>(p);
    diffuse<<<grid, block>>>(p, dt);
    burn<<<grid, block>>>(p, dt);
    row_max<<<dim3(1, p.n), block>>>(p, maxima);
    check(cudaGetLastError());
    check(cudaMemcpy(host_maxima.data(), maxima, p.n * sizeof(double), cudaMemcpyDeviceToHost));
    hottest = *std::max_element(host_maxima.begin(), host_maxima.end());
  }
  std::printf("hottest cell after %d steps: %.17g\n", settings.steps, hottest);
  for (double* array : {p.temp, p.temp_new, p.fuel, maxima}) check(cudaFree(array));
}
