// Measures the speed gate itself. Both sides run one CUDA kernel, bound by memory, in buffers of
// their own. In the variant `slower`, the second side moves 5% more bytes.
//   gate_power compare gate --max-ratio 1.02 --sweep trial=$(seq -s, 100)
#include "app/catalogue.hpp"
#include "parity/command_line.hpp"
#include "parity/cuda.hpp"

namespace {

constexpr int block_size = 256;
constexpr int base_blocks = 100'000;

__global__ void stream_through(const int4* from, int4* to, int* done) {
  const unsigned index = blockIdx.x * block_size + threadIdx.x;
  to[index] = from[index];
  if (index == 0) *done = 1;
}

parity::Prepare moving(int percent) {
  return [percent](parity::Workspace& workspace) -> parity::Launch {
    const int blocks = base_blocks / 100 * percent;
    const auto from = workspace.temporary<int4>("from", std::int64_t{blocks} * block_size);
    const auto to = workspace.temporary<int4>("to", from.size);
    const auto done = workspace.output<int>("done");
    return [=, stream = workspace.stream()] {
      stream_through<<<blocks, block_size, 0, stream>>>(from, to, done);
      parity::check_launch("stream_through");
    };
  };
}

}  // namespace

int main(int argc, char** argv) {
  parity::Scenario gate;
  gate.name = "gate";
  gate.summary = "a kernel against itself, and against itself with 5% more work";
  gate.parameters = {parity::Parameter::integer("trial", "1", 1, 1'000'000, "changes nothing")};
  gate.generate = [](parity::Problem& /*problem*/) {};
  gate.define = [](parity::Problem& problem) { problem.outputs["done"] = {parity::Type::i32, {}}; };

  parity::Catalogue catalogue = parity::make_catalogue();
  catalogue.add(gate, {{"same", moving(100), moving(100)}, {"slower", moving(100), moving(105)}});
  return parity::run_command_line(argc, argv, catalogue);
}
