// cuobjdump and ncu are played by scripts that print what the real ones do.
#include <gmock/gmock.h>

#include <cstdlib>

#include "explain/causes/instructions.hpp"
#include "explain/profiler/profiler_tools.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;

constexpr const char* disassembly = R"sass(
	code for sm_80
		Function : _Z1f
        /*0000*/                   EXIT ;                          /* 0x000000000000794d */
	code for sm_90
		Function : _Z1f
	.headerflags	@"EF_CUDA_SM90 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM90)"
        /*0000*/               @P0 LDG.E.128 R4, desc[UR4][R2.64] ; /* 0x0000000402040981 */
                                                                    /* 0x000ea2000c1e1d00 */
        /*0010*/                   FFMA R7, R2, R3, R4 ;            /* 0x0000000302077223 */
)sass";

constexpr const char* source_page = R"csv(==PROF== Connected to process 1
"Kernel Name","_Z1f",
"Address","Source","Instructions Executed","Thread Instructions Executed","Predicated-On Thread Instructions Executed","L2 Theoretical Sectors Global","L2 Theoretical Sectors Global Ideal","stall_long_sb","stall_wait","stall_long_sb (Not Issued)"
"0x100","      S2R R0, SR_TID.X","8","256","256","0","0","0","1","0"
"0x110","@P0   LDG.E R4, desc[UR4][R2.64]","8","256","64","64","8","3","0","3"
)csv";

class ExplainTools : public ::testing::Test {
 protected:
  ExplainTools() { setenv("PATH", (folder_.path() + ':' + path_).c_str(), 1); }
  ~ExplainTools() override { setenv("PATH", path_.c_str(), 1); }

  void install(const std::string& tool, const std::string& script) const {
    std::filesystem::permissions(folder_.write(tool, "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  std::string why_not;

 private:
  TemporaryFolder folder_;
  std::string path_ = std::getenv("PATH");
};

TEST_F(ExplainTools, TakesTheMachineCodeThatTheCardRuns) {
  install("cuobjdump", "echo " + shell_word(disassembly));
  EXPECT_THAT(causes::tally_code(disassemble({"it's"}, {"_Z1f"}, 90, why_not, 60).at("_Z1f")),
              ElementsAre(::testing::Pair("f32 fma", 1), ::testing::Pair("load 16", 1)));
  EXPECT_THAT(causes::tally_code(disassemble({"a"}, {"_Z1f"}, 86, why_not, 60).at("_Z1f")),
              ElementsAre(::testing::Pair("branch", 1)));
  EXPECT_EQ(why_not, "");
  EXPECT_THAT(disassemble({"a"}, {"_Z1f"}, 120, why_not, 60), IsEmpty());
  EXPECT_THAT(why_not, HasSubstr("none for this card"));
}

TEST_F(ExplainTools, ReadsCountersByInstruction) {
  install("ncu", "echo " + shell_word(source_page) + " >&3");
  const Listings listings = count_instructions("true", {"_Z1f", "_Z1g"}, why_not, 60);
  ASSERT_THAT(listings, ElementsAre(Key("_Z1f")));
  EXPECT_THAT(why_not, HasSubstr("no launch of some kernels"));
  const Counters counters = causes::tally_counters(listings.at("_Z1f"));
  EXPECT_THAT(counters.by_threads,
              ElementsAre(::testing::Pair("load 4", 64), ::testing::Pair("move", 256)));
  EXPECT_THAT(counters.stalls, ElementsAre(::testing::Pair("global memory", 0.75),
                                           ::testing::Pair("instructions", 0.25)));
  EXPECT_THAT((std::vector{counters.sectors, counters.ideal_sectors, counters.threads,
                           counters.working_threads, counters.active_lanes}),
              ElementsAre(64, 8, 256, 64, 8));
}

TEST_F(ExplainTools, SaysWhyThereAreNoCounters) {
  install("ncu", "echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission' >&3");
  EXPECT_THAT(count_instructions("true", {"_Z1f"}, why_not, 60), IsEmpty());
  EXPECT_THAT(why_not, HasSubstr("only administrators"));
  install("ncu", "exit 127");
  EXPECT_THAT(count_instructions("true", {"_Z1f"}, why_not, 60), IsEmpty());
  EXPECT_THAT(why_not, HasSubstr("ncu is neither on the PATH"));
}

TEST(ExplainInstructions, AreToldApartByModifierAndAddress) {
  for (const auto& [text, kind] : std::map<std::string, std::string>{
           {"LDG.E.64.STRONG.SYS R2, desc[UR4][R2.64]", "system load"},
           {"LDG.E.64.STRONG.GPU R2, desc[UR4][R2.64]", "load 8"},
           {"@!P0 STL [R1+0x10], R4", "local fixed"},
           {"LDL R4, [R12]", "local indexed"},
           {"ATOMG.E.CAS.STRONG.GPU PT, R5, [R2], R4, R5", "compare and swap"},
           {"REDG.E.ADD.F32.FTZ.RN.STRONG.GPU desc[UR4][R2.64], R5", "atomic float"},
           {"I2F.U32.RP R4, R6", "division 32"},
           {"IADD3.X R5, R3, R7, RZ, P0, !PT", "integer 64"},
           {"IMAD.MOV.U32 R4, RZ, RZ, R2", "move"},
           {"WARPSYNC R5", "warp sync"},
           {"WARPSYNC.ALL", "other"},
           {"MUFU.SIN R0, R0", "approximation"},
           {"", "other"}}) {
    EXPECT_EQ(causes::class_of(text), kind) << text;
  }
}

}  // namespace
}  // namespace parity::testing
