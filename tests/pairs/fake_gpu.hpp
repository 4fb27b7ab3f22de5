// A GPU in host memory whose kernels take exactly as long as a test says.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "pairs/device/gpu.hpp"
#include "tests/pairs/fake_pair.hpp"

namespace parity::testing {

class FakeGpu final : public Gpu {
 public:
  static constexpr double empty_launch_ms = 0.00128;

  // What a launch can do.
  void enqueue(double ms) { own_ms_ += ms; }
  void enqueue_elsewhere(double ms) { other_ms_ += ms; }
  void compute_on_host(double ms) { clock_ms_ += ms; }
  void copy_from_host(double ms) {
    enqueue(ms);
    ++counts_.host_copies;
    counts_.host_copy_ms += ms;
  }

  bool shared = false;
  bool sees_all_streams = true;
  /// What the profiler says of the next launch's kernels.
  std::vector<KernelProfile> kernels;

  std::optional<std::string> why_unavailable(int /*device*/) override { return std::nullopt; }
  void open(int /*device*/) override {}
  CUstream_st* stream() override { return nullptr; }
  std::size_t cache_bytes() override { return 1000; }
  void describe(Environment& environment) override { environment.gpu = "Fake GPU"; }
  void restore_settings() override {}
  std::size_t free_bytes() override { return std::size_t{1} << 30; }
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    allocations.push_back(bytes);
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }
  bool holds(const std::byte* /*memory*/) override { return true; }
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void fill(std::byte* memory, std::byte value, std::size_t bytes) override {
    std::memset(memory, static_cast<int>(value), bytes);
  }
  void synchronise() override {
    waited_ = true;
    clock_ms_ += std::max(std::exchange(own_ms_, 0), std::exchange(other_ms_, 0)) + 0.001;
  }
  void check_last_launch() override {}
  void flush_l2() override { clock_ms_ += 1; }
  double wall_clock_ms() override { return clock_ms_; }
  bool is_shared() override { return shared; }
  void measure_ceilings(Environment& environment) override { environment.copy_gb_per_s = 1; }

  std::optional<EventSample> time_with_events(const Launch& launch, double /*patience*/) override {
    waited_ = false;
    const double start = clock_ms_;
    launch();
    EventSample sample{std::max(own_ms_, empty_launch_ms), clock_ms_ - start};
    if (sees_all_streams) sample.elsewhere_ms = 0.001 + std::max(other_ms_ - own_ms_, 0.0);
    const bool blocked = waited_;
    synchronise();
    return blocked ? std::nullopt : std::optional(sample);
  }
  std::optional<Profile> profile(const Launch& launch, std::string& /*why_not*/) override {
    counts_ = {};
    launch();
    synchronise();
    counts_.kernels = kernels;
    return counts_;
  }

  std::vector<std::size_t> allocations;

 private:
  double clock_ms_ = 0;
  double own_ms_ = 0;
  double other_ms_ = 0;
  bool waited_ = false;
  Profile counts_;
  StandIn stand_in_{*this};
};

class FakeKokkosOnGpu final : public Backend {
 public:
  std::string name() const override { return "kokkos"; }
  Side side() const override { return Side::kokkos; }
  bool on_gpu() const override { return true; }
  std::string space() const override { return "Cuda"; }
  std::string version() const override { return "1"; }
  std::shared_ptr<std::byte> allocate(const std::string& /*label*/, std::size_t bytes) override {
    return gpu().allocate(bytes);
  }
};

/// A side of `twice_pair` that gives the right answer, and does `work` on the fake GPU.
inline Prepare twice_and(const std::function<void()>& work) {
  return launching([work](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    work();
  });
}

/// With the back ends "cuda" and "kokkos", which need a FakeGpu.
inline Catalogue fake_gpu_catalogue(const Pair& pair) {
  Catalogue catalogue;
  catalogue.add(std::make_shared<FakeKokkosOnGpu>());
  pair.add_to(catalogue);
  return catalogue;
}

}  // namespace parity::testing
