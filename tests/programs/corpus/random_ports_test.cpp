// A random small program against a port of it, which has a mistake or has none. For a long run, set
// PARITY_RANDOM_PORTS to the number of seeds, and PARITY_RANDOM_PORTS_FROM to the first.
#include <iostream>
#include <map>

#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

int number_in(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : otherwise;
}

class RandomPorts : public HostPrograms {
 protected:
  static constexpr int passes = 0;
  static constexpr int differs = 1;
  static constexpr int cannot_tell = 5;

  /// The ports of odd seeds round otherwise too.
  static bool rounds(int seed) { return seed % 2 == 1; }
  static std::string port_of(int seed) {
    return concat("random_port seed=", seed, " port", rounds(seed) ? " rounding" : "");
  }

  /// Anything but `wanted` or "cannot tell" is a failure.
  void judge(int seed, const std::string& port, int wanted) {
    const std::string command = concat("parity programs --max-seconds 0 'random_port seed=", seed,
                                       "' '", port, rounds(seed) ? "' --accept-rounding" : "'");
    const int exit = shell(command);
    ++exits[exit];
    EXPECT_THAT(exit, ::testing::AnyOf(wanted, cannot_tell)) << command << '\n' << out << err;
    if (exit == cannot_tell) std::cout << command << "\n  " << out.substr(0, out.find('\n') + 1);
  }

  /// Shows without Parity that the seed's port is right. Gives the number of a mistake that changes
  /// a result, followed by its kind and its kernel.
  std::string prove(int seed) {
    EXPECT_EQ(shell("OMP_PROC_BIND=false " + port_of(seed) + " prove"), 0) << port_of(seed);
    return out;
  }

  /// Or else "cannot tell" would do for every port.
  void expect_mostly(int wanted) {
    for (const auto& [exit, ports] : exits) std::cout << "Exit " << exit << ": " << ports << '\n';
    EXPECT_GE(exits[wanted], seeds / 2);
  }

  const int first_seed = number_in("PARITY_RANDOM_PORTS_FROM", 0);
  const int seeds = number_in("PARITY_RANDOM_PORTS", 12);
  std::map<int, int> exits;
};

TEST_F(RandomPorts, NoRightOneIsCalledDifferent) {
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    prove(seed);
    judge(seed, port_of(seed), passes);
  }
  expect_mostly(passes);
}

TEST_F(RandomPorts, NoWrongOnePasses) {
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    const std::string mistake = prove(seed);
    SCOPED_TRACE("mistake " + mistake);
    judge(seed, concat(port_of(seed), " bug=", std::stoi(mistake)), differs);
  }
  expect_mostly(differs);
}

TEST_F(RandomPorts, ARightOneThatARepairSpoilsIsNotCalledDifferent) {
  prove(70159);
  judge(70159, port_of(70159), passes);
}

TEST_F(RandomPorts, ARenamedArrayThatIsWrongThroughoutIsNotTakenForATemporary) {
  judge(12432, port_of(12432) + " bug=5", differs);
}

TEST_F(RandomPorts, AWrongReductionIsNotHiddenByOtherValues) {
  // One whose original never changes, and one whose array is also copied to the host.
  for (const int seed : {5120, 5069}) judge(seed, port_of(seed) + " bug=1", differs);
  EXPECT_EQ(exits[differs], 2);
}

TEST_F(RandomPorts, AnArrayThatIsPartlyRightIsNoTemporary) {
  judge(9551, port_of(9551) + " bug=1", differs);
  EXPECT_EQ(exits[passes], 0);
}

TEST_F(RandomPorts, ATemporaryMayLastForAStepOrForTheRun) {
  judge(5424, port_of(5424), passes);
  EXPECT_EQ(exits[passes], 1);
}

}  // namespace
}  // namespace parity::testing
