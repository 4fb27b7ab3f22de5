#include <stdexcept>

#include "chain.hpp"

namespace {

constexpr int block_size = 256;

__global__ void kick_beads(Bead* beads, int count) {
  const int i = 1 + blockIdx.x * block_size + threadIdx.x;
  if (i > count) return;
  const float stretch = beads[i - 1].position + beads[i + 1].position - 2 * beads[i].position;
  beads[i].velocity += stiffness * stretch;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

struct Chain::State {
  int count;
  std::size_t bytes;
  Bead* beads = nullptr;
  cudaStream_t stream = nullptr;
};

Chain::Chain(int beads) : state_(new State{beads, sizeof(Bead) * (beads + 2)}) {
  check(cudaMalloc(&state_->beads, state_->bytes));
  check(cudaStreamCreateWithFlags(&state_->stream, cudaStreamNonBlocking));
}

Chain::~Chain() {
  cudaStreamDestroy(state_->stream);
  cudaFree(state_->beads);
}

void Chain::load(const Bead* beads) {
  check(cudaMemcpy(state_->beads, beads, state_->bytes, cudaMemcpyHostToDevice));
}

void Chain::store(Bead* beads) const {
  check(cudaMemcpy(beads, state_->beads, state_->bytes, cudaMemcpyDeviceToHost));
}

void Chain::kick() {
  const int blocks = state_->count / block_size + 1;
  kick_beads<<<blocks, block_size, 0, state_->stream>>>(state_->beads, state_->count);
  check(cudaGetLastError());
}
