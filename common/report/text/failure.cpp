#include "parity/result.hpp"

#include <cmath>
#include <limits>

#include "report/text/words.hpp"

namespace parity {
namespace {

std::string three_digits(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(3);
  text << value;
  return text.str();
}

/// An element near zero is many ULPs from its twin after a single rounding, which would mislead.
std::string distance_lines(const Mismatch& mismatch) {
  const std::string absolute = "absolute " + three_digits(mismatch.max_absolute);
  if (mismatch.max_ulps == std::numeric_limits<decltype(mismatch.max_ulps)>::max() &&
      !std::isfinite(mismatch.max_absolute)) {
    return "  largest distance: a NaN against a number\n";
  }
  if (!is_rounding(mismatch)) {
    const bool integers = mismatch.pattern && mismatch.pattern->digits == 0;
    return concat(
        "  largest distance: ", integers ? "" : report::count_of(mismatch.max_ulps, "ULP") + ", ",
        absolute, ", relative ", three_digits(mismatch.max_relative), "\n");
  }
  const Pattern& pattern = *mismatch.pattern;
  const double typical_ulps = std::ceil(std::ldexp(pattern.distance, pattern.digits));
  if (static_cast<double>(mismatch.max_ulps) <= typical_ulps) {
    return concat("  of rounding size: at most ", report::count_of(mismatch.max_ulps, "ULP"), ", ",
                  absolute, "\n");
  }
  return concat("  of rounding size: at most ",
                report::count_of(static_cast<std::size_t>(typical_ulps), "ULP"),
                " of the element, or of a typical one (", three_digits(pattern.typical),
                ") if that is larger; ", absolute, "\n");
}

}  // namespace

std::string describe(const Mismatch& mismatch) {
  std::string text =
      concat("output '", mismatch.output, "': ", mismatch.left, " and ", mismatch.right,
             " differ in ", mismatch.count, " of ", report::count_of(mismatch.compared, "element"));
  if (mismatch.beyond_tolerance == 0) {
    text += ", all within the tolerance";
  } else if (mismatch.beyond_tolerance < mismatch.count) {
    text += concat(", ", mismatch.beyond_tolerance, " of them beyond the tolerance");
  }
  text += mismatch.first_index.empty()
              ? "\n  it is a scalar\n"
              : concat("\n  first at index [", join(mismatch.first_index), "]\n");

  const std::size_t width = std::max(mismatch.left.size(), mismatch.right.size());
  const auto value_line = [&](const std::string& side, const std::string& value) {
    return concat("    ", side, std::string(width - side.size() + 2, ' '), value, "\n");
  };
  text += value_line(mismatch.left, mismatch.left_value);
  text += value_line(mismatch.right, mismatch.right_value);
  text += distance_lines(mismatch);
  if (!mismatch.nearer_reference.empty()) {
    text += concat("  nearer the reference: ", mismatch.nearer_reference, "\n");
  }
  return text;
}

std::string describe_failure(const Result& result) {
  std::string text = concat(result.title(), ": ", name_of(result.verdict), "\n");
  for (const std::string& fault : result.faults) text += fault + "\n";
  for (const Mismatch& mismatch : result.mismatches) text += describe(mismatch);
  if (!result.replay.empty()) text += "replay: " + result.replay + "\n";
  return text;
}

}  // namespace parity
