#include <parity/gtest.hpp>

parity::Catalogue make_pair_catalogue();

TEST(Cool, GivesTheSameBytesInCudaAndKokkos) {
  const parity::Catalogue catalogue = make_pair_catalogue();
  if (const auto reason = parity::why_unavailable(catalogue.backend("cuda")))
    GTEST_SKIP() << *reason;
  EXPECT_TRUE(parity::agrees(catalogue, {}, /*strict=*/true));
}
