// What a CUDA programmer writes where a Kokkos programmer writes one call.
#include <memory>

#include "parity/cuda.hpp"
#include "scenarios/overheads/contract.hpp"

namespace parity::overheads {
namespace {

__global__ void overheads_fill(std::uint32_t* y, int n, std::uint32_t base) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < n) y[i] = base + i;
}

__global__ void overheads_scratch(std::uint32_t* y, int n, std::uint32_t base) {
  __shared__ std::uint32_t staged[tile];
  const int slot = threadIdx.x;
  const int first = blockIdx.x * tile;

  // Swap the tile's values end for end.
  staged[slot] = base + first + slot;
  __syncthreads();
  if (first + slot < n) y[first + slot] = staged[tile - 1 - slot];
}

__global__ void overheads_large_functor(std::uint32_t* y, int n, const LargeArgument table) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < n) y[i] = table.entry[i % table_size] + i;
}

/// One block, which writes its sum straight to mapped host memory.
__global__ void overheads_reduction(Sum* sum, int n, std::uint32_t base) {
  constexpr int warp_size = 32;
  __shared__ Sum warp_sums[tile / warp_size];
  Sum own = 0;
  for (int i = threadIdx.x; i < n; i += tile) own += Sum{base} + i;
  for (int step = warp_size / 2; step > 0; step /= 2) own += __shfl_down_sync(~0U, own, step);
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < tile / warp_size; ++warp) own += warp_sums[warp];
  *sum = own;
}

__global__ void overheads_view(std::uint32_t* y, int n, std::uint32_t base,
                               const std::uint32_t* zeros) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < n) y[i] = zeros[i] + base + i;
}

Launch prepare_reduction(Workspace& workspace, int n, std::uint32_t base) {
  const auto sum = workspace.host_output<Sum>("sum");
  Sum* memory = nullptr;
  check_cuda(cudaHostAlloc(reinterpret_cast<void**>(&memory), sizeof(Sum), cudaHostAllocMapped),
             "cudaHostAlloc");
  const std::shared_ptr<Sum> mapped(memory, cudaFreeHost);

  return [=, stream = workspace.stream()] {
    *mapped = 0;
    overheads_reduction<<<1, tile, 0, stream>>>(mapped.get(), n, base);
    check_launch("overheads_reduction");
    check_cuda(cudaStreamSynchronize(stream), "overheads_reduction");
    *sum.data = *mapped;
  };
}

/// Allocates, zeroes, uses and frees an array, as a View's life does.
void use_new_array(std::uint32_t* y, int n, std::uint32_t base, cudaStream_t stream) {
  const std::size_t bytes = n * sizeof(std::uint32_t);
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "cudaMalloc");
  std::unique_ptr<void, decltype(&cudaFree)> zeros(memory, cudaFree);
  check_cuda(cudaMemsetAsync(memory, 0, bytes, stream), "cudaMemsetAsync");
  overheads_view<<<divide_up(n, tile), tile, 0, stream>>>(y, n, base,
                                                          static_cast<std::uint32_t*>(memory));
  check_launch("overheads_view");
  check_cuda(cudaFree(zeros.release()), "cudaFree");
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  const std::string& operation = workspace.parameters().text("operation");
  const auto n = static_cast<int>(workspace.parameters().integer("n"));
  const LargeArgument table = table_of(workspace);
  const std::uint32_t base = table.entry[0];
  if (operation == "reduction") return prepare_reduction(workspace, n, base);

  std::uint32_t* y = workspace.output<std::uint32_t>("y");
  const int tiles = divide_up(n, tile);
  cudaStream_t stream = workspace.stream();
  if (operation == "view") return [=] { use_new_array(y, n, base, stream); };
  if (operation == "large-functor") {
    return [=] {
      overheads_large_functor<<<tiles, tile, 0, stream>>>(y, n, table);
      check_launch("overheads_large_functor");
    };
  }
  if (operation == "team-scratch") {
    return [=] {
      overheads_scratch<<<tiles, tile, 0, stream>>>(y, n, base);
      check_launch("overheads_scratch");
    };
  }
  // A range and a league of teams are the same launch in CUDA.
  return [=] {
    overheads_fill<<<tiles, tile, 0, stream>>>(y, n, base);
    check_launch("overheads_fill");
  };
}

}  // namespace parity::overheads
