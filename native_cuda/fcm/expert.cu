// Kernels of its own for clustering one whole block of clusters and features, in f32.
#include "native_cuda/fcm/expert.hpp"
#include "native_cuda/fcm/expert_move.cuh"
#include "native_cuda/fcm/expert_rows.cuh"
#include "native_cuda/fcm/expert_sums.cuh"

namespace parity::fcm {

Launch cuda_expert(Workspace& workspace) {
  using namespace expert;
  if (!sums_by_lanes(workspace)) return cuda_tuned(workspace);
  const Job job(workspace);
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const auto parts = workspace.temporary<float>("objective_parts", spans);
  cudaStream_t stream = workspace.stream();
  // Blocks that start early crowd together, which is slower unless they are too many for one round.
  const bool early = job.chunks > schedulers_of(workspace);
  const EarlyLaunch sums(fcm_sums_expert, "fcm_sums_expert", job.chunks, chunk_lanes, stream,
                         early);
  const EarlyLaunch moves(fcm_move_expert, "fcm_move_expert", coordinates, move_threads, stream,
                          early);

  const auto sum_chunks = [=](int iteration) { sums(job, iteration); };
  const auto move = [=](int iteration) { moves(job, iteration); };
  return cuda::iterate(job, parts, stream, sum_chunks, move, [=] {
    fcm_rows_expert<<<spans, tile_rows, 0, stream>>>(job, parts);
    check_launch("fcm_rows_expert");
  });
}

}  // namespace parity::fcm
