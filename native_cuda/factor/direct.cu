// Thread t tries the divisors 2 + t, 2 + t + stride, ... with %, until the flag stops it.
#include "native_cuda/factor/flag.cuh"
#include "parity/cuda.hpp"
#include "scenarios/factor/contract.hpp"

namespace parity::factor {
namespace {

constexpr int start_block_size = 256;

__global__ void factor_direct_start(const Number* number, Number* factor, int count) {
  // Start each flag at the number itself, which is the answer for a prime.
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) factor[i] = number[i];
}

__global__ void __launch_bounds__(most_threads)
    factor_direct_search(const Number* number, Number* factor, int count) {
  const Number stride = Number{gridDim.x} * blockDim.x;
  const Number first = 2 + Number{blockIdx.x} * blockDim.x + threadIdx.x;

  // Try divisors up to the root, and only those below the smallest found so far.
  for (int i = 0; i < count; ++i) {
    const Number n = number[i];
    const Number root = integer_root(n);
    for (Number d = first; d <= root && d < poll_flag(factor[i]);) {
      for (const Number last = end_of_run(d, stride, root); d <= last; d += stride) {
        if (n % d == 0) lower_flag(factor[i], d);
      }
    }
  }
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  const auto number = workspace.input<Number>("number");
  const auto factor = workspace.output<Number>("factor");
  const auto count = static_cast<int>(number.size);
  const Grid grid = direct_grid(workspace);

  return [=, stream = workspace.stream()] {
    if (count == 0) return;
    const int start_blocks = divide_up(count, start_block_size);
    factor_direct_start<<<start_blocks, start_block_size, 0, stream>>>(number, factor, count);
    check_launch("factor_direct_start");
    factor_direct_search<<<grid.blocks, grid.threads, 0, stream>>>(number, factor, count);
    check_launch("factor_direct_search");
  };
}

}  // namespace parity::factor
