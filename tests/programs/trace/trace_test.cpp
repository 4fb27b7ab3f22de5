#include "programs/trace/trace.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "core/model/kernel_name.hpp"
#include "tests/programs/trace/trace_bytes.hpp"
#include "tests/support.hpp"

namespace parity::trace {
namespace {

using ::testing::HasSubstr;

template <class T>
Fingerprint print_of(const std::vector<T>& values) {
  return fingerprint_of(values.data(), values.size() * sizeof(T));
}

template <class T>
std::vector<T> waves() {
  std::vector<T> values(300);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<T>(200 + 99 * std::sin(i));
  return values;
}

/// One launch, which writes doubles, floats and integers.
TraceBytes one_launch() {
  TraceBytes file;
  for (const std::uint64_t bytes : {2400, 1200, 1200}) file.add(ArrayRecord{bytes});
  file.add(LabelRecord{2400, 0, Labelled::by_program}, "heat");
  file.add(KernelRecord{Action::gpu_kernel, 0, 0}, "_Z4warmPd");
  file.add(StepRecord{0});
  file.add(WriteRecord{0, 0, 0, 0, print_of(waves<double>())});
  file.add(WriteRecord{1, 0, 0, 0, print_of(waves<float>())});
  file.add(WriteRecord{2, 0, 0, 0, print_of(waves<int>())});
  return file;
}

Trace parse(const std::string& bytes) { return read_trace(MappedFile::of(bytes), "t"); }

std::string why_refused(const std::string& bytes) {
  return testing::refusal([&] { parse(bytes); });
}

TEST(Fingerprint, OneHashSeesPlacesAndTheOtherOnlyValues) {
  const Fingerprint plain = print_of<double>({0.1, 0.2, 0.3});
  const Fingerprint moved = print_of<double>({0.2, 0, 0.1, 0.3});
  EXPECT_NE(plain.ordered, moved.ordered);
  EXPECT_EQ(plain.unordered, moved.unordered);
  EXPECT_EQ(plain.ordered, print_of<double>({0.1, 0.2, 0.3, 0}).ordered);
  EXPECT_NE(plain.unordered, print_of<double>({0.1, 0.2, std::nextafter(0.3, 1)}).unordered);
}

TEST(Fingerprint, ANanIsCountedAndSpoilsNoSum) {
  const Fingerprint print = print_of<double>({1, NAN, -2});
  EXPECT_EQ(print.wide_nans, 1U);
  EXPECT_EQ(print.wide.absolute, 3);
}

TEST(TraceFile, NamesAndTypesItsArrays) {
  const Trace trace = parse(one_launch().whole());
  EXPECT_EQ(trace.launches, 1U);
  EXPECT_EQ(trace.kernel_of(0).name, "warm");
  ASSERT_EQ(trace.arrays.size(), 3U);
  EXPECT_EQ(trace.arrays[0].name, "heat");
  EXPECT_EQ(trace.arrays[2].name, "array#2");
  EXPECT_EQ(trace.arrays[0].element, Element::f64);
  EXPECT_EQ(trace.arrays[1].element, Element::f32);
  EXPECT_EQ(trace.arrays[2].element, Element::integer);
}

TEST(TraceFile, CutAnywhereIsRefused) {
  const std::string whole = one_launch().whole();
  EXPECT_THAT(why_refused(""), HasSubstr("empty"));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(why_refused(whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST(TraceFile, ForeignNewerOrDamagedIsRefused) {
  EXPECT_THAT(why_refused("{\"format\": 1}"), HasSubstr("t: not a trace"));
  EXPECT_THAT(why_refused(one_launch().whole(format_version + 1)), HasSubstr("a newer Parity"));
  TraceBytes damaged = one_launch();
  const std::size_t place = damaged.whole().size();
  damaged.add(StepRecord{1});
  EXPECT_THAT(why_refused(damaged.whole()),
              HasSubstr(concat("at byte ", place, ", by a kernel that was never named")));
}

TEST(TracedKernelName, IsTheLabelOrElseTheLambdasFunction) {
  EXPECT_EQ(traced_kernel_name("calc_dt", "_Z4warmPd"), "calc_dt");
  EXPECT_EQ(traced_kernel_name("Z5solveiEUliE0_", ""), "solve#2");
  EXPECT_EQ(traced_kernel_name("", "_Z3runIZ5solveiEUliE_EvT_"), "solve#1");
}

}  // namespace
}  // namespace parity::trace
