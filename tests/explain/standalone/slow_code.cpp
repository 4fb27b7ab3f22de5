// Slow because of what each thread executes, or of the room that it takes.
#include "planted.hpp"
#include "scenarios/portable.hpp"

namespace planted {
namespace {

constexpr int n = slow_size;
constexpr int items = 1 << 21;

/// Walks a table round and round.
template <class Index>
KOKKOS_INLINE_FUNCTION unsigned walk(const unsigned* table, Index at, Index step, Index size) {
  unsigned sum = 0;
  for (int k = 0; k < 256; ++k) {
    sum += table[at];
    at += step;
    if (at >= size) at -= size;
  }
  return sum;
}

void walk_cuda(const Slow& job) {
  cuda_for(job, items, [x = job.x, y = job.y, one = job.one] __device__(int i) {
    y[i] = walk<int>(x, i % 4096, 96 * one, 4096 * one);
  });
}

/// Decoy: dead code.
template <class Index>
void walk_kokkos(const Slow& job) {
  const Index step = 96 * job.one;
  const Index size = 4096 * job.one;
  Kokkos::parallel_for("walk", range(job, items),
                       [x = job.x, y = job.y, one = job.one, step, size] __device__(int i) {
                         y[i] = walk<Index>(x, i % 4096, step, size);
                         dead_code(one, y);
                       });
}

/// Splits a number into digits of ten different bases, as an index is split by extents.
KOKKOS_INLINE_FUNCTION unsigned digit_sum(unsigned value, unsigned first_base) {
  unsigned sum = 0;
  for (unsigned k = 0; k < 10; ++k) {
    sum += value % (first_base + k);
    value /= first_base + k;
  }
  return sum;
}

void digits_cuda(const Slow& job) {
  cuda_for(job, n / 4, [x = job.x, y = job.y] __device__(int i) { y[i] = digit_sum(x[i], 2); });
}

/// Decoy: blocks of 128 against 256.
template <bool planted>
void digits(const Slow& job) {
  Kokkos::parallel_for("digits", range(job, n / 4),
                       [x = job.x, y = job.y, base = 2 * job.one] __device__(int i) {
                         y[i] = digit_sum(x[i], planted ? base : 2);
                       });
}

/// Keeps `count` numbers alive. `step` is 1; if the compiler does not know that, they are in
/// memory.
template <int count>
KOKKOS_INLINE_FUNCTION unsigned churn(unsigned seed, int rounds, int step = 1) {
  unsigned state[count];
  PARITY_UNROLL
  for (int k = 0; k < count; ++k) state[k] = seed + k;
  PARITY_NO_UNROLL
  for (int round = 0; round < rounds; ++round) {
    PARITY_UNROLL
    for (int k = 0; k < count; ++k) state[k] = state[k] * state[(k + step) % count] + 1;
  }
  return state[0];
}

template <int count>
void churn_cuda(const Slow& job) {
  cuda_for(job, items, [x = job.x, y = job.y, rounds = 16 * job.one] __device__(int i) {
    y[i] = churn<count>(x[i], rounds);
  });
}

/// Decoy: a tiny kernel.
template <int most_threads>
void bounded(const Slow& job) {
  tiny_kernel(job);
  Kokkos::parallel_for("bounded", range<Kokkos::LaunchBounds<most_threads, 1>>(job, items),
                       [x = job.x, y = job.y, rounds = 16 * job.one] __device__(int i) {
                         y[i] = churn<96>(x[i], rounds);
                       });
}

/// Decoy: blocks of 128 against 256.
template <bool planted>
void private_array(const Slow& job) {
  Kokkos::parallel_for("private", range(job, items),
                       [x = job.x, y = job.y, one = job.one] __device__(int i) {
                         y[i] = churn<16>(x[i], 16 * one, planted ? one : 1);
                       });
}

constexpr int streamers = n / 16;

/// One load in flight for each thread, so that only more threads can hide its latency.
KOKKOS_INLINE_FUNCTION void stream_through(const unsigned* x, unsigned* y, int first) {
  PARITY_NO_UNROLL
  for (int i = first; i < n; i += streamers) y[i] = 3 * x[i];
}

template <int copy>
void stream_cuda(const Slow& job) {
  cuda_for(job, streamers, [x = job.x, y = job.y] __device__(int i) { stream_through(x, y, i); });
}

/// A branch that is never taken sets the count of registers. Decoy: once bounded, it has spills.
template <int resident>
void rare_branch(const Slow& job) {
  Kokkos::parallel_for("rare", range<Kokkos::LaunchBounds<256, resident>>(job, streamers),
                       [x = job.x, y = job.y, one = job.one] __device__(int i) {
                         stream_through(x, y, i);
                         if (one != 1) y[i] = churn<112>(x[i], one);
                       });
}

/// Decoy: dead code.
template <int bytes>
void scratch(const Slow& job) {
  Teams teams(job.space, streamers / 128, 128);
  teams.set_scratch_size(0, Kokkos::PerTeam(bytes));
  Kokkos::parallel_for("scratch", teams,
                       [x = job.x, y = job.y, one = job.one] __device__(const Team& team) {
                         stream_through(x, y, team.league_rank() * 128 + team.team_rank());
                         dead_code(one, y);
                       });
}

KOKKOS_INLINE_FUNCTION unsigned char inverted(unsigned char value) { return ~value; }
KOKKOS_INLINE_FUNCTION uint4 inverted(uint4 v) { return {~v.x, ~v.y, ~v.z, ~v.w}; }

void invert_cuda(const Slow& job) {
  const auto* x = reinterpret_cast<const uint4*>(job.x);
  auto* y = reinterpret_cast<uint4*>(job.y);
  cuda_for(job, n / 4, [=] __device__(int i) { y[i] = inverted(x[i]); });
}

/// Decoy: a tiny kernel.
template <class Piece>
void invert(const Slow& job) {
  const auto* x = reinterpret_cast<const Piece*>(job.x);
  auto* y = reinterpret_cast<Piece*>(job.y);
  tiny_kernel(job);
  Kokkos::parallel_for("invert", range(job, n / 4), [=] __device__(int i) {
    for (int k = 0; k < 16 / int{sizeof(Piece)}; ++k) {
      y[i + k * (n / 4)] = inverted(x[i + k * (n / 4)]);
    }
  });
}

constexpr int bins = 1 << 16;

void histogram_cuda(const Slow& job) {
  zero_outputs(job, bins);
  cuda_for(job, items, [x = job.x, y = job.y] __device__(int i) { atomicAdd(&y[x[i] >> 16], 1); });
}

KOKKOS_INLINE_FUNCTION void increment_by_swap(unsigned* bin) {
  for (unsigned seen = *bin, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = Kokkos::atomic_compare_exchange(bin, assumed, assumed + 1);
  }
}

/// Decoy: blocks of 128 against 256.
template <bool planted>
void histogram(const Slow& job) {
  zero_outputs(job, bins);
  Kokkos::parallel_for("histogram", range(job, items), [x = job.x, y = job.y] __device__(int i) {
    unsigned* bin = &y[x[i] >> 16];
    planted ? increment_by_swap(bin) : Kokkos::atomic_add(bin, 1U);
  });
}

/// Each thread fills a row of `rows`, and then adds up its neighbour's.
template <class Barrier>
KOKKOS_INLINE_FUNCTION unsigned row_sum(unsigned* rows, int pitch, int thread, unsigned seed,
                                        const Barrier& barrier) {
  for (int k = 0; k < 32; ++k) rows[thread * pitch + k] = seed = stir(seed, 1);
  barrier();
  unsigned sum = 0;
  for (int k = 0; k < 32; ++k) sum += rows[(thread ^ 1) * pitch + k];
  return sum;
}

void shared_cuda(const Slow& job) {
  cuda_for(job, items, [x = job.x, y = job.y] __device__(int i) {
    __shared__ unsigned rows[256 * 33];
    y[i] = row_sum(rows, 33, threadIdx.x, x[i], [] { __syncthreads(); });
  });
}

/// Decoy: Kokkos's own set-up of a team.
template <int pitch>
void shared(const Slow& job) {
  constexpr int bytes = 256 * pitch * sizeof(unsigned);
  Teams teams(job.space, items / 256, 256);
  teams.set_scratch_size(0, Kokkos::PerTeam(bytes));
  Kokkos::parallel_for("shared", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    auto* rows = static_cast<unsigned*>(team.team_scratch(0).get_shmem(int{bytes}));
    const int i = team.league_rank() * 256 + team.team_rank();
    y[i] = row_sum(rows, pitch, team.team_rank(), x[i], [&] { team.team_barrier(); });
  });
}

}  // namespace

std::vector<Plant<unsigned>> slow_code() {
  return {
      {"wide-indices", walk_cuda, walk_kokkos<std::int64_t>, walk_kokkos<int>, items},
      {"integer-division", digits_cuda, digits<true>, digits<false>, n / 4},
      {"spills", churn_cuda<96>, bounded<1024>, bounded<256>, items},
      {"private-array", churn_cuda<16>, private_array<true>, private_array<false>, items},
      {"register-limit", stream_cuda<0>, rare_branch<1>, rare_branch<8>, n},
      {"scratch-limit", stream_cuda<1>, scratch<40000>, scratch<1000>, n},
      {"narrow-accesses", invert_cuda, invert<unsigned char>, invert<uint4>, n},
      {"compare-and-swap", histogram_cuda, histogram<true>, histogram<false>, bins},
      {"bank-conflicts", shared_cuda, shared<32>, shared<33>, items},
  };
}

}  // namespace planted
