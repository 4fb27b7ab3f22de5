// A program written against the first release. It must keep building and passing as it is: it uses
// every header, initialises structs by position, and takes functions by their exact types.
#include <algorithm>
#include <iostream>
#include <parity/array.hpp>
#include <parity/backend.hpp>
#include <parity/catalogue.hpp>
#include <parity/command_line.hpp>
#include <parity/diff.hpp>
#include <parity/difference.hpp>
#include <parity/engine.hpp>
#include <parity/error.hpp>
#include <parity/formats.hpp>
#include <parity/gtest.hpp>
#include <parity/kokkos.hpp>
#include <parity/npy.hpp>
#include <parity/pair.hpp>
#include <parity/parameters.hpp>
#include <parity/problem.hpp>
#include <parity/reference.hpp>
#include <parity/result.hpp>
#include <parity/scenario.hpp>
#include <parity/statistics.hpp>
#include <parity/system.hpp>
#include <parity/workspace.hpp>
#if __has_include(<cuda_runtime_api.h>)
#include <parity/cuda.hpp>
static_assert(std::is_same_v<decltype(parity::check_cuda), void(cudaError_t, const char*)>);
static_assert(std::is_same_v<decltype(parity::check_launch), void(const char*)>);
#endif

using namespace parity;

namespace {

class PlainBackend final : public Backend {
 public:
  std::string name() const override { return "plain"; }
  Side side() const override { return Side::cuda; }
  bool on_gpu() const override { return false; }
  std::string space() const override { return "Host"; }
  std::string version() const override { return "1"; }
  std::shared_ptr<std::byte> allocate(const std::string& /*label*/, std::size_t bytes) override {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }
};

Launch plain(Workspace& workspace) {
  const Buffer<const int> x = workspace.input<int>("x", Order::row_major);
  const Buffer<int> y = workspace.host_output<int>("y");
  const Buffer<int> spare = workspace.temporary<int>("spare", 1);
  const Buffer<const int> step = workspace.constant("step", std::vector<int>{1});
  return [=] {
    spare.data[0] = step.data[0];
    std::transform(x.data, x.data + x.size, y.data, [&](int value) { return value + *spare.data; });
  };
}

Launch ported(Workspace& workspace) {
  const auto x = input_view<Kokkos::View<const int*>>(workspace, "x");
  const auto y = output_view<Kokkos::View<int*>>(workspace, "y");
  return [=, &workspace] {
    Kokkos::parallel_for(
        Kokkos::RangePolicy<>(space_of(workspace), 0, x.size()),
        KOKKOS_LAMBDA(int i) { y(i) = x(i) + 1; });
  };
}

Reference one_more(const Problem& problem) {
  std::vector<Expected> expected = expect_all(problem.array("x"), 0, 0);
  for (Expected& element : expected) element = Expected{element.index, element.value + 1, 0};
  return {{"y", expected}};
}

const Catalogue& released_catalogue() {
  static const Catalogue made = [] {
    Catalogue catalogue;
    catalogue.add(std::make_shared<PlainBackend>());
    add_kokkos_backends(catalogue);
    Pair pair("short", {{"n", 10}});
    pair.input<int>("x", {"n"}, 0, 9);
    pair.output<int>("y", {"n"});
    pair.cuda = plain;
    pair.kokkos = ported;
    pair.reference = one_more;
    pair.add_to(catalogue).scenario.edges.resize(1);

    Scenario scenario;
    scenario.name = "long";
    scenario.parameters = {Parameter::integer("tile", "2", 1, 8, "a shape").launch_shape()};
    scenario.cases = {Case{"three", {}, {}, {}}};
    scenario.generate = [](Problem& problem) { problem.inputs["x"] = Array::from<int>({1, 2, 3}); };
    scenario.define = [](Problem& problem) {
      problem.outputs["y"] = Output{Type::i32, problem.require_input("x", Type::i32, 1).shape()};
      problem.work = Work{24, 3, Type::i32};
    };
    catalogue.add(scenario, {Variant{"direct", plain, ported}});
    return catalogue;
  }();
  return made;
}

TEST(Released, ChecksTimesAndReports) {
  EXPECT_TRUE(agrees(released_catalogue()));
  Request request{{"long"}, {"direct"}, {"plain", "kokkos"}};
  request.max_seconds = 0.01;
  std::size_t rows = 0;
  request.on_progress = [&](const Record&, const Result&, std::size_t all) { rows = all; };
  const Record record = compare(released_catalogue(), request);
  EXPECT_EQ(rows, 1);
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_EQ(name_of(record.results.at(0).verdict), "identical");
  EXPECT_GT(record.results.at(0).backends.at("kokkos").median_ms, 0);
  for (const auto format : {to_table, to_markdown, to_junit, to_csv, to_benchmark_json, to_json}) {
    EXPECT_NE(format(record).find("long/three"), std::string::npos);
  }
  EXPECT_NE(to_html({record}).find("long/three"), std::string::npos);
  EXPECT_EQ(merge({record, record}).results.size(), 2);
  write_file("released.json", to_json(record));
  EXPECT_EQ(read_record("released.json").results.at(0).title(), "long/three direct");
}

TEST(Released, ShowsARecordThatTheProgramMade) {
  Result row;
  row.name = "own/case";
  row.backends["cuda"].median_ms = 1;
  row.backends["kokkos"].median_ms = 2;
  row.ratio = paired_ratio({2, 2}, {1, 1});
  row.gate = judge(*row.ratio, 1.5);
  const Record record{Environment{}, 1.5, {row}, {}};
  EXPECT_EQ(static_cast<int>(exit_code(record)), 3);
  EXPECT_NE(to_table(record).find("too slow: the whole interval [2.000"), std::string::npos);
  EXPECT_NE(to_ratio_svg({record}).find("own/case"), std::string::npos);
}

TEST(Released, RunsOneBackEndAndComparesArrays) {
  const Entry& entry = released_catalogue().entry("long");
  const Problem problem = make_problem(entry.scenario, {{"tile", "4"}}, 1);
  Backend& backend = released_catalogue().backend("kokkos");
  ASSERT_FALSE(why_unavailable(backend));
  start(backend);
  parity::Run run(problem, entry.variants.at(0), backend);
  const Array y = run.execute().at("y");
  EXPECT_TRUE(run.workspace().damaged_guards().empty());
  EXPECT_EQ(y.to_vector<int>(), (std::vector<int>{2, 3, 4}));
  EXPECT_NE(digest({{"y", y}}), digest({{"y", problem.array("x")}}));
  EXPECT_EQ(find_mismatch(y, problem.array("x"), Tolerance{1, 0, 0})->beyond_tolerance, 0);

  write_npy("y.npy", y);
  write_npy("x.npy", problem.array("x"));
  EXPECT_EQ(read_npy("y.npy").size(), 3);
  EXPECT_EQ(diff("x.npy", "y.npy", DiffOptions{std::nullopt, std::nullopt}, std::cout),
            Exit::differs);
  EXPECT_THROW(read_file("absent"), InputError);
}

TEST(Released, TakesTheSameArgumentsAndOwnCommands) {
  const Command own{"trace", "a name that a later release may take too",
                    [](const std::vector<std::string>&, int) { return Exit::too_slow; }};
  const auto exit_of = [&](std::vector<const char*> words) {
    return run_command_line(static_cast<int>(words.size()), words.data(), released_catalogue(),
                            {own});
  };
  EXPECT_EQ(exit_of({"p", "check", "short", "--set", "n=0", "--size", "small", "--seed", "2"}), 0);
  EXPECT_EQ(exit_of({"p", "check", "none"}), 2);
  EXPECT_EQ(exit_of({"p", "trace"}), 3);
  EXPECT_EQ(exit_of({"p", "compare", "long", "--backend", "kokkos", "--max-ratio", "1"}), 4);
}

}  // namespace
