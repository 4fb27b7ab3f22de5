// Each warp searches by itself, with no barrier. For large candidates it holds a whole turn of the
// wheel in registers, rules out two candidates an instruction, and shares out the few left.
#include "native_cuda/factor/expert.hpp"
#include "native_cuda/factor/flag.cuh"
#include "parity/cuda.hpp"
#include "scenarios/factor/wheel.hpp"

namespace parity::factor {
namespace {

constexpr int lanes = 32;
constexpr int block_size = 128;
constexpr int resident_blocks = 6;
// A claim is at first a third of one of tuned's chunks: a group of spokes to a lane.
constexpr unsigned chunk_claims = groups / lanes;
constexpr unsigned first_claims = banded_chunks * chunk_claims;
// A claim is then several series, or the warps would queue at the counter.
constexpr int claim_series = 2;

static_assert(series_groups == lanes && series_turns == lanes);

struct Claim {
  unsigned index;
  std::uint32_t last;  ///< the largest candidate that can still matter
};

__device__ Claim next_claim(unsigned& counter, Number& flag, std::uint32_t root) {
  Claim claim{};
  if (threadIdx.x % lanes == 0) {
    claim.index = atomicAdd(&counter, 1U);
    claim.last = static_cast<std::uint32_t>(smaller<Number>(read_flag(flag) - 1, root));
  }
  return {__shfl_sync(~0U, claim.index, 0), __shfl_sync(~0U, claim.last, 0)};
}

struct LaneSpokes {
  std::uint32_t spoke[series_spokes];
  std::uint32_t inverse[series_spokes];
};

/// A bit for each of the lane's spokes that may hold a divisor. Phases are cut to their upper
/// halves, and added in pairs.
__device__ unsigned find_suspects(const Series& series, const LaneSpokes& own) {
  constexpr int pairs = series_turns / 2;
  std::uint32_t turns[pairs];
  PARITY_UNROLL
  for (int k = 0; k < pairs; ++k) {
    const int mirrored = k == 0 ? pairs : series_turns - k;
    turns[k] = __byte_perm(series.of_turn(k), series.of_turn(mirrored), 0x7632);
  }
  // A sum may lack the carry from the lower halves, so each is given one more.
  constexpr std::uint32_t carry = 1 << 16;
  const std::uint32_t innocent = ((series.width() >> 16) + 2) * 0x10001;
  unsigned suspects = 0;
  PARITY_UNROLL
  for (int k = 0; k < series_spokes; ++k) {
    const std::uint32_t phase = series.of_spoke(own.spoke[k], own.inverse[k]) + carry;
    const std::uint32_t twice = __byte_perm(phase, 0, 0x3232);
    std::uint32_t least = innocent;
    PARITY_UNROLL
    for (const std::uint32_t turn : turns) least = __viaddmin_u16x2(twice, turn, least);
    if (least != innocent) suspects |= 1U << k;
  }
  return suspects;
}

/// Takes the warp's suspect spokes one by one, a turn to a lane.
__device__ void try_suspects(Number n, Chunk chunk, unsigned suspects, const std::uint16_t* wheel,
                             Number& flag) {
  for (unsigned owners = __ballot_sync(~0U, suspects != 0); owners != 0; owners &= owners - 1) {
    const int owner = __ffs(owners) - 1;
    for (unsigned left = __shfl_sync(~0U, suspects, owner); left != 0; left &= left - 1) {
      const std::uint32_t offset =
          wheel[owner * series_spokes + __ffs(left) - 1] + threadIdx.x % lanes * turn_length;
      if (divides_at(n, chunk, offset)) lower_flag(flag, chunk.start + offset);
    }
  }
}

__global__ void factor_expert_start(const Number* number, Number* factor, unsigned* claims,
                                    int count) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (i >= count) return;
  factor[i] = wheel_factor(number[i]);
  claims[i] = 0;
}

__global__ void __launch_bounds__(block_size, resident_blocks)
    factor_expert_search(const Number* number, Number* factor, unsigned* claims,
                         const std::uint16_t* wheel, unsigned count) {
  __shared__ std::uint16_t staged[wheel_entries];
  const int lane = threadIdx.x % lanes;
  const unsigned i = blockIdx.x % count;
  const Number n = number[i];
  const std::uint32_t root = integer_root(n);

  // Stage the wheel.
  for (int k = threadIdx.x; k < wheel_entries; k += block_size) staged[k] = wheel[k];
  __syncthreads();

  // Test the small candidates as tuned does.
  Claim claim = next_claim(claims[i], factor[i], root);
  for (; claim.index < first_claims; claim = next_claim(claims[i], factor[i], root)) {
    const Chunk chunk = chunk_at(claim.index / chunk_claims, root, Number{claim.last} + 1);
    if (chunk.start >= chunk.last) return;
    const int group = claim.index % chunk_claims * lanes + lane;
    const Number divisor = divisor_in_band(n, chunk, &staged[group * group_spokes]);
    if (divisor != 0) lower_flag(factor[i], divisor);
  }

  // Test the others by series.
  const Dividend dividend(n);
  LaneSpokes own;
  PARITY_UNROLL
  for (int k = 0; k < series_spokes; ++k) {
    own.spoke[k] = staged[lane * series_spokes + k];
    own.inverse[k] = staged[spokes + lane * series_spokes + k];
  }
  for (;; claim = next_claim(claims[i], factor[i], root)) {
    Number start = bands_end + Number{claim.index - first_claims} * claim_series * series_length;
    PARITY_NO_UNROLL
    for (int k = 0; k < claim_series; ++k, start += series_length) {
      if (start >= claim.last) return;
      const Chunk chunk{static_cast<std::uint32_t>(start), claim.last};
      const Series series(dividend, chunk.start, own.spoke[0], own.spoke[series_spokes - 1]);
      try_suspects(n, chunk, find_suspects(series, own), staged, factor[i]);
    }
  }
}

}  // namespace

Launch cuda_expert(Workspace& workspace) {
  const Parameters& parameters = workspace.parameters();
  if (!parameters.is_auto("blocks") || !parameters.is_auto("threads")) return cuda_tuned(workspace);
  const auto number = workspace.input<Number>("number");
  const auto factor = workspace.output<Number>("factor");
  const auto claims = workspace.temporary<unsigned>("claims", number.size);
  const auto wheel = workspace.constant("wheel", make_wheel());
  const auto count = static_cast<int>(number.size);
  const int blocks =
      smaller(tuned_grid(workspace).blocks, resident_blocks * workspace.multiprocessors());

  return [=, stream = workspace.stream()] {
    if (count == 0) return;
    factor_expert_start<<<divide_up(count, block_size), block_size, 0, stream>>>(number, factor,
                                                                                 claims, count);
    check_launch("factor_expert_start");
    factor_expert_search<<<blocks * count, block_size, 0, stream>>>(number, factor, claims, wheel,
                                                                    count);
    check_launch("factor_expert_search");
  };
}

}  // namespace parity::factor
