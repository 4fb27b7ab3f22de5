#include "pitfalls/experiment.hpp"

#if PARITY_WITH_CUDA
#define PARITY_IF_CUDA(function) function
#else
#define PARITY_IF_CUDA(function) nullptr
#endif

namespace parity::pitfalls {

const std::vector<Pitfall>& all() {
  constexpr bool gpu_only = true;
  constexpr bool anywhere = false;
  static const std::vector<Pitfall> pitfalls = {
      {"barrier-in-branch", Side::cuda, gpu_only, PARITY_IF_CUDA(barrier_in_branch),
       "only the threads that have a particle reach the barrier",
       "every thread reaches it; only the work is conditional",
       "cells that do not fill a block; here, a barrier that gives up instead of hanging"},
      {"overfull-cell", Side::kokkos, anywhere, overfull_cell,
       "one thread per particle, in a cell with more particles than threads",
       "each thread loops over the cell, a team's size apart",
       "poisoned outputs, on a cell one larger than the team"},
      {"plain-stop-flag", Side::cuda, gpu_only, PARITY_IF_CUDA(plain_stop_flag),
       "the stop flag is a plain load, which the compiler may move out of the loop",
       "the flag is read and written as an atomic",
       "timing an input that should stop early; the answer alone can be right"},
      {"last-writer", Side::kokkos, anywhere, last_writer,
       "every thread that finds a factor stores it", "an atomic minimum",
       "a reference, on inputs with more than one answer to find"},
      {"uncoalesced-rows", Side::cuda, gpu_only, PARITY_IF_CUDA(uncoalesced_rows),
       "each thread walks its own row, so a warp touches 32 rows at once",
       "a block walks its rows together, neighbouring threads on neighbouring bytes",
       "the share of copy bandwidth in `parity compare`; the results are right"},
      {"overlapping-islands", Side::kokkos, anywhere, overlapping_islands,
       "an island's offset counts individuals, not genes", "the offset is multiplied by the genes",
       "poisoned outputs and a reference, with more than one island"},
      {"unloaded-halo", Side::kokkos, anywhere, unloaded_halo,
       "the tile is loaded, but not the numbers on either side of it",
       "the load runs over the tile and its halo",
       "a reference, on random input longer than one tile"},
      {"one-past-the-end", Side::kokkos, anywhere, one_past_the_end, "a loop over a row ends on <=",
       "it ends on <", "a reference; a memory checker can see the last row alone"},
      {"half-texel", Side::cuda, gpu_only, PARITY_IF_CUDA(half_texel),
       "a linearly filtered texture is read at i, between two texels",
       "it is read at the texel's centre, i + 0.5",
       "a reference, on input whose neighbours differ"},
      {"divergent-reload", Side::kokkos, anywhere, divergent_reload,
       "a thread asks for the next tile from inside its own loop, while others need the old one",
       "the team loops over tiles, and each thread takes what it needs from each",
       "a reference, on rows longer than a tile, with a team of two or more"},
      {"no-barrier-after-nested", Side::kokkos, anywhere, no_barrier_after_nested,
       "scratch is read straight after the nested parallel_for that fills it",
       "team_barrier() comes between them",
       "host teams of two or more, and compute-sanitizer's racecheck"},
      {"float-reduce", Side::kokkos, anywhere, float_reduce,
       "parallel_reduce sums floats in an order that depends on the team's size",
       "a fixed number of partial sums, added in a fixed order",
       "comparing bytes across team sizes; a tolerance hides it"},
      {"one-sided-fma", Side::kokkos, anywhere, one_sided_fma,
       "the kernel fuses a * b + c, and the code that it replaces rounds twice",
       "both round alike: fusing is off, and written out where it is wanted",
       "comparing bytes between the two sides"},
      {"scratch-layout", Side::kokkos, gpu_only, scratch_layout,
       "a 2-D scratch View is filled as a flat array, with its layout left to the default",
       "the View names LayoutRight",
       "running on a GPU: on a host the default is LayoutRight, and all is well"},
      {"narrow-indices", Side::kokkos, anywhere, narrow_indices,
       "a View's indices are bytes, and Kokkos 5 works out the offset in their type",
       "an index is widened to a type that can count the whole View",
       "a reference, on Kokkos 5, with more elements than the indices' type can count"},
  };
  return pitfalls;
}

}  // namespace parity::pitfalls
