// The expert evaluation has a kernel for each 8 genes from 33 to 112, and elsewhere falls back.
#include "tests/support.hpp"

namespace parity::testing {
namespace {

TEST(QapExpert, GivesTunedCudasBytesAtEveryLength) {
  if (const auto reason = start_backend("cuda")) return skip_without_gpu(*reason);
  Request request;
  request.names = {"qap/evaluate"};
  request.variants = {"tuned"};
  request.backends = {"cuda", "cuda-expert"};
  // More individuals than an H100 has warps for at once.
  request.settings = {{"largest", "255"}, {"islands", "1"}, {"population", "4301"}};
  std::vector<std::string> lengths;
  for (int n = 1; n <= 114; ++n) lengths.push_back(concat(n));
  request.sweeps = {{"n", lengths}};
  const Record record = check(catalogue(), request);
  ASSERT_EQ(record.results.size(), lengths.size());
  for (const Result& result : record.results) {
    EXPECT_EQ(result.backends.size(), 2);
    EXPECT_EQ(result.verdict, Verdict::identical) << describe_failure(result);
  }
}

}  // namespace
}  // namespace parity::testing
