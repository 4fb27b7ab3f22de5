// Files in released/ were written by a release. They never change, and must always open whole.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "parity/formats.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

void expect_every_value_kept(const std::string& path, const nlohmann::json& stored) {
  const auto reopened = nlohmann::json::parse(to_json(read_record(path))).flatten();
  const auto values = stored.flatten();
  for (const auto& [place, value] : values.items()) {
    const auto found = reopened.find(place);
    if (found == reopened.end() || *found != value) ADD_FAILURE() << path << " lost " << place;
  }
}

TEST(ReleasedResultFile, Format1KeepsEveryValue) {
  const std::string path = beside_tests("format-1.json");
  expect_every_value_kept(path, nlohmann::json::parse(read_file(path)));
}

TEST(ReleasedResultFile, ThoseBehindTheDocsKeepEveryValue) {
  int records = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(beside_tests("results"))) {
    if (file.path().extension() != ".json") continue;
    const auto stored = nlohmann::json::parse(read_file(file.path()));
    // The others are the benchmark scripts' own.
    if (!stored.contains("format")) continue;
    expect_every_value_kept(file.path(), stored);
    ++records;
  }
  EXPECT_GT(records, 0);
}

TEST(ReleasedResultFile, TheRowsRatioAndGateBecomeKokkoss) {
  const Record record = read_record(beside_tests("format-1.json"));
  const BackendResult& kokkos = record.results.at(0).backends.at("kokkos");
  EXPECT_EQ(kokkos.ratio.value_or(Interval{}).median, 1.25);
  EXPECT_EQ(kokkos.gate, Gate::inconclusive);
  EXPECT_THAT(to_table(record), ::testing::HasSubstr("[1.240, 1.260]"));
}

Result old_row(const std::string& environment, const std::string& members) {
  const TemporaryFolder folder;
  const std::string text = concat(
      R"({"format": 1, "environment": {)", environment,
      R"(}, "results": [{"case": "a", "variant": "b", "verdict": "identical", )", members, "}]}");
  return read_record(folder.write("old.json", text)).results.at(0);
}

TEST(ReleasedResultFile, ARatioToCudaIsNotTakenForOneToAnotherBaseline) {
  const Result row = old_row("", R"("baseline": "teams", "backends": {"kokkos": {}},
                                    "ratio": {"median": 2, "low": 1, "high": 3})");
  EXPECT_FALSE(row.backends.at("kokkos").ratio);
}

TEST(ReleasedResultFile, SamplingIsKnownFromItsWords) {
  EXPECT_TRUE(
      old_row("", R"x("checked_against": "reference (1 of 9 elements, sampled)")x").sampled);
  EXPECT_FALSE(old_row("", R"("checked_against": "reference")").sampled);
}

TEST(ReleasedResultFile, TheProcessorFollowsFromTheEnvironment) {
  const auto processor = [](const std::string& environment, const std::string& name) {
    const Result row =
        old_row(environment, concat(R"("backends": {")", name, R"(": {"samples_ms": [1]}})"));
    return row.backends.at(name).processor;
  };
  EXPECT_EQ(processor(R"("kokkos_space": "OpenMP")", "kokkos"), "host");
  EXPECT_EQ(processor(R"("gpu": "A", "kokkos_space": "Cuda")", "kokkos"), "gpu");
  EXPECT_EQ(processor(R"("gpu": "A", "kokkos_space": "Cuda")", "kokkos-host"), "host");
  EXPECT_EQ(processor(R"("gpu": "A", "kokkos_space": "OpenMP")", "kokkos"), "host");
  EXPECT_EQ(processor(R"("gpu": "A", "kokkos_space": "OpenMP")", "cuda"), "gpu");
}

}  // namespace
}  // namespace parity::testing
