// The planted pairs as a Parity program. docs/explain.md has the command that records them.
#include <parity/command_line.hpp>
#include <parity/cuda.hpp>
#include <parity/kokkos.hpp>
#include <parity/pair.hpp>

#include "app/stamp.hpp"
#include "planted.hpp"

namespace planted {
namespace {

constexpr int checked = 4096;

/// Made once, on the device: generating it for each row would take longer than all the rest.
const unsigned* slow_input(const Slow& job) {
  static unsigned* x = nullptr;
  if (x != nullptr) return x;
  parity::check_cuda(cudaMalloc(&x, slow_size * sizeof(unsigned)), "cudaMalloc");
  cuda_for(job, slow_size, [to = x] __device__(int i) { to[i] = stir(i * 2654435761U, 2); });
  return x;
}

void gather(const Slow& job, int outputs, unsigned* sample) {
  cuda_for(job, checked, [y = job.y, outputs, sample] __device__(int i) {
    sample[i] = y[i * 2654435761U % outputs];
  });
}

/// On the harness's stream, whichever side asks.
Kokkos::Cuda space_for(const parity::Catalogue& catalogue) {
  using Backend = parity::detail::KokkosBackend<Kokkos::Cuda>;
  return dynamic_cast<const Backend&>(catalogue.backend("kokkos")).instance();
}

template <class T, class Bind>
void add(parity::Catalogue& catalogue, parity::Pair pair, const Plant<T>& plant, const Bind& bind) {
  pair.cuda = bind(plant.cuda);
  pair.add_to(catalogue).variants.front().others = {
      {"planted", parity::Side::kokkos, bind(plant.planted)},
      {"repaired", parity::Side::kokkos, bind(plant.repaired)}};
}

void add_slow(parity::Catalogue& catalogue, const Plant<unsigned>& plant) {
  parity::Pair pair(plant.name, {});
  pair.output<unsigned>("sample", {std::to_string(checked)});
  add(catalogue, pair, plant, [&catalogue, outputs = plant.outputs](auto body) -> parity::Prepare {
    return [&catalogue, outputs, body](parity::Workspace& w) -> parity::Launch {
      Slow job{nullptr, w.temporary<unsigned>("y", outputs), w.temporary<unsigned>("spare", 1),
               space_for(catalogue), 1};
      job.x = slow_input(job);
      return [=, sample = w.output<unsigned>("sample")] {
        body(job);
        gather(job, outputs, sample);
      };
    };
  });
}

template <class T>
void add_differing(parity::Catalogue& catalogue, const Plant<T>& plant) {
  const std::string side = std::to_string(differing_side);
  parity::Pair pair(plant.name, {});
  pair.input<T>("x", {side, side}, -1, 1);
  pair.output<T>("y", {side, side});
  add(catalogue, pair, plant, [&catalogue](auto body) -> parity::Prepare {
    return [&catalogue, body](parity::Workspace& w) -> parity::Launch {
      const Job<T> job{w.input<T>("x"), w.output<T>("y"),
                       w.temporary<T>("spare", differing_side * differing_side),
                       space_for(catalogue), 1};
      return [=] { body(job); };
    };
  });
}

}  // namespace
}  // namespace planted

int main(int argc, char** argv) {
  parity::Catalogue catalogue;
  parity::add_kokkos_backend(catalogue);
  catalogue.commit = parity::built_from_commit;
  for (const auto& plant : planted::slow_launches()) planted::add_slow(catalogue, plant);
  for (const auto& plant : planted::slow_code()) planted::add_slow(catalogue, plant);
  for (const auto& plant : planted::differing_floats()) planted::add_differing(catalogue, plant);
  for (const auto& plant : planted::differing_doubles()) planted::add_differing(catalogue, plant);
  return parity::run_command_line(argc, argv, catalogue);
}
