// A block streams row j through shared memory, and each of its threads walks another row i.
#include "parity/cuda.hpp"
#include "scenarios/jagged/contract.hpp"

namespace parity::jagged {
namespace {

constexpr int block_rows = 256;

__global__ void jagged_direct(const std::int64_t* offset, const std::int64_t* time,
                              const double* value, const double* weight, double* covariance,
                              double* overlap, int rows) {
  __shared__ std::int64_t tile_time[direct_tile + 1];
  __shared__ double tile_increment[direct_tile + 1];
  __shared__ double tile_weight[direct_tile + 1];
  const int j = blockIdx.x % rows;
  const int i = blockIdx.x / rows * block_rows + threadIdx.x;

  // Start each row at its first interval. A thread without a row still meets every barrier.
  const std::int64_t end = i < rows ? offset[i + 1] : 0;
  std::int64_t k = i < rows ? offset[i] + 1 : 0;
  Amounts sum{0, 0};

  const std::int64_t last = offset[j + 1] - 1;
  for (std::int64_t first = offset[j]; first < last; first += direct_tile) {
    const int count = last - first < direct_tile ? static_cast<int>(last - first) : direct_tile;

    // Load the tile together. The block decides when, never a thread inside its own loop.
    for (int m = threadIdx.x; m <= count; m += block_rows) {
      tile_time[m] = time[first + m];
      tile_increment[m] = m > 0 ? value[first + m] - value[first + m - 1] : 0;
      tile_weight[m] = weight[first + m];
    }
    __syncthreads();

    // Walk to the tile's end. An interval that reaches past it goes on in the next tile.
    for (int behind = 1; k < end; ++k) {
      const std::int64_t start = time[k - 1];
      const std::int64_t stop = time[k];
      const Amounts own{value[k] - value[k - 1], weight[k]};
      while (behind <= count && tile_time[behind] <= start) ++behind;
      for (int m = behind; m <= count && tile_time[m - 1] < stop; ++m) {
        sum = add_products(sum, own, {tile_increment[m], tile_weight[m]});
      }
      if (stop >= tile_time[count]) break;
    }
    __syncthreads();
  }

  // Write the sums.
  if (i < rows) {
    covariance[std::int64_t{i} * rows + j] = sum.value;
    overlap[std::int64_t{i} * rows + j] = sum.weight;
  }
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  const auto offset = workspace.input<std::int64_t>("offset");
  const auto time = workspace.input<std::int64_t>("time");
  const auto value = workspace.input<double>("value");
  const auto weight = workspace.input<double>("weight");
  const auto covariance = workspace.output<double>("covariance");
  const auto overlap = workspace.output<double>("overlap");
  const int rows = static_cast<int>(offset.size) - 1;
  const int blocks = rows * divide_up(rows, block_rows);

  return [=, stream = workspace.stream()] {
    if (blocks == 0) return;
    jagged_direct<<<blocks, block_rows, 0, stream>>>(offset, time, value, weight, covariance,
                                                     overlap, rows);
    check_launch("jagged_direct");
  };
}

}  // namespace parity::jagged
