#include <parity/kokkos.hpp>
#include <parity/pair.hpp>

#include "cool.hpp"
#include "cool_kokkos.hpp"

parity::Catalogue make_pair_catalogue() {
  parity::Pair pair("cool", {{"rows", 2048}, {"columns", 3000}});
  pair.in_place<float>("plate", {"rows", "columns"}, 0, 100);
  pair.input<float>("ambient", {"rows"}, 10, 30);
  pair.output<int>("hot_cells", {});
#ifdef KOKKOS_ENABLE_CUDA
  pair.cuda = [](parity::Workspace& w) -> parity::Launch {
    const auto plate = w.in_place<float>("plate");
    const auto ambient = w.input<float>("ambient");
    const auto hot_cells = w.output<int>("hot_cells");
    return [=, &w] {
      cool_cuda(plate, ambient, plate.shape[0], plate.shape[1], hot_cells, w.stream());
    };
  };
#endif
  pair.kokkos = [](parity::Workspace& w) -> parity::Launch {
    const auto plate = parity::in_place_view<Plate>(w, "plate");
    const auto ambient = parity::input_view<Ambient>(w, "ambient");
    const auto hot_cells = parity::output_view<Count>(w, "hot_cells");
    return [=, &w] { cool_kokkos(parity::space_of(w), plate, ambient, hot_cells); };
  };
  parity::Catalogue catalogue;
  parity::add_kokkos_backend(catalogue);
  pair.add_to(catalogue);
  return catalogue;
}
