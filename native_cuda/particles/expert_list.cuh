// A thread's list of the candidates that passed the sieve, and the sums over it. The loop has no
// branch but its own, so that several candidates overlap.
#pragma once

#include "native_cuda/expert_division.cuh"
#include "native_cuda/particles/expert_positions.cuh"
#include "scenarios/particles/sieve.hpp"

namespace parity::particles::expert {

constexpr int lanes = 32;

/// Up to 32 particles in a row. The first has the highest bit, which one instruction finds.
struct alignas(8) Entry {
  std::uint32_t mask;
  int last_place;  ///< bit 0's
};

/// A warp's lists, with room for the entry that ends each.
struct alignas(16) Lists {
  Entry entries[list_size + 1][lanes];
};

class List {
 public:
  __device__ List(Lists& lists, int lane)
      : begin_(static_cast<unsigned>(__cvta_generic_to_shared(&lists.entries[0][lane]))),
        end_(begin_) {}

  __device__ bool is_full() const { return end_ == begin_ + list_size * stride; }

  __device__ void add(int first, std::uint32_t mask) {
    if (mask == 0) return;
    entry_at(end_) = {mask, blank_places + first + mask_bits - 1};
    end_ += stride;
  }

  /// Empties the list, and calls `use` with each position in order, and then a few blanks.
  template <int size, class Real, class Use>
  __device__ void take_all(const Positions<Real>& positions, const Use& use) {
    entry_at(end_) = {~0U, blank_places - 1};
    unsigned at = begin_;
    Entry entry = entry_at(at);
    const auto gather = [&](Vector<Real>(&batch)[size]) {
      PARITY_UNROLL
      for (Vector<Real>& position : batch) position = positions[take(entry, at)];
    };
    // Uses one batch while the next is on its way, and says whether that holds more than blanks.
    const auto step = [&](const Vector<Real>(&ready)[size], Vector<Real>(&next)[size]) {
      const bool more = at != end_;
      gather(next);
      PARITY_UNROLL
      for (const Vector<Real>& position : ready) use(position);
      return more;
    };
    Vector<Real> even[size];
    Vector<Real> odd[size];
    gather(even);
    PARITY_NO_UNROLL
    while (step(even, odd) && step(odd, even)) {
    }
    end_ = begin_;
  }

 private:
  static constexpr unsigned stride = lanes * sizeof(Entry);

  __device__ static Entry& entry_at(unsigned address) {
    return *static_cast<Entry*>(__cvta_shared_to_generic(address));
  }

  /// Removes the entry's first particle, and moves on if that was its last.
  __device__ static int take(Entry& entry, unsigned& at) {
    int place;
    asm volatile(
        "{ .reg .pred empty; .reg .u32 bit;\n"
        "bfind.u32 bit, %1;\n"
        "sub.s32 %0, %2, bit;\n"
        "shl.b32 bit, 1, bit;\n"
        "xor.b32 %1, %1, bit;\n"
        "setp.eq.u32 empty, %1, 0;\n"
        "@empty add.u32 %3, %3, %4;\n"
        "@empty ld.shared.v2.u32 {%1, %2}, [%3]; }"
        : "=r"(place), "+r"(entry.mask), "+r"(entry.last_place), "+r"(at)
        : "n"(stride)
        : "memory");
    return place;
  }

  unsigned begin_;  ///< addresses in shared memory
  unsigned end_;
};

/// The contract's `add_if_near`, with predicates in place of its branch.
__device__ inline void add_candidate(Sums<float>& sums, const Vector<float>& d,
                                     float cutoff_squared) {
  const float r2 = squared(d);
  // So close a pair overflows anyway, so raising r2 into the reciprocal's range changes nothing.
  const float inverse = unchecked_reciprocal(fmaxf(r2, 0x1p-100F));
  const float inverse4 = inverse * inverse;
  const float scale = (inverse4 * inverse4) * fused(inverse4, inverse, -0.5F);
  asm("{ .reg .pred near; setp.lt.f32 near, %10, %11;\n"
      "@near fma.rn.f32 %0, %6, %7, %0;\n"
      "@near fma.rn.f32 %1, %6, %8, %1;\n"
      "@near fma.rn.f32 %2, %6, %9, %2;\n"
      "@near fma.rn.f32 %3, %6, %10, %3;\n"
      "@near fma.rn.f32 %4, %12, %13, %4;\n"
      "@near add.s32 %5, %5, 1; }"
      : "+f"(sums.push.x), "+f"(sums.push.y), "+f"(sums.push.z), "+f"(sums.moment),
        "+f"(sums.attraction), "+r"(sums.partners)
      : "f"(scale), "f"(d.x), "f"(d.y), "f"(d.z), "f"(r2), "f"(cutoff_squared), "f"(inverse4),
        "f"(inverse));
}

/// In f64 the branch stays, since the compiler would turn each predicate into two selections.
__device__ inline void add_candidate(Sums<double>& sums, const Vector<double>& d,
                                     double cutoff_squared) {
  const double r2 = squared(d);
  if (r2 < cutoff_squared) {
    constexpr int least_high_word = (1023 - 900) << 20;
    const int high_word = max(__double2hiint(r2), least_high_word);
    add_terms(sums, d, r2, unchecked_reciprocal(__hiloint2double(high_word, __double2loint(r2))));
    ++sums.partners;
  }
}

}  // namespace parity::particles::expert
