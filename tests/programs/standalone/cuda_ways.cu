// One computation, launched in each of the ways that a CUDA program may: cuda_ways WAY [wrong].
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int cells = 100000;
constexpr int steps = 12;
constexpr int threads = 256;
constexpr int blocks = (cells + threads - 1) / threads;
constexpr std::size_t bytes = cells * sizeof(double);

struct Fields {
  double* level;
  double* flow;
};

__constant__ Fields in_constant;

__device__ void find_flow(const Fields& fields) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells) fields.flow[i] = fields.level[(i + 1) % cells] - fields.level[i];
}

__global__ void flow(Fields fields) { find_flow(fields); }
__global__ void flow_by_table(const Fields* fields) { find_flow(*fields); }
__global__ void flow_by_constant() { find_flow(in_constant); }
__global__ void make_table(Fields* table, Fields fields) { *table = fields; }

__global__ void advance(Fields fields, bool wrong) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells) fields.level[i] += (wrong && i == 77 ? 0.26 : 0.25) * fields.flow[i];
}

double* allocate(const std::string& way, cudaStream_t stream) {
  double* memory = nullptr;
  std::size_t pitch = 0;
  if (way == "pool") {
    cudaMallocAsync(&memory, bytes, stream);
  } else if (way == "pitched") {
    cudaMallocPitch(&memory, &pitch, bytes + 1000, 1);
  } else if (way == "mapped") {
    cudaMallocHost(&memory, bytes);
  } else {
    cudaMalloc(&memory, bytes);
  }
  return memory;
}

void take_step(const std::string& way, const Fields& fields, Fields* table, cudaStream_t stream,
               bool wrong) {
  if (way == "table" || way == "hidden") {
    flow_by_table<<<blocks, threads, 0, stream>>>(table);
  } else if (way == "constant") {
    flow_by_constant<<<blocks, threads, 0, stream>>>();
  } else if (way == "streams") {
    cudaStream_t other = nullptr;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaStreamSynchronize(stream);
    flow<<<blocks, threads, 0, other>>>(fields);
    cudaStreamSynchronize(other);
    cudaStreamDestroy(other);
  } else if (way == "threads") {
    cudaStreamSynchronize(stream);
    std::thread([&] {
      flow<<<blocks, threads, 0, cudaStreamPerThread>>>(fields);
      cudaStreamSynchronize(cudaStreamPerThread);
    }).join();
  } else {
    flow<<<blocks, threads, 0, stream>>>(fields);
  }
  advance<<<blocks, threads, 0, stream>>>(fields, wrong);
}

void take_step_by_graph(const Fields& fields, cudaStream_t stream, bool wrong) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  take_step("plain", fields, nullptr, stream, wrong);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
}

/// As cuFFT does with its tables. The driver is looked up, since a machine that builds this may
/// lack it.
bool use_and_unload_a_module() {
  constexpr const char* code = R"(.version 7.0
    .target sm_75
    .address_size 64
    .visible .global .align 4 .b8 table[4194304] = {1};
    .visible .entry consult() { .reg .b32 word; ld.volatile.global.u32 word, [table]; ret; })";
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(dlsym(driver, #name))
  CUmodule module = nullptr;
  CUfunction consult = nullptr;
  return DRIVER(cuModuleLoadData)(&module, code) == CUDA_SUCCESS &&
         DRIVER(cuModuleGetFunction)(&consult, module, "consult") == CUDA_SUCCESS &&
         DRIVER(cuLaunchKernel)(consult, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) ==
             CUDA_SUCCESS &&
         cudaDeviceSynchronize() == cudaSuccess && DRIVER(cuModuleUnload)(module) == CUDA_SUCCESS;
#undef DRIVER
}

}  // namespace

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "plain";
  std::vector<double> level(cells);
  for (int i = 0; i < cells; ++i) level[i] = 1.0 / (1 + i % 97);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const Fields fields{allocate(way, stream), allocate(way, stream)};
  Fields* table = nullptr;
  cudaMalloc(&table, sizeof(Fields));
  if (way == "table") cudaMemcpyAsync(table, &fields, sizeof(Fields), cudaMemcpyDefault, stream);
  if (way == "hidden") make_table<<<1, 1, 0, stream>>>(table, fields);
  if (way == "constant") cudaMemcpyToSymbol(in_constant, &fields, sizeof(Fields));
  cudaMemcpyAsync(fields.level, level.data(), bytes, cudaMemcpyDefault, stream);
  cudaDeviceSynchronize();

  for (int step = 0; step < steps; ++step) {
    const bool wrong = argc > 2 && step == 8;
    if (way == "graph") {
      take_step_by_graph(fields, stream, wrong);
    } else {
      take_step(way, fields, table, stream, wrong);
    }
    if (way == "unload" && step == 10 && !use_and_unload_a_module()) return 1;
    if (way == "fault" && step == 10) advance<<<1, 1, 0, stream>>>(Fields{}, false);
    if (way == "killed" && step == 10 && cudaDeviceSynchronize() == cudaSuccess)
      std::raise(SIGKILL);
  }
  cudaMemcpyAsync(level.data(), fields.level, bytes, cudaMemcpyDefault, stream);
  cudaStreamSynchronize(stream);
  if (way == "pool") cudaFreeAsync(fields.flow, stream);
  const cudaError_t status = cudaGetLastError();
  std::printf("%a: %s\n", level[77], cudaGetErrorString(status));
  if (way == "reset") cudaDeviceReset();
  return status == cudaSuccess ? 0 : 1;
}
