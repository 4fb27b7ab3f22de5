// What the profiler records on a GPU, against what the CUDA runtime says of the same kernels.
#include <gmock/gmock.h>

#include "parity/cuda.hpp"
#include "tests/pairs/fake_gpu.hpp"
#include "tests/support.hpp"

namespace parity {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int block_size = 256;
constexpr int blocks = 8192;
constexpr int values = 128;

/// Needs more than `values` registers, so a bound of 1,024 threads makes it spill.
template <int most_threads>
__global__ void __launch_bounds__(most_threads) mix(unsigned* y, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state[values];
#pragma unroll
  for (int k = 0; k < values; ++k) state[k] = i + k;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < values; ++k) state[k] = state[k] * state[(k + 1) % values] + 1;
  }
  y[i] = state[0];
}

/// One chain of dependent steps a thread, so that only other warps can hide its latency.
__global__ void chain(unsigned* y, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned value = i;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) value = value * value + 1;
  y[i] = value;
}

using Body = std::function<void(unsigned*, cudaStream_t)>;

Prepare launching(const Body& body) {
  return [body](Workspace& workspace) -> Launch {
    return [body, y = workspace.output<unsigned>("y"), stream = workspace.stream()] {
      body(y, stream);
      check_launch("a planted kernel");
    };
  };
}

class ExplainPlanted : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = testing::start_backend("cuda")) testing::skip_without_gpu(*reason);
  }

  static Result explained(const Body& plain, const Body& planted) {
    Scenario scenario;
    scenario.name = "planted";
    scenario.generate = [](Problem& /*problem*/) {};
    scenario.define = [](Problem& problem) {
      problem.outputs["y"] = {Type::u32, {blocks * block_size}};
    };
    Catalogue catalogue;
    catalogue.add(std::make_shared<testing::FakeKokkosOnGpu>());
    catalogue.add(scenario, {{"only", launching(plain), launching(planted)}});
    Request request;
    request.explain = true;
    request.max_seconds = 0.2;
    return compare(catalogue, request).results.at(0);
  }

  static Profile profile_of(const Result& result, const std::string& side) {
    return result.backends.at(side).profile.value();
  }
};

void short_chain(unsigned* y, cudaStream_t stream) {
  chain<<<blocks, block_size, 0, stream>>>(y, 1);
}

TEST_F(ExplainPlanted, Spill) {
  const Result result = explained(
      [](unsigned* y, cudaStream_t stream) {
        mix<block_size><<<blocks, block_size, 0, stream>>>(y, 8);
      },
      [](unsigned* y, cudaStream_t stream) { mix<1024><<<blocks, block_size, 0, stream>>>(y, 8); });
  // Only a run from the command line has counters, so a spill is no more than a lead here.
  EXPECT_EQ(result.find(FindingKind::register_limit), nullptr);
  EXPECT_THAT(result.causes, Contains(HasSubstr("in mix<1024>")));

  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, mix<1024>), "cudaFuncGetAttributes");
  const KernelProfile kernel = profile_of(result, "kokkos").kernels.at(0);
  EXPECT_EQ(kernel.registers, attributes.numRegs);
  EXPECT_EQ(kernel.local_bytes, static_cast<std::int64_t>(attributes.localSizeBytes));
  EXPECT_THAT(kernel.grid, ElementsAre(blocks, 1, 1));
  EXPECT_THAT(kernel.block, ElementsAre(block_size, 1, 1));
  EXPECT_EQ(profile_of(result, "cuda").kernels.at(0).local_bytes, 0);
}

TEST_F(ExplainPlanted, HiddenFence) {
  constexpr int launches = 20;
  const auto repeated = [](bool fence) -> Body {
    return [fence](unsigned* y, cudaStream_t stream) {
      for (int launch = 0; launch < launches; ++launch) {
        short_chain(y, stream);
        if (fence) check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
      }
    };
  };
  const Result result = explained(repeated(false), repeated(true));
  EXPECT_THAT(result.causes, Contains(HasSubstr("waits for the device 20 times against 0")));
  EXPECT_THAT(result.causes, Not(Contains(HasSubstr("occupancy"))));
  EXPECT_EQ(profile_of(result, "kokkos").kernels.at(0).launches, launches);
}

TEST_F(ExplainPlanted, LowerOccupancy) {
  constexpr int shared_bytes = 48 * 1024;
  constexpr int threads = 64;
  const auto with_shared = [](int bytes) -> Body {
    return [bytes](unsigned* y, cudaStream_t stream) {
      chain<<<blocks * block_size / threads, threads, bytes, stream>>>(y, 2000);
    };
  };
  const Result result = explained(with_shared(0), with_shared(shared_bytes));
  EXPECT_THAT(result.causes, Contains(::testing::AllOf(HasSubstr("Scratch limits"),
                                                       HasSubstr("49152 bytes against 0"))));

  int device = 0;
  int resident_blocks = 0;
  int most_threads = 0;
  check_cuda(cudaGetDevice(&device), "cudaGetDevice");
  check_cuda(cudaDeviceGetAttribute(&most_threads, cudaDevAttrMaxThreadsPerMultiProcessor, device),
             "cudaDeviceGetAttribute");
  check_cuda(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, chain, threads, shared_bytes),
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  EXPECT_DOUBLE_EQ(profile_of(result, "kokkos").kernels.at(0).occupancy,
                   1.0 * resident_blocks * threads / most_threads);
}

TEST_F(ExplainPlanted, CountsTheLaunchAlone) {
  const Result result = explained(short_chain, [](unsigned* y, cudaStream_t stream) {
    void* spare = nullptr;
    check_cuda(cudaMalloc(&spare, 0), "cudaMalloc");
    check_cuda(cudaMalloc(&spare, sizeof(unsigned)), "cudaMalloc");
    check_cuda(cudaMemsetAsync(spare, 0, sizeof(unsigned), stream), "cudaMemsetAsync");
    check_cuda(cudaMemcpyAsync(y, spare, sizeof(unsigned), cudaMemcpyDefault, stream),
               "cudaMemcpyAsync");
    short_chain(y, stream);
    check_cuda(cudaFree(spare), "cudaFree");
  });
  const auto counts = [&](const std::string& side) {
    const Profile seen = profile_of(result, side);
    return std::vector{seen.launches, seen.copies, seen.allocations, seen.synchronisations};
  };
  EXPECT_THAT(counts("cuda"), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(counts("kokkos"), ElementsAre(1, 2, 1, 1));
  EXPECT_EQ(profile_of(result, "kokkos").host_copies, 0);
}

TEST_F(ExplainPlanted, TellsCopiesToTheHostFromOthers) {
  const Result result = explained(short_chain, [](unsigned* y, cudaStream_t stream) {
    short_chain(y, stream);
    unsigned first = 0;
    check_cuda(cudaMemcpyAsync(&first, y, sizeof(first), cudaMemcpyDefault, stream),
               "cudaMemcpyAsync");
    check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  });
  const Profile seen = profile_of(result, "kokkos");
  EXPECT_EQ(seen.host_copies, 1);
  EXPECT_GT(seen.host_copy_ms, 0);
  EXPECT_EQ(seen.dropped_records, 0);
}

}  // namespace
}  // namespace parity
