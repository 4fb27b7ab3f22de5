// Two back ends in host memory, so that the harness can be tested on any machine.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "parity/engine.hpp"
#include "parity/pair.hpp"

namespace parity::testing {

class FakeBackend final : public Backend {
 public:
  explicit FakeBackend(Side side) : side_(side) {}

  std::string name() const override { return side_ == Side::cuda ? "original" : "port"; }
  Side side() const override { return side_; }
  bool on_gpu() const override { return false; }
  std::string space() const override { return "Fake"; }
  std::string version() const override { return "1"; }
  std::shared_ptr<std::byte> allocate(const std::string& /*label*/, std::size_t bytes) override {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }

 private:
  Side side_;
};

using FakeKernel = std::function<void(const float* x, float* y, std::int64_t n)>;

inline void twice(const float* x, float* y, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) y[i] = 2 * x[i];
}

inline Prepare launching(const FakeKernel& kernel) {
  return [kernel](Workspace& workspace) -> Launch {
    const auto x = workspace.input<float>("x");
    const auto y = workspace.output<float>("y");
    return [=] { kernel(x, y, x.size); };
  };
}

inline Reference twice_reference(const Problem& problem) {
  std::vector<Expected> y = expect_all(problem.array("x"));
  for (Expected& element : y) element.value *= 2;
  return {{"y", y}};
}

/// y = 2 x over `n` floats, with `port` as its second side.
inline Pair twice_pair(const FakeKernel& port, std::optional<Tolerance> tolerance = std::nullopt) {
  Pair pair("twice", {{"n", 100}});
  pair.input<float>("x", {"n"}, 1, 2);
  pair.output<float>("y", {"n"}, tolerance);
  pair.cuda = launching(twice);
  pair.kokkos = launching(port);
  return pair;
}

inline Catalogue fake_catalogue(const Pair& pair) {
  Catalogue catalogue;
  catalogue.add(std::make_shared<FakeBackend>(Side::cuda));
  catalogue.add(std::make_shared<FakeBackend>(Side::kokkos));
  pair.add_to(catalogue);
  return catalogue;
}

/// The pair's one case, without its edges.
inline Request fake_request(std::vector<std::string> backends = {"original", "port"}) {
  Request request;
  request.names = {"twice/default"};
  request.backends = std::move(backends);
  request.max_seconds = 0.01;
  return request;
}

}  // namespace parity::testing
