#pragma once

namespace parity {

/// A median with its 95% interval.
struct Interval {
  double median = 0;
  double low = 0;
  double high = 0;
};

}  // namespace parity
