// Slow because of how the work is laid over threads, or of what the host does between kernels.
#include "planted.hpp"

namespace planted {
namespace {

constexpr int n = slow_size;
constexpr int side = slow_side;
using Square = Kokkos::MDRangePolicy<Kokkos::Cuda, Kokkos::Rank<2>>;
template <class T, class Layout = Kokkos::LayoutLeft>
using Matrix = Kokkos::View<T**, Layout, Kokkos::CudaSpace, Kokkos::MemoryUnmanaged>;

/// Rows that share no kernel are counted in one run, so each has a copy of its own.
template <int copy>
void triple_cuda(const Slow& job) {
  cuda_for(job, n, [x = job.x, y = job.y] __device__(int i) { y[i] = 3 * x[i]; });
}

constexpr int columns = 16;

void rows_cuda(const Slow& job) {
  cuda_for(job, n / columns, [x = job.x, y = job.y] __device__(int row) {
    for (int k = 0; k < columns; ++k) y[row + k * (n / columns)] = 3 * x[row + k * (n / columns)];
  });
}

/// Decoy: blocks of 128 against 256, and 64-bit offsets.
template <class Layout>
void rows(const Slow& job) {
  const Matrix<const unsigned, Layout> x(job.x, n / columns, columns);
  const Matrix<unsigned, Layout> y(job.y, n / columns, columns);
  Kokkos::parallel_for(
      "rows", range(job, n / columns), KOKKOS_LAMBDA(int row) {
        for (int k = 0; k < columns; ++k) y(row, k) = 3 * x(row, k);
      });
}

/// Decoy: a tiny kernel.
template <bool planted>
void iteration_order(const Slow& job) {
  const Matrix<const unsigned> x(job.x, side, side);
  const Matrix<unsigned> y(job.y, side, side);
  tiny_kernel(job);
  Kokkos::parallel_for(
      "order", Square(job.space, {0, 0}, {side, side}, {128, 2}), KOKKOS_LAMBDA(int a, int b) {
        const int i = planted ? b : a;
        const int j = planted ? a : b;
        y(i, j) = 3 * x(i, j);
      });
}

Square square(const Slow& job, bool default_tile) {
  return default_tile ? Square(job.space, {0, 0}, {side, side})
                      : Square(job.space, {0, 0}, {side, side}, {128, 2});
}

/// Decoy: dead code.
template <bool planted>
void tile(const Slow& job) {
  const Matrix<const unsigned> x(job.x, side, side);
  const Matrix<unsigned> y(job.y, side, side);
  const int one = job.one;
  Kokkos::parallel_for(
      "tiled", square(job, planted), KOKKOS_LAMBDA(int i, int j) {
        y(i, j) = 3 * x(i, j);
        dead_code(one, y.data());
      });
}

/// `threads` threads add up each of `count` rows.
template <int count, int threads>
void sums_cuda(const Slow& job) {
  zero_outputs(job, count);
  cuda_for(job, count * threads, [x = job.x, y = job.y] __device__(int i) {
    unsigned sum = 0;
    for (int k = i % threads; k < n / count; k += threads) sum += x[i / threads * (n / count) + k];
    for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
    if (i % 32 == 0) atomicAdd(&y[i / threads], sum);
  });
}

/// Decoy: another tree, in shared memory.
template <bool planted>
void reduction_tile(const Slow& job) {
  const Matrix<const unsigned> x(job.x, side, side);
  Kokkos::parallel_reduce(
      "total", square(job, planted), KOKKOS_LAMBDA(int i, int j, unsigned& sum) { sum += x(i, j); },
      Kokkos::View<unsigned, Kokkos::CudaSpace, Kokkos::MemoryUnmanaged>(job.y));
}

/// Decoy: a tiny kernel.
template <int each>
void range_block(const Slow& job) {
  tiny_kernel(job);
  Kokkos::parallel_for("triple", range(job, n / each), [x = job.x, y = job.y] __device__(int i) {
    for (int k = 0; k < each; ++k) y[i + k * (n / each)] = 3 * x[i + k * (n / each)];
  });
}

constexpr int items = 1 << 21;
constexpr int rounds = 1024;

template <int copy>
void stirred_cuda(const Slow& job) {
  cuda_for(job, items, [x = job.x, y = job.y] __device__(int i) { y[i] = stir(x[i], rounds); });
}

/// Decoy: scratch that it does not use.
template <int each>
void auto_team(const Slow& job) {
  Teams teams(job.space, items / each, Kokkos::AUTO);
  teams.set_scratch_size(0, Kokkos::PerTeam(1024));
  Kokkos::parallel_for("auto", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    const int first = team.league_rank() * each;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, first + each),
                         [&](int i) { y[i] = stir(x[i], rounds); });
  });
}

/// Decoy: dead code.
template <int lanes>
void vector_length(const Slow& job) {
  constexpr int each = 8;
  constexpr int threads = 256 / lanes;
  const Teams teams(job.space, items / (threads * each), threads, lanes);
  Kokkos::parallel_for("vector", teams,
                       [x = job.x, y = job.y, one = job.one] __device__(const Team& team) {
                         const int first = (team.league_rank() * threads + team.team_rank()) * each;
                         Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, first, first + each),
                                              [&](int i) { y[i] = stir(x[i], rounds); });
                         dead_code(one, y);
                       });
}

constexpr int brief_rounds = 48;

template <int copy>
void briefly_stirred_cuda(const Slow& job) {
  cuda_for(job, n / 4,
           [x = job.x, y = job.y] __device__(int i) { y[i] = stir(x[i], brief_rounds); });
}

/// Decoy: scratch that it does not use.
template <bool planted>
void vector_ranges(const Slow& job) {
  constexpr int lanes = 16;
  constexpr int each = lanes * lanes;
  Teams teams(job.space, n / 4 / each, lanes, lanes);
  teams.set_scratch_size(0, Kokkos::PerTeam(1024));
  Kokkos::parallel_for("lanes", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    const int first = team.league_rank() * each;
    const auto one = [&](int i) { y[first + i] = stir(x[first + i], brief_rounds); };
    if (planted) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{lanes}), [&](int row) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, row * lanes, (row + 1) * lanes), one);
      });
    } else {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{each}), one);
    }
  });
}

/// Decoy: a tiny kernel.
template <int each>
void short_body(const Slow& job) {
  constexpr int last = side / 4 / each;
  tiny_kernel<int[each]>(job);
  Kokkos::parallel_for("short", Square(job.space, {0, 0}, {side, last}, {128, 2}),
                       [x = job.x, y = job.y] __device__(int i, int first) {
                         for (int k = 0; k < each; ++k) {
                           const int at = (first + k * last) * side + i;
                           y[at] = stir(x[at], brief_rounds);
                         }
                       });
}

/// Decoy: no atomics, and no memset.
void flat_sums(const Slow& job) {
  Kokkos::parallel_for("sums", range(job, side), [x = job.x, y = job.y] __device__(int row) {
    unsigned sum = 0;
    for (int k = 0; k < side; ++k) sum += x[row * side + k];
    y[row] = sum;
  });
}

void nested_sums(const Slow& job) {
  const Teams teams(job.space, side, 256);
  Kokkos::parallel_for("sums", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    const int row = team.league_rank();
    unsigned sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, int{side}),
        [&](int k, unsigned& part) { part += x[row * side + k]; }, sum);
    if (team.team_rank() == 0) y[row] = sum;
  });
}

constexpr int small = 1 << 18;
constexpr int steps = 40;

void steps_cuda(const Slow& job) {
  for (int step = 0; step < steps; ++step) {
    cuda_for(job, small, [x = job.x, y = job.y, step] __device__(int i) { y[i] = x[i] + step; });
  }
}

/// Decoy, in all that call it: dead code, and smaller blocks.
void one_step(const Slow& job, int step) {
  Kokkos::parallel_for("step", range(job, small / 4),
                       [x = job.x, y = job.y, one = job.one, step] __device__(int i) {
                         for (int k = i; k < small; k += small / 4) y[k] = x[k] + step;
                         dead_code(one, y);
                       });
}

void plain_steps(const Slow& job) {
  for (int step = 0; step < steps; ++step) one_step(job, step);
}

void fenced_steps(const Slow& job) {
  for (int step = 0; step < steps; ++step) {
    one_step(job, step);
    job.space.fence();
  }
}

void allocating_steps(const Slow& job) {
  for (int step = 0; step < steps; ++step) {
    const Kokkos::View<unsigned*> work("work", small);
    one_step(job, step);
  }
}

void copying_steps(const Slow& job) {
  static std::vector<unsigned> host(small);
  using Host = Kokkos::View<unsigned*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  using Device = Kokkos::View<unsigned*, Kokkos::CudaSpace, Kokkos::MemoryUnmanaged>;
  for (int step = 0; step < steps; ++step) {
    one_step(job, step);
    Kokkos::deep_copy(Host(host.data(), small), Device(job.y, small));
  }
}

/// Decoy: smaller blocks.
template <bool planted>
void large_functor(const Slow& job) {
  Kokkos::Array<unsigned, 256> table{};
  for (int step = 0; step < steps; ++step) {
    table[job.one] = step;
    const auto body = [x = job.x, y = job.y, table] __device__(int i) {
      for (int k = i; k < small; k += small / 4) y[k] = x[k] + table[1];
    };
    using Light = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
    if (planted) {
      Kokkos::parallel_for("step", range(job, small / 4), body);
    } else {
      Kokkos::parallel_for("step", Kokkos::Experimental::require(range(job, small / 4), Light{}),
                           body);
    }
  }
}

/// Decoy: four elements for each thread.
template <bool planted>
void extra_pass(const Slow& job) {
  if (planted) {
    Kokkos::parallel_for("clear", range(job, n / 4), [y = job.y] __device__(int i) {
      for (int k = 0; k < 4; ++k) y[i + k * (n / 4)] = 0;
    });
  }
  range_block<4>(job);
}

}  // namespace

std::vector<Plant<unsigned>> slow_launches() {
  return {
      {"uncoalesced-layout", rows_cuda, rows<Kokkos::LayoutRight>, rows<Kokkos::LayoutLeft>, n},
      {"uncoalesced-order", triple_cuda<0>, iteration_order<true>, iteration_order<false>, n},
      {"tile", triple_cuda<1>, tile<true>, tile<false>, n},
      {"reduction-tile", sums_cuda<1, 1 << 19>, reduction_tile<true>, reduction_tile<false>, 1},
      {"small-blocks", triple_cuda<2>, range_block<1>, range_block<4>, n},
      {"idle-threads-auto", stirred_cuda<0>, auto_team<8>, auto_team<256>, items},
      {"idle-threads-vector", stirred_cuda<1>, vector_length<32>, vector_length<8>, items},
      {"vector-ranges", briefly_stirred_cuda<0>, vector_ranges<true>, vector_ranges<false>, n / 4},
      {"mdrange-overhead", briefly_stirred_cuda<1>, short_body<1>, short_body<8>, n / 4},
      {"nested-parallelism", sums_cuda<side, 256>, flat_sums, nested_sums, side},
      {"fences", steps_cuda, fenced_steps, plain_steps, small},
      {"allocations", steps_cuda, allocating_steps, plain_steps, small},
      {"copies", steps_cuda, copying_steps, plain_steps, small},
      {"large-functor", steps_cuda, large_functor<true>, large_functor<false>, small},
      {"extra-kernels", triple_cuda<3>, extra_pass<true>, extra_pass<false>, n},
  };
}

}  // namespace planted
