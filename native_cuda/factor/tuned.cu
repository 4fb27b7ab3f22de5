// Blocks claim chunks of a wheel's candidates in rising order, and test them with no division.
#include "native_cuda/factor/flag.cuh"
#include "parity/cuda.hpp"
#include "scenarios/factor/wheel.hpp"

namespace parity::factor {
namespace {

constexpr int start_block_size = 256;

__global__ void factor_tuned_start(const Number* number, Number* factor, unsigned* next_chunk,
                                   int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;

  // Try the wheel's own primes, which its spokes leave out.
  factor[i] = wheel_factor(number[i]);
  next_chunk[i] = 0;
}

__global__ void __launch_bounds__(most_threads)
    factor_tuned_search(const Number* number, Number* factor, unsigned* next_chunk,
                        const std::uint16_t* wheel, unsigned count) {
  __shared__ std::uint16_t staged[wheel_entries];
  __shared__ Chunk claimed;
  // Neighbouring blocks take different numbers, so that late blocks join the unfinished ones.
  const unsigned i = blockIdx.x % count;
  const Number n = number[i];
  const std::uint32_t root = integer_root(n);

  // Stage the wheel. The first barrier below covers it.
  for (int k = threadIdx.x; k < wheel_entries; k += blockDim.x) staged[k] = wheel[k];

  while (true) {
    // Claim the next chunk. One thread reads the flag, so the whole block stops together.
    if (threadIdx.x == 0) {
      const unsigned index = atomicAdd(&next_chunk[i], 1U);
      claimed = chunk_at(index, root, read_flag(factor[i]));
    }
    __syncthreads();
    const Chunk chunk = claimed;
    if (chunk.start >= chunk.last) return;

    // Test each spoke on every lap or turn. The barrier keeps `claimed` until all have read it.
    for (int group = threadIdx.x; group < groups; group += blockDim.x) {
      const Number divisor = divisor_in_group(n, chunk, staged, group);
      if (divisor != 0) lower_flag(factor[i], divisor);
    }
    __syncthreads();
  }
}

}  // namespace

Launch cuda_tuned(Workspace& workspace) {
  const auto number = workspace.input<Number>("number");
  const auto factor = workspace.output<Number>("factor");
  const auto next_chunk = workspace.temporary<unsigned>("next_chunk", number.size);
  const auto wheel = workspace.constant("wheel", make_wheel());
  const auto count = static_cast<int>(number.size);
  const Grid grid = tuned_grid(workspace);

  return [=, stream = workspace.stream()] {
    if (count == 0) return;
    factor_tuned_start<<<divide_up(count, start_block_size), start_block_size, 0, stream>>>(
        number, factor, next_chunk, count);
    check_launch("factor_tuned_start");
    factor_tuned_search<<<grid.blocks * count, grid.threads, 0, stream>>>(number, factor,
                                                                          next_chunk, wheel, count);
    check_launch("factor_tuned_search");
  };
}

}  // namespace parity::factor
