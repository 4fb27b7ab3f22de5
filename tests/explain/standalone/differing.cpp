// Other bits. This file is built with contraction off, so what a flag would do is written out.
#include "planted.hpp"

namespace planted {
namespace {

using Floats = Job<float>;
constexpr int side = differing_side;
constexpr int n = side * side;

/// A decoy: fused, but with a product that is exact, so the bits are those of `2 * a + b`.
KOKKOS_INLINE_FUNCTION float twice_plus(float a, float b) { return fmaf(2, a, b); }

template <class Formula, class T>
void by_cuda(const Job<T>& job) {
  cuda_for(job, n, [x = job.x, y = job.y] __device__(int i) { y[i] = Formula::cuda(x, i); });
}

/// Decoy, in all that use it: a tiny kernel, and other blocks.
template <class Formula, bool planted, class T>
void by_kokkos(const Job<T>& job) {
  tiny_kernel<Formula>(job);
  Kokkos::parallel_for("formula", range(job, n), [x = job.x, y = job.y] __device__(int i) {
    y[i] = planted ? Formula::planted(x, i) : Formula::repaired(x, i);
  });
}

template <class Formula, class T = float>
Plant<T> formula(const char* name) {
  return {name, by_cuda<Formula, T>, by_kokkos<Formula, true, T>, by_kokkos<Formula, false, T>};
}

template <class Formula>
struct AsInCuda {  // NOLINT(bugprone-crtp-constructor-accessibility): it holds no state
  template <class T>
  __device__ static T repaired(const T* x, int i) {
    return Formula::cuda(x, i);
  }
};

struct Contraction : AsInCuda<Contraction> {
  __device__ static float cuda(const float* x, int i) { return x[i] * x[i ^ 1] + x[i ^ 2]; }
  __device__ static float planted(const float* x, int i) { return fmaf(x[i], x[i ^ 1], x[i ^ 2]); }
};

struct FastDivision : AsInCuda<FastDivision> {
  __device__ static float cuda(const float* x, int i) { return x[i] / (2 + x[i ^ 1]); }
  __device__ static float planted(const float* x, int i) { return __fdividef(x[i], 2 + x[i ^ 1]); }
};

struct FastSine : AsInCuda<FastSine> {
  __device__ static float cuda(const float* x, int i) { return sinf(x[i]); }
  __device__ static float planted(const float* x, int i) { return __sinf(x[i]); }
};

struct DoubleLiteral : AsInCuda<DoubleLiteral> {
  __device__ static float cuda(const float* x, int i) { return 0.1F * x[i] + x[i ^ 1]; }
  __device__ static float planted(const float* x, int i) { return 0.1 * x[i] + x[i ^ 1]; }
};

struct FloatTemporary : AsInCuda<FloatTemporary> {
  __device__ static double cuda(const double* x, int i) { return x[i] * x[i ^ 1] + x[i ^ 2]; }
  __device__ static double planted(const double* x, int i) {
    const float product = x[i] * x[i ^ 1];
    return product + x[i ^ 2];
  }
};

struct Reordered : AsInCuda<Reordered> {
  __device__ static double cuda(const double* x, int i) { return x[i] * x[i ^ 1] * x[i ^ 2]; }
  __device__ static double planted(const double* x, int i) { return x[i] * (x[i ^ 1] * x[i ^ 2]); }
};

struct Linear {
  __device__ static float cuda(const float* x, int i) { return 2 * x[i] + 1; }
  __device__ static float repaired(const float* x, int i) { return twice_plus(x[i], 1); }
};

struct Transposed : Linear {
  __device__ static float planted(const float* x, int i) {
    return repaired(x, i % side * side + i / side);
  }
};

struct Shifted : Linear {
  __device__ static float planted(const float* x, int i) { return repaired(x, (i + side) % n); }
};

struct WrongSign : Linear {
  __device__ static float planted(const float* x, int i) { return twice_plus(x[i], -1); }
};

/// Each element times its right neighbour; the last of a row takes itself.
struct Neighbour : AsInCuda<Neighbour> {
  __device__ static int next(int i) { return i % side < side - 1 ? i + 1 : i; }
  __device__ static float cuda(const float* x, int i) { return x[i] * x[next(i)]; }
};

struct WrappedEdge : Neighbour {
  __device__ static float planted(const float* x, int i) {
    return x[i] * x[i / side * side + (i + 1) % side];
  }
};

struct PastTheEnd : Neighbour {
  __device__ static float planted(const float* x, int i) {
    return x[i] * x[i == n - 1 ? n : next(i)];
  }
};

/// Decoy: a harmless fma.
template <int missing>
void short_range(const Floats& job) {
  Kokkos::parallel_for("short", range(job, n - missing),
                       [x = job.x, y = job.y] __device__(int i) { y[i] = Linear::repaired(x, i); });
}

/// Decoy: a harmless fma.
template <bool planted>
void accumulate(const Floats& job) {
  if (!planted) cudaMemsetAsync(job.spare, 0, n * sizeof(float), job.space.cuda_stream());
  Kokkos::parallel_for("accumulate", range(job, n),
                       [x = job.x, y = job.y, spare = job.spare] __device__(int i) {
                         y[i] = spare[i] += Linear::repaired(x, i);
                       });
}

/// The sum of each row, from left to right, at the row's start.
KOKKOS_INLINE_FUNCTION float sum_in_order(const float* x, int i) {
  float sum = 0;
  for (int k = 0; k < side && i % side == 0; ++k) sum += x[i + k];
  return sum;
}

struct RowSum : AsInCuda<RowSum> {
  __device__ static float cuda(const float* x, int i) { return sum_in_order(x, i); }
  __device__ static float planted(const float* x, int i) { return sum_in_order(x, i); }
};

/// Decoy: a memset.
void reduced_rows(const Floats& job) {
  zero_outputs(job, n);
  const Teams teams(job.space, side, 128);
  Kokkos::parallel_for("reduced", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    const int first = team.league_rank() * side;
    float sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, first, first + side),
        [&](int i, float& part) { part += x[i]; }, sum);
    if (team.team_rank() == 0) y[first] = sum;
  });
}

/// Decoy: a memset.
void atomic_rows(const Floats& job) {
  zero_outputs(job, n);
  Kokkos::parallel_for("atomic", range(job, n), [x = job.x, y = job.y] __device__(int i) {
    Kokkos::atomic_add(&y[i % side * side], x[i % side * side + i / side]);
  });
}

struct Mirrored {
  __device__ static float cuda(const float* x, int i) { return 2 * x[i ^ (side - 1)] + 1; }
};

/// Decoy: a harmless fma.
template <bool planted>
void mirror(const Floats& job) {
  Teams teams(job.space, side, side);
  teams.set_scratch_size(0, Kokkos::PerTeam(side * sizeof(float)));
  Kokkos::parallel_for("mirror", teams, [x = job.x, y = job.y] __device__(const Team& team) {
    auto* row = static_cast<float*>(team.team_scratch(0).get_shmem(side * sizeof(float)));
    const int i = team.league_rank() * side + team.team_rank();
    row[team.team_rank()] = Linear::repaired(x, i);
    if (!planted) team.team_barrier();
    y[i] = row[side - 1 - team.team_rank()];
  });
}

}  // namespace

std::vector<Plant<float>> differing_floats() {
  return {
      formula<Contraction>("contraction"),
      formula<FastDivision>("fast-maths-division"),
      formula<FastSine>("fast-maths-sine"),
      formula<DoubleLiteral>("precision-literal"),
      {"order-of-reduction", by_cuda<RowSum>, reduced_rows, by_kokkos<RowSum, false>},
      {"float-atomics", by_cuda<RowSum>, atomic_rows, by_kokkos<RowSum, false>},
      {"race", by_cuda<Mirrored>, mirror<true>, mirror<false>},
      formula<PastTheEnd>("stray-read-past-the-end"),
      {"stray-read-unwritten", by_cuda<Linear>, accumulate<true>, accumulate<false>},
      {"edge-tail", by_cuda<Linear>, short_range<5>, short_range<0>},
      formula<WrappedEdge>("edge-boundary"),
      formula<Transposed>("transposed"),
      formula<Shifted>("shifted"),
      formula<WrongSign>("logic"),
  };
}

std::vector<Plant<double>> differing_doubles() {
  return {formula<FloatTemporary, double>("precision-temporary"),
          formula<Reordered, double>("order")};
}

}  // namespace planted
