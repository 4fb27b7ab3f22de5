// What the scenarios' own tests share.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity::testing {

/// The program's catalogue. Kokkos can start only once, so all tests share one.
const Catalogue& catalogue();
const Scenario& scenario(const std::string& name);

/// Starts the named back end with room for teams of three. Gives the reason if it cannot run.
std::optional<std::string> start_backend(const std::string& name);

/// Skips the test, visibly. With PARITY_REQUIRE_GPU=1 in the environment it fails instead.
void skip_without_gpu(const std::string& reason);

struct Target {
  std::string variant;
  std::string backend;
};
/// Both variants on "cuda", "kokkos" and, in a CUDA build, "kokkos-host".
std::vector<Target> all_targets();
std::string name_of_target(const ::testing::TestParamInfo<Target>& info);

/// A fixture whose tests run for every variant and back end:
///   using StencilTest = KernelTest;
///   TEST_P(StencilTest, Name) { ... run("stencil", problem) ... }
///   INSTANTIATE_TEST_SUITE_P(All, StencilTest, ValuesIn(all_targets()), name_of_target);
class KernelTest : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override;
  bool on_gpu() const;
  /// Runs once, and fails the test if a guard was damaged.
  Arrays run(const std::string& scenario_name, const Problem& problem) const;
};

/// A file that the build put beside the test program.
std::string beside_tests(const std::string& file);

/// A file under PARITY_DATA_DIR, or nothing if that is unset.
std::optional<std::string> data_file(const std::string& relative_path);

#define PARITY_SKIP_WITHOUT_DATA()                                                     \
  if (!::parity::testing::data_file("")) {                                             \
    GTEST_SKIP() << "PARITY_DATA_DIR is unset, so the public files are not available"; \
  }

/// A folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path(const std::string& name = "") const { return root_ / name; }
  /// Writes a file and returns its path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path root_;
};

/// The message of the InputError that `action` throws. Fails the test if it throws none.
std::string refusal(const std::function<void()>& action);

}  // namespace parity::testing
