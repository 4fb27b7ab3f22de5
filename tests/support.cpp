#include "tests/support.hpp"

#include <algorithm>
#include <cstdlib>

#include "app/catalogue.hpp"
#include "parity/system.hpp"

namespace parity::testing {
namespace {

constexpr int largest_host_team = 3;

bool has_backend(const std::string& name) {
  const auto& backends = catalogue().backends();
  return std::any_of(backends.begin(), backends.end(),
                     [&](const auto& backend) { return backend->name() == name; });
}

}  // namespace

const Catalogue& catalogue() {
  static const Catalogue shared = make_catalogue();
  return shared;
}

const Scenario& scenario(const std::string& name) { return catalogue().entry(name).scenario; }

std::optional<std::string> start_backend(const std::string& name) {
  Backend& backend = catalogue().backend(name);
  auto reason = why_unavailable(backend);
  if (!reason) start(backend, {0, nullptr, largest_host_team, {}});
  return reason;
}

void skip_without_gpu(const std::string& reason) {
  const char* required = std::getenv("PARITY_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1") {
    FAIL() << "PARITY_REQUIRE_GPU is set, but " << reason;
  }
  GTEST_SKIP() << "needs a GPU: " << reason;
}

std::vector<Target> all_targets() {
  std::vector<Target> targets;
  for (const char* variant : {"direct", "tuned"}) {
    for (const char* backend : {"cuda", "kokkos", "kokkos-host"}) {
      if (has_backend(backend)) targets.push_back({variant, backend});
    }
  }
  return targets;
}

std::string name_of_target(const ::testing::TestParamInfo<Target>& info) {
  std::string name = info.param.variant + '_' + info.param.backend;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

void KernelTest::SetUp() {
  if (const auto reason = start_backend(GetParam().backend)) skip_without_gpu(*reason);
}

bool KernelTest::on_gpu() const { return catalogue().backend(GetParam().backend).on_gpu(); }

Arrays KernelTest::run(const std::string& scenario_name, const Problem& problem) const {
  for (const Variant& variant : catalogue().entry(scenario_name).variants) {
    if (variant.name != GetParam().variant) continue;
    parity::Run single(problem, variant, catalogue().backend(GetParam().backend));
    Arrays outputs = single.execute();
    EXPECT_EQ(join(single.workspace().damaged_guards()), "");
    return outputs;
  }
  refuse(scenario_name, " has no variant ", GetParam().variant);
}

std::string beside_tests(const std::string& file) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(file);
}

std::optional<std::string> data_file(const std::string& relative_path) {
  const char* folder = std::getenv("PARITY_DATA_DIR");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return concat(folder, '/', relative_path);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "parity-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) refuse("cannot make a folder like ", pattern);
  root_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& text) const {
  write_file(path(name), text);
  return path(name);
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "the input was not refused";
  return "";
}

}  // namespace parity::testing
