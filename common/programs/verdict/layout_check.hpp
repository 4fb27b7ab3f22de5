#pragma once

#include "programs/verdict/evidence.hpp"

namespace parity::programs {

/// The last state of one of A's arrays, and B's that it is held against.
struct Item {
  const Kept* own;
  Index pair;
  const Kept* other = nullptr;
  Assessment assessment;
  bool is_result = false;

  bool passes() const {
    return other != nullptr && assessment.standing <= Standing::within_tolerance;
  }
};

/// Values in other places are either a layout or a mistake. A layout is the same from an array's
/// first state to its last, and seldom differs between arrays of one size. Lowers the standing of
/// the results that break either rule.
void check_layouts(Evidence& evidence, std::vector<Item>& items);

}  // namespace parity::programs
